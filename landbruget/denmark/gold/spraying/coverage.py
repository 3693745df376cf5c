from pathlib import Path

from landbruget.denmark.gold.pesticides.columns import PLAN_YEAR
from landbruget.denmark.gold.spraying import shared
from landbruget.denmark.gold.spraying.shared import ALLOCATIONS, APPLICATIONS, FIELDS, PRODUCTS, YEARS
from landbruget.schema.columns import Flag, Integer, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

MODEL = Model(
    Table(
        "gold.pesticide_dataset_coverage",
        "How much of each year's reported use Landbruget.dk's dataset holds. Quote it beside any figure from it.",
        columns=(
            PLAN_YEAR,
            Flag("is_used", doc="The lake has no estimate of its own, so `gold.sprayed_fields` takes this one."),
            Number(
                "placed_share_of_rows",
                doc="The share of the journal rows that were placed on fields, as the publisher documents it. "
                "Null for a year that it has not documented.",
            ),
            Integer("journal_rows", doc="The journal rows that were placed."),
            Integer("allocations", doc="Their shares on fields."),
            Integer("fields", doc="The fields that have an outline."),
            Integer("rows_without_field", doc="Allocations whose field has none. They are in no figure for a place."),
            Integer("doubtful_rows", doc="Allocations whose dose is 20 times the usual or more. They have no amounts."),
            Integer("rows_without_load", doc="Allocations whose load is unknown, the doubtful ones included."),
        ),
        key=("plan_year",),
        partition="plan_year",
        expect=(
            Agrees("SELECT allocations FROM this", f"SELECT allocations FROM {YEARS}", "the control total is met"),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(YEARS, ALLOCATIONS),
    optional=(FIELDS, PRODUCTS, APPLICATIONS),
    steps=shared.DATASET_USE,
    uses={YEARS: shared.SAME_YEAR, **dict.fromkeys((ALLOCATIONS, FIELDS, PRODUCTS, APPLICATIONS), "false")},
)
