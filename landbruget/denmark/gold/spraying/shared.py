"""The columns, inputs and SQL that the spraying tables share."""

from pathlib import Path

from landbruget.denmark.gold.pesticides.columns import LOWER_BOUNDS, as_estimates, one_of, same_total
from landbruget.denmark.gold.pesticides.use import PRODUCT_NUMBER
from landbruget.denmark.sources.pesticide_dataset import tables
from landbruget.schema.columns import Code, Flag, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Sql
from landbruget.schema.tables import Agrees, Holds

YEARS, PRODUCTS, FIELDS, ALLOCATIONS = (
    table.name for table in (tables.YEARS, tables.PRODUCTS, tables.FIELDS, tables.ALLOCATIONS)
)
APPLICATIONS = "gold.pesticide_applications"
DATASET_USE = (PRODUCT_NUMBER, Sql.read(Path(__file__).with_suffix(".sql")))
"""The steps that make the view `dataset_use`, from `ALLOCATIONS` and `PRODUCTS`."""

BASIS = Code(
    "basis",
    doc="Whose estimate the year is. "
    + one_of(
        {
            "spray journals": "ours, from the journals in the lake",
            "Landbruget.dk": "that of Landbruget.dk's open dataset, which must be credited",
        }
    ),
    form=OWN,
)
LABELS = (
    BASIS,
    Number("placed_share_of_rows", doc="The share of the year's journal rows that the estimate places on fields."),
    Flag("is_extract", doc="The estimate rests on a field map or a dataset that may not cover the country."),
)
FIELD_KEY = Code("field_key", doc="The `field_id` of the next year's map, or the dataset's `field_uuid`.", form=OWN)
MEASURES = ("product_kg", "product_l", "load", "pfas_load")
AMOUNTS = as_estimates(*(bound for bound in LOWER_BOUNDS if bound.name.removesuffix("_at_least") in MEASURES))
SAME_YEAR = "that.plan_year = this.plan_year"
LISTED_FIELD = f"{SAME_YEAR} AND list_contains(this._fields, that.field_key)"
IS_OURS, IS_THEIRS = "this.basis = 'spray journals'", "this.basis = 'Landbruget.dk'"
ONE_BASIS = Holds("basis = (SELECT min(basis) FROM this)", "a year has one basis, so the two are never added")


def adds_up_to(rows: str, suffix: str) -> tuple[Agrees, ...]:
    """Return gates that each of `AMOUNTS` adds up to the same measure in `rows`, whose columns end in `suffix`."""
    return tuple(
        same_total(f"estimated_{name}_at_least FROM this", f"estimated_{name}{suffix} FROM {rows}", f"{name} adds up")
        for name in MEASURES
    )
