"""The columns and conditions that the pesticide tables share."""

from collections.abc import Mapping
from dataclasses import replace

from landbruget.denmark.gold.sums import with_bound
from landbruget.schema.columns import YEAR, Code, Column, Flag, Integer, Number
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.tables import Agrees

PLAN_YEAR = Column("plan_year", "INTEGER", "The spray year, from 1 August of this year to 31 July of the next.")
MAP_YEAR = replace(YEAR, doc="The year of the field map, which is `plan_year` plus one.")
FIELD_ID = Code("field_id", doc="The field in that year's map.", form=OWN)
CROP_CODE = Integer("crop_code", doc="The agency's crop code.")
IS_USE = Flag("is_use", doc="False where the row only says that no pesticides were used.")
UNIT = Code("unit", doc="`kg`, `l` or `tablets`, as reported. Sum quantities by unit only.", form=OWN)
REPORTED_QUANTITY = Number("quantity", doc="The year's total as reported, in `unit`. It is not a dose.")
REPORTED_AREA = Number("area_ha", doc="The area that was reported. It repeats on each product's row.", unit="ha")
PRODUCT_ID = Code(
    "product_id",
    doc="The registration number, as reported. Null if other text stands in its place.",
    form=OWN,
)

ROW_KEY = ("plan_year", "file_id", "row_id")
ROW = (
    PLAN_YEAR,
    Code("file_id", doc="The file that the row came in, numbered from 1 in each plan year.", form=OWN),
    Code("row_id", doc="The row in that file: as in silver, or a number if its CVR is not valid.", form=OWN),
    PUBLIC_CVR,
    CVR_VALID,
    CROP_CODE,
    PRODUCT_ID,
)
SAME_ROW = "that.plan_year = this.plan_year AND that.file_id = this.file_id AND that.row_id = this.row_id"
SAME_COMPANY = "that.plan_year = this.plan_year AND that.cvr = this.cvr"
SAME_PRODUCT = "that.product_id = this.product_id"
EVERY_ROW = Agrees(
    "SELECT count(*) FROM this", "SELECT count(*) FROM silver.spray_journals", "one row for each journal row"
)

AMOUNTS = (
    Number("load", doc="Pesticide load: the quantity times the register's load for each kg or litre.", unit="B"),
    Number("pfas_load", doc="The load of products with a substance on the PFAS list.", unit="B"),
    Number("glyphosate_load", doc="The load of products with glyphosate.", unit="B"),
    Number("diquat_load", doc="The load of products with diquat.", unit="B"),
    Number("active_ingredient_kg", doc="All active substances.", unit="kg"),
    Number("pfas_kg", doc="Active substances on the PFAS list.", unit="kg"),
    Number("glyphosate_kg", doc="Glyphosate, as the register states its concentration.", unit="kg"),
    Number("diquat_kg", doc="Diquat, as the register states its concentration.", unit="kg"),
)
TOTALS = (
    Number("product_kg", doc="Products that were reported by mass.", unit="kg"),
    Number("product_l", doc="Products that were reported by volume.", unit="l"),
    *AMOUNTS,
)
"""Each is null if any of its parts is unknown."""
LOWER_BOUNDS = tuple(with_bound(total)[1] for total in TOTALS)
RATES = tuple(
    Number(f"{total.name}_per_ha", doc=f"The rate of `{total.name}` for each hectare.", unit=f"{total.unit}/ha")
    for total in TOTALS
    if not total.name.endswith("_load")
)


def as_estimates(*columns: Column) -> tuple[Column, ...]:
    """Return the columns renamed and described as estimates."""
    return tuple(
        replace(c, name=f"estimated_{c.name}", doc=f"An estimate. {c.doc.replace(' `', ' `estimated_')}")
        for c in columns
    )


def one_of(meanings: Mapping[str, str]) -> str:
    """Return a column description that lists each value with its meaning."""
    return " ".join(f"`{value}`: {meaning}." for value, meaning in meanings.items())


DOUBTS = {
    "area_far_above_fields": "the area is 20 times or more what the firm declared",
    "area_far_above_other_rows": "the area is 20 times or more that of the firm's other rows for the crop",
    "area_above_any_farm": "the area of one crop is over 10,000 ha",
    "dose_far_above_usual": "the dose is 20 times or more the product's usual one",
    "dose_high_and_unconfirmed": "the dose is 100 kg or litres a hectare or more, and no other firm used the product",
    "dose_far_below_usual": "the dose is far too low to be spot spraying",
}
DOUBT_REASON = Code("doubt_reason", doc=f"Why the row cannot be true. Null if it is sound. {one_of(DOUBTS)}", form=OWN)


def adds_up_to_reported(unit: str, parts: str, where: str = "true") -> Agrees:
    """Return a gate that the columns in `parts` add up to all that the journals report in a unit."""
    return same_total(
        f"{parts} FROM this",
        f"quantity FROM gold.pesticide_use WHERE has_quantity AND unit = '{unit}' AND {where}",
        f"sound and doubtful add up to the reported {unit}",
    )


def same_total(ours: str, theirs: str, says: str) -> Agrees:
    """Return a gate that two sums agree, each given as `SUMMAND FROM ROWS`.

    They are compared as a ratio, since rounding errors grow with the total.
    """
    one, other = (
        f"(SELECT coalesce(fsum(part), 0) + 1000 FROM (SELECT {rows}) parts(part))" for rows in (ours, theirs)
    )
    return Agrees(f"{one} / {other}", "1", says, tolerance=1e-9)
