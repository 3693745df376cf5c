from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold import field_environment
from landbruget.denmark.gold.companies.keys import FIRM
from landbruget.denmark.gold.sound_fields import SOUND_FIELDS
from landbruget.denmark.gold.zones import EXTRACT, area, share
from landbruget.schema.columns import YEAR, Column, Integer
from landbruget.schema.models import Incremental, Model
from landbruget.schema.tables import Agrees, Table

TOTALS = ("area_m2", "bnbo_m2", "wetland_m2", "water_project_m2", "groundwater_action_m2", "organic_m2")


def accounts_for(column: str, of_field: str) -> Agrees:
    """Return a gate that the companies add up to all fields, less those of companies whose total is unknown."""
    fields = f"SELECT coalesce(fsum({of_field}), 0) FROM gold.field_environment"
    return Agrees(
        f"SELECT coalesce(fsum({column}), 0) + ({fields} WHERE cvr_valid IS NOT TRUE) FROM this",
        f"{fields} ANTI JOIN (SELECT cvr FROM this WHERE {column} IS NULL) USING (cvr)",
        f"companies and unattributed fields add up to the total {column}",
        tolerance=0.01,
    )


MODEL = Model(
    Table(
        "gold.company_environment",
        "The sums of `gold.field_environment` for each company with a valid CVR. "
        "A sum is null if it is unknown for any of the company's fields, or if one is doubtful or was rejected.",
        columns=(
            YEAR,
            FIRM,
            EXTRACT,
            Integer("fields", doc="The fields that it declared."),
            Integer("rejected_fields", doc="Those in `rejects.fields`. With any, all its sums are null."),
            Integer("organic_fields", doc="Those that are organic. Null if that is unknown for any."),
            area("area_m2", "Their area."),
            *(replace(column, doc=f"Over its fields: {column.doc}") for column in field_environment.AREAS),
            share("bnbo_share_of_area", "`bnbo_m2` divided by `area_m2`."),
            share("wetland_share_of_area", "`wetland_m2` divided by `area_m2`."),
            share("organic_share_of_area", "`organic_m2` divided by `area_m2`."),
            Column("_fields", "VARCHAR[]", "The `field_id` of each of its fields."),
        ),
        key=("year", "cvr"),
        partition="year",
        expect=(
            accounts_for("fields", "1"),
            *(accounts_for(name, name) for name in TOTALS),
            *field_environment.GATES,
        ),
        # The field maps before 2016 name no companies.
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_environment", "silver.fields"),
    steps=(SOUND_FIELDS,),
    # Only the rejects of the field map are read.
    uses={"gold.field_environment": "that.year = this.year AND that.cvr = this.cvr", "silver.fields": "false"},
    incremental=Incremental("cvr", ("gold.field_environment", "silver.fields")),
)
