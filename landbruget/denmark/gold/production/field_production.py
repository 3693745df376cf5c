from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.lookups import Lookup
from landbruget.denmark.gold.pesticides.columns import CROP_CODE
from landbruget.denmark.gold.sums import sum_gate
from landbruget.denmark.gold.zones import FIELD, SAME_FIELD
from landbruget.schema.columns import YEAR, Code, Column, Flag, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Incremental, Model, Sql
from landbruget.schema.tables import Holds, Table

MAPPING = Sql("""
    CREATE TEMP TABLE mapping AS
    SELECT * EXCLUDE (codes), unnest(string_split(codes, ' '))::BIGINT AS crop_code
    FROM (SELECT COLUMNS(*)::VARCHAR FROM crops) UNPIVOT (codes FOR mapping_fit IN (same, near))""")
CROP_NAME = Text("crop_name", doc="The crop in Danish.", form=forms.CROP_NAME)
BASIS = Code(
    "basis",
    doc="`regional` or `national` yield; or why there is none: `no crop code`, `crop not mapped`, "
    "`no statistics for the year` or `no yield for the crop`.",
    form=OWN,
)
ESTIMATE = "An estimate from average yields, not the farm's own harvest."

MODEL = Model(
    Table(
        "gold.field_production",
        f"Each field's area times its crop's average yield in that year. {ESTIMATE} Soil and organic farming make "
        "no difference to it. The mapping of crops is model-labelled.",
        columns=(
            YEAR,
            *FIELD,
            PUBLIC_CVR,
            CVR_VALID,
            CROP_CODE,
            CROP_NAME,
            Number("area_ha", doc="Area of the outline.", unit="ha"),
            Code("region_code", doc="The region of the municipality that holds most of the field.", form=OWN),
            Text("statistics_crop", doc="The crop of Statistics Denmark that the code is mapped to.", form=OWN),
            Code("mapping_fit", doc="`same` crop, or `near`: a part of it, or one much like it.", form=OWN),
            Flag("is_cereal", doc="It is mapped to a cereal grown for grain."),
            BASIS,
            Number("yield_hkg_per_ha", doc="The average yield. One hkg is 100 kg.", unit="hkg/ha"),
            Number("production_t", doc="The crop as harvested, without straw. Do not add unlike crops.", unit="t"),
            Number("straw_t", doc="Straw, collected or not. It is a by-product: never add it to the crop.", unit="t"),
            Column("_cells", "VARCHAR[]", "`layer/cell_id` of each cell of the statistics that was used."),
        ),
        key=("year", "field_id"),
        partition="year",
        expect=(
            sum_gate("area_ha", "area_m2 / 10000", "gold.field_environment"),
            Holds("(production_t IS NOT NULL) = (basis IN ('regional', 'national'))", "a missing estimate says why"),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_environment", "silver.statistics"),
    optional=("silver.dagi",),
    steps=(Lookup.read(Path(__file__).with_name("crops.csv")), MAPPING),
    uses={
        "gold.field_environment": SAME_FIELD,
        "silver.statistics": "list_contains(this._cells, that.layer || '/' || that.cell_id)",
        "silver.dagi": "that.layer = 'region' AND that.code = this.region_code",
    },
    incremental=Incremental("field_id", ("gold.field_environment",)),
)
