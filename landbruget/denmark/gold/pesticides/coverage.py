from pathlib import Path

from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.columns import Column, Integer, Kind, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

SAME_YEAR = "that.plan_year = this.plan_year"


def coverage_columns(kind: Kind, name: str, what: str) -> tuple[Column, ...]:
    return (
        kind(f"reported_{name}", doc=f"The {what} in the journals."),
        kind(f"allocated_{name}", doc="Of those, placed on fields."),
        kind(f"unallocated_{name}", doc="Of those, sound but left over."),
        Number(f"allocated_share_of_{name}", doc=f"`allocated_{name}` as a share of the allocated and the left over."),
    )


MODEL = Model(
    Table(
        "gold.pesticide_coverage",
        "How much of each year's reported use was placed on fields. Quote it beside any figure for a field or an area.",
        columns=(
            columns.PLAN_YEAR,
            EXTRACT,
            *coverage_columns(Integer, "rows", "rows that report a use"),
            *coverage_columns(Number, "kg", "kilograms of product"),
            *coverage_columns(Number, "l", "litres of product"),
            *coverage_columns(Number, "load", "known units of load"),
            Integer("doubtful_rows", doc="Those of `reported_rows` that cannot be true. They have no load."),
            Number("doubtful_kg", doc="Their part of `reported_kg`."),
            Number("doubtful_l", doc="Their part of `reported_l`."),
            Integer("rows_without_quantity", doc="Uses that are in neither the kilograms nor the litres."),
            Integer("rows_without_load", doc="Uses whose load is unknown."),
            Integer("rows_of_no_use", doc="Rows that only say that no pesticides were used. They are in no share."),
        ),
        key=("plan_year",),
        partition="plan_year",
        expect=(
            Agrees(
                "SELECT coalesce(sum(allocated_rows + unallocated_rows + doubtful_rows + rows_of_no_use), 0) FROM this",
                "SELECT count(*) FROM gold.pesticide_use",
                "every journal row is counted once",
            ),
            *(columns.adds_up_to_reported(u, f"allocated_{u} + unallocated_{u} + doubtful_{u}") for u in ("kg", "l")),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.pesticide_use", "gold.pesticide_matches"),
    uses={"gold.pesticide_use": SAME_YEAR, "gold.pesticide_matches": SAME_YEAR},
)
