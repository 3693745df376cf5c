from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.livestock import register
from landbruget.denmark.gold.sums import WHOLE_SUM, with_bound
from landbruget.schema.columns import Code, Integer, Text
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CHR
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Agrees, Table

# The register counts no animals at slaughterhouses, shows, hatcheries and the like.
UNCOUNTED = Sql("""CREATE MACRO keeps_none(animals, usage) AS
    animals IS NULL AND coalesce(try_cast(usage AS INTEGER) IN (44, 48, 50, 66, 68, 71, 88, 89, 90, 91, 93), false)""")
# About twice the largest herds of pigs (15) and cattle (12). Poultry, mink and fish have no such limit.
IMPOSSIBLE = Sql("""CREATE MACRO is_impossible(animals, species) AS coalesce(
    animals < 0 OR animals > CASE WHEN species = 15 THEN 100000 WHEN species IN (11, 12, 13, 14) THEN 20000 END,
    false)""")
KEEPING = "chr IS NOT NULL AND NOT keeps_none(animals, usage_code)"
AT_YEARS_END = "year(that.valid_from) <= this.year AND coalesce(year(that.valid_to) > this.year, true)"

MODEL = Model(
    Table(
        "gold.herd_sizes",
        "The animals of each species at each site in a year, by the firm that held them then. A year that neither "
        "the yearly snapshots nor your own fetches of the register reach has no rows.",
        columns=(
            register.YEAR,
            CHR,
            register.SPECIES,
            register.HOLDER,
            register.FIRM,
            Text("species", doc="The species in Danish.", form=forms.SPECIES),
            Code(
                "basis",
                doc="`snapshot` of 1 June, or without one the `register` as last fetched in the year.",
                form=OWN,
            ),
            Integer("herds", doc="The herds."),
            *with_bound(
                Integer("animals", doc="Their head count. Null if one is uncounted, doubtful or rejected.", unit="head")
            ),
            register.DOUBTFUL_ANIMALS,
            register.HERDS,
        ),
        key=("year", "chr", "species_code", "holder"),
        expect=(
            Agrees(
                "SELECT coalesce(sum(herds), 0) FROM this WHERE basis = 'snapshot'",
                f"SELECT count(*) FROM silver.livestock_snapshots WHERE {KEEPING}",
                "each herd of a snapshot counts once",
            ),
            Agrees(
                "SELECT coalesce(sum(herds), 0) FROM this WHERE basis = 'register'",
                f"""SELECT count(*) FROM (SELECT DISTINCT year FROM this WHERE basis = 'register') AS this
                JOIN silver.herds AS that ON {AT_YEARS_END} WHERE {KEEPING}""",
                "each herd of the register counts once a year",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=("silver.livestock_snapshots", "silver.herds", "silver.herd_holders"),
    steps=(WHOLE_SUM, UNCOUNTED, IMPOSSIBLE, register.AS_IT_STOOD, register.UNLISTED_SPECIES),
    uses={
        "silver.livestock_snapshots": "that.year = this.year AND that.chr = this.chr "
        f"AND coalesce(that.species_code, -1) = this.species_code AND {register.SAME_HOLDER}",
        **dict.fromkeys(("silver.herds", "silver.herd_holders"), f"{register.ITS_HERDS} AND {AT_YEARS_END}"),
    },
)
