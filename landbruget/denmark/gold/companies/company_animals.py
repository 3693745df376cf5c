from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, SAME_FIRM
from landbruget.denmark.gold.livestock.antibiotics import DOUBTFUL_ROWS, KNOWN_DOSES, RATE, USE
from landbruget.denmark.gold.livestock.register import IS_UNANSWERED, SPECIES, UNLISTED_SPECIES
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate, with_bound
from landbruget.schema.columns import Flag, Integer, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

# Read only for which sites have been asked about, and which rows were rejected.
COVERAGE = (
    "silver.herds",
    "silver.chr_coverage",
    "silver.livestock_snapshots",
    "silver.svineflytning",
    "silver.cattle_stays",
)
SAME_SPECIES = f"{SAME_FIRM} AND that.species_code = this.species_code"

MODEL = Model(
    Table(
        "gold.company_animals",
        "Each company's animals, antibiotic use and transports in a year, by species. Use or transports are null "
        "if they are unknown for one of the sites where it had a herd.",
        columns=(
            FIRM,
            CALENDAR_YEAR,
            SPECIES,
            Text("species", doc="The species in Danish, where there is a count.", form=forms.SPECIES),
            Text("animals_period", doc="When the animals were counted.", form=OWN),
            *with_bound(
                Integer("animals", doc="The head count. Null if it is unknown for any of its herds.", unit="head")
            ),
            Integer("antibiotic_sites", doc="The sites whose antibiotic use is known and summed.", unit="sites"),
            *USE,
            KNOWN_DOSES,
            DOUBTFUL_ROWS,
            Flag("antibiotics_part_year", doc="For one of those sites, only part of the year has been fetched."),
            Integer("animals_sent", doc="Live animals sent, to its own other sites too.", unit="head"),
            Integer("animals_sent_at_least", doc="The part of the animals sent that is known.", unit="head"),
            Flag("sent_part_year", doc="Only part of the year is fetched, or known to be this firm's at a site."),
        ),
        key=("cvr", "year", "species_code"),
        expect=(
            sum_gate(
                "animals_at_least",
                "coalesce(animals, animals_at_least)",
                "gold.herd_sizes WHERE cvr IS NOT NULL",
                says="animals adds up to its source's total",
            ),
            sum_gate(
                "animal_doses_at_least",
                "coalesce(animal_doses, animal_doses_at_least)",
                "gold.antibiotics WHERE cvr IS NOT NULL",
            ),
            sum_gate("animals_sent_at_least", "animals", "gold.animal_movements WHERE cvr IS NOT NULL"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=("gold.herd_sizes", "gold.antibiotics", "gold.animal_movements", *COVERAGE),
    steps=(WHOLE_SUM, RATE, IS_UNANSWERED, UNLISTED_SPECIES),
    uses={
        **dict.fromkeys(("gold.herd_sizes", "gold.antibiotics"), f"{SAME_SPECIES} AND that.year = this.year"),
        "gold.animal_movements": f"{SAME_SPECIES} AND year(that.moved_on) = this.year",
        **dict.fromkeys(COVERAGE, "false"),
    },
)
