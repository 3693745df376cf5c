from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.doubts import DOUBT_MACROS, FIELDS
from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import AMOUNTS, SAME_PRODUCT, one_of
from landbruget.schema.columns import Code, Flag, Integer, Number, in_form
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Holds, Table

UNIT_CHECKS = {
    "agrees": "the unit is the register's",
    "relabelled": "it is not, but the dose is within 2 standard deviations of the product's other rows",
    "doubtful": "within 3, which leaves the load unknown but gives no `doubt_reason`",
    "outlier": "beyond 3",
    "not_comparable": "tablets, no area, or fewer than 3 rows of the product in either unit",
}
UNKNOWN = {
    "doubtful": "see `doubt_reason`",
    "no_quantity": "it is missing, negative, a billion or more, or in an unknown unit",
    "unknown_product": "the number is not in the register",
    "no_product_unit": "the register does not tell mass from volume",
    "unit_mismatch": "see `unit_check`",
}
# A journal's product number is typed by the farmer, so only text in the form of a number is kept.
PRODUCT_NUMBER = Sql(f"CREATE TEMP MACRO product_number(typed) AS {in_form('typed', forms.PRODUCT_ID)}")

MODEL = Model(
    Table(
        "gold.pesticide_use",
        "Each journal row with its load and active substances. These are reported totals, not estimates. "
        "An amount that cannot be worked out is null, with a reason. So are those of a doubtful row.",
        columns=(
            *columns.ROW,
            Code("product_name", doc="The register's name for it.", form=REGISTERED),
            Flag("no_pesticides", doc="As reported."),
            columns.IS_USE,
            columns.REPORTED_AREA,
            columns.REPORTED_QUANTITY,
            columns.UNIT,
            Flag("has_quantity", doc="The quantity is known, not negative and below a billion."),
            Number("quantity_per_ha", doc="In `unit` for each reported hectare, over the whole year."),
            columns.DOUBT_REASON,
            Number("compared_with", doc="For a doubtful row: the area in ha, or the dose, that it is far from."),
            Code("unit_check", doc=one_of(UNIT_CHECKS), form=OWN),
            Code(
                "calculated_unit", doc="The unit in which the amounts read the quantity. Null if they cannot.", form=OWN
            ),
            Number("product_kg", doc="The quantity if it is in kg, and 0 if in another unit.", unit="kg"),
            Number("product_l", doc="The quantity if it is in litres, and 0 if in another unit.", unit="l"),
            *AMOUNTS,
            Code("no_load_reason", doc=one_of({**UNKNOWN, "not_assessed": "the register gives no load"}), form=OWN),
            Code("no_ingredient_reason", doc="The same, or `no_concentration`: one is not in g/l or g/kg.", form=OWN),
            Code("_source_row", doc="Its `file_id` and `row_id` in `silver.spray_journals`, joined by a comma."),
            Integer("_map_year", doc="The field map that made the area doubtful."),
        ),
        key=columns.ROW_KEY,
        partition="plan_year",
        expect=(
            columns.EVERY_ROW,
            Holds(
                f"doubt_reason IS NULL OR greatest({', '.join(total.name for total in columns.TOTALS)}, 0) = 0",
                "a doubtful row has no amount",
            ),
            Holds("(load IS NULL) = (no_load_reason IS NOT NULL)", "an unknown load has a reason"),
            Holds(
                "(active_ingredient_kg IS NULL) = (no_ingredient_reason IS NOT NULL)", "an unknown mass has a reason"
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.spray_journals",),
    optional=("silver.pesticide_products", "silver.pesticide_substances", FIELDS),
    steps=(PRODUCT_NUMBER, DOUBT_MACROS, Sql.read(Path(__file__).with_name("doubts.sql"))),
    uses={
        "silver.spray_journals": "that.plan_year = this.plan_year "
        "AND that.file_id || ',' || that.row_id = this._source_row",
        "silver.pesticide_products": SAME_PRODUCT,
        "silver.pesticide_substances": SAME_PRODUCT,
        FIELDS: "that.year = this._map_year AND that.cvr = this.cvr",
    },
)
