from pathlib import Path

from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.spraying import shared
from landbruget.denmark.gold.spraying.shared import ALLOCATIONS, APPLICATIONS, IS_OURS, IS_THEIRS, PRODUCTS, SAME_YEAR
from landbruget.schema.columns import Code, Flag, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

MODEL = Model(
    Table(
        "gold.sprayed_field_products",
        "Estimates of each product's use on each field. A year is ours if the lake places any of its journal rows on "
        "fields, and otherwise Landbruget.dk's. It has over a million rows a year, and stays in the lake.",
        columns=(
            columns.PLAN_YEAR,
            Code("allocation_id", doc="Tells a year's rows apart. A field may have several rows of one product."),
            shared.BASIS,
            shared.FIELD_KEY,
            columns.PRODUCT_ID,
            Code("product_name", doc="The register's name for it."),
            Number("quantity", doc="An estimate. The field's share of the year's total, in `unit`."),
            columns.UNIT,
            Flag("is_doubtful", doc="The dataset's dose is 20 times the usual or more, so its amounts are null."),
            *columns.as_estimates(*(total for total in columns.TOTALS if total.name in shared.MEASURES)),
        ),
        key=("plan_year", "allocation_id"),
        partition="plan_year",
        expect=(
            shared.ONE_BASIS,
            Agrees(
                "SELECT count(*) FROM this",
                f"SELECT coalesce(nullif(count(*), 0), (SELECT count(*) FROM {ALLOCATIONS})) FROM {APPLICATIONS}",
                "one row for each allocation",
            ),
        ),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(APPLICATIONS, "gold.pesticide_use", ALLOCATIONS, PRODUCTS),
    steps=shared.DATASET_USE,
    uses={
        APPLICATIONS: f"{IS_OURS} AND {SAME_YEAR} "
        "AND concat_ws(',', that.file_id, that.row_id, that.field_id) = this.allocation_id",
        "gold.pesticide_use": "false",
        ALLOCATIONS: f"{IS_THEIRS} AND {SAME_YEAR} AND that.row_number::VARCHAR = this.allocation_id",
        PRODUCTS: f"{IS_THEIRS} AND {columns.SAME_PRODUCT}",
    },
)
