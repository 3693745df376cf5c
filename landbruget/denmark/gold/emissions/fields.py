from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.emissions import factors
from landbruget.denmark.gold.lookups import Lookup
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import YEAR, Code, Flag, Integer
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Incremental, Model
from landbruget.schema.tables import Holds, Table

LAND = "gold.field_environment"

MODEL = Model(
    Table(
        factors.FIELDS,
        f"Greenhouse gases in a year from the peat under each field. {factors.AVERAGES} They are 0 without peat, and "
        "null if the peat is unknown, or if its crop or carbon class has no factor.",
        columns=(
            YEAR,
            *zones.FIELD,
            PUBLIC_CVR,
            CVR_VALID,
            Integer("crop_code", doc="The agency's crop code."),
            Code("land_use", doc="`rotation`, `permanent grass` or `nature`, which has no factor.", form=OWN),
            Flag("outline_is_doubtful", doc="The field is in no firm's figures."),
            factors.FACTOR_YEAR,
            *factors.PEAT,
            factors.IN_PROJECT,
        ),
        key=("year", "field_id"),
        partition="year",
        expect=(
            sum_gate("1", "1", LAND, says="one row for each field"),
            sum_gate("peat_ha", "wetland_m2 / 10000", LAND),
            Holds(
                "peat_co2_t BETWEEN 17 * peat_ha - 0.001 AND 29 * peat_ha + 0.001", "peat gives 17 to 29 t a hectare"
            ),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(LAND,),
    steps=(factors.MACROS, factors.PEAT_FACTORS, Lookup.read(factors.HERE / "land_uses.csv")),
    uses={LAND: zones.SAME_FIELD},
    incremental=Incremental("field_id", (LAND,)),
)
