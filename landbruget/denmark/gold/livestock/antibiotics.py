from pathlib import Path

from landbruget.denmark.gold.livestock import register
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate
from landbruget.schema.columns import Integer, Number
from landbruget.schema.identifiers import CHR
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Holds, Table

USE = (
    Number("animal_doses", doc="Animal daily doses of antibiotics (ADD), over all age groups.", unit="ADD"),
    Number("animal_days", doc="Animals times days, in the months and age groups with use.", unit="animal-days"),
    Number(
        "add_per_100_animal_days",
        doc="100 times the doses by the animal-days. Months without use state no animals, so over a year it is lower.",
        unit="ADD per 100 animals a day",
    ),
)
RATE = Sql("CREATE MACRO dose_rate(doses, days) AS if(doses = 0, 0, round(100 * doses / nullif(days, 0), 4))")
# Twice the dose for every animal on every day. One bottle can be that much in a small herd, hence the floor.
IMPOSSIBLE_USE = "coalesce(animal_days > 0 AND animal_doses >= greatest(2 * animal_days, 1000), false)"
CHECKED = Sql(f"CREATE TEMP VIEW checked AS SELECT *, {IMPOSSIBLE_USE} AS is_doubtful FROM silver.antibiotic_use")
KNOWN_DOSES = Number("animal_doses_at_least", doc="The part of the doses that is known.", unit="ADD")
DOUBTFUL_ROWS = Integer("doubtful_rows", doc="Records of use that cannot be true. They are in no total or rate.")
REPORTED = "silver.antibiotic_use WHERE chr IS NOT NULL AND year IS NOT NULL"

MODEL = Model(
    Table(
        "gold.antibiotics",
        "Antibiotic use at each site in a year, by the firm that VetStat names for each month. "
        "A site that was asked about for at least a month of the year and had no use has 0; any other has no row. "
        "Where a record is doubtful or was rejected, only the lower bound is known.",
        columns=(
            register.YEAR,
            CHR,
            register.SPECIES,
            register.HOLDER,
            register.FIRM,
            *USE,
            KNOWN_DOSES,
            DOUBTFUL_ROWS,
            Number("doubtful_doses", doc="The doses that those records state.", unit="ADD"),
            Integer("months_with_use", doc="The months that have a record."),
            Integer("days_covered", doc="The days of the year that have been fetched for the site and species."),
            register.PART_YEAR,
        ),
        key=("year", "chr", "species_code", "holder"),
        expect=(
            sum_gate(
                "animal_doses_at_least + doubtful_doses",
                "animal_doses",
                REPORTED,
                says="animal_doses adds up to those reported, with the doubtful ones",
                tolerance=1,
            ),
            Holds("months_with_use > 0 OR days_covered > 0", "no use is stated only inside the coverage"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.antibiotic_use",),
    optional=("silver.chr_coverage", "gold.herd_sizes"),
    steps=(WHOLE_SUM, RATE, CHECKED, register.COVERED, register.IS_UNANSWERED),
    uses={
        "silver.antibiotic_use": f"{register.SAME_SITE} AND {register.SAME_HOLDER}",
        "silver.chr_coverage": "that.subject = 'antibiotic_use' AND that.number = try_cast(this.chr AS BIGINT) AND "
        "that.species_code = this.species_code AND this.year BETWEEN year(that.first_day) AND year(that.last_day)",
        "gold.herd_sizes": f"{register.SAME_SITE} AND this.months_with_use = 0",
    },
)
