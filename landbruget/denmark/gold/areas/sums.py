"""What the cell and municipality tables share: their columns, the SQL that sums them, and the gates on the totals."""

from dataclasses import replace
from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.pesticides.columns import LOWER_BOUNDS, as_estimates
from landbruget.denmark.gold.zones import MAY_LACK_FIELDS, area, share
from landbruget.geometry.overlay import TOUCH_M2
from landbruget.schema.columns import Column, Flag, Integer, Number, Text
from landbruget.schema.models import Sql
from landbruget.schema.tables import Agrees

PESTICIDES = "gold.field_pesticides"
SUM_UP = Sql.read(Path(__file__).with_suffix(".sql"))
PIECE = (
    area("area_m2", "The field's area in it."),
    share("share_of_field", "The part of the field that this is. Weigh a field's totals by it."),
)
AMOUNTS = as_estimates(*LOWER_BOUNDS)
INTENSITIES = tuple(
    Number(f"{amount.name}_per_ha", doc=f"`{amount.name}` divided by `farmed_ha`.", unit=f"{amount.unit}/ha")
    for amount in AMOUNTS
    if amount.name.endswith(("_kg_at_least", "estimated_load_at_least")) and "product" not in amount.name
)
COLUMNS = (
    Flag("field_map_is_extract", doc="It may then hold more fields than are summed here."),
    MAY_LACK_FIELDS,
    Integer("fields", doc="The fields that lie partly or wholly in it. These counts do not add up."),
    Number("farmed_ha", doc="The area of those parts. Land that is declared twice counts twice.", unit="ha"),
    Integer("crops", doc="The different crop codes."),
    Integer("main_crop_code", doc="The crop with the most land, and then the lowest code."),
    Text("main_crop_name", doc="Its name in Danish.", form=forms.CROP_NAME),
    Number("main_crop_ha", doc="Its area.", unit="ha"),
    share("known_use_share", "The part of `farmed_ha` whose pesticide load is fully known. Null without journals."),
    *(replace(a, doc=f"{a.doc} Over the fields, for plan year `year` - 1. Null if none is.") for a in AMOUNTS),
    *INTENSITIES,
    Column("_fields", "VARCHAR[]", "The `field_id` of each of its fields."),
)
USES = dict.fromkeys(
    ("silver.fields", PESTICIDES), "that.year = this.year AND list_contains(this._fields, that.field_id)"
)


def whole_fields(levels: int = 1, level: str = "0") -> Agrees:
    """Return a gate that each field's pieces add up to its area, as measured independently of the overlay."""
    return Agrees(
        f"""SELECT count(*) FROM (
            SELECT field_id, count(*) AS pieces, sum(area_m2) AS m2, sum(share_of_field) AS whole
            FROM this GROUP BY field_id, {level}::INTEGER
        ) JOIN (SELECT field_id, ST_Area(geometry) AS field_m2 FROM silver.fields) USING (field_id)
        WHERE abs(m2 - field_m2) <= {2 * TOUCH_M2} * (pieces + 1) + 1e-7 * field_m2 AND abs(whole - 1) < 1e-9""",
        f"SELECT {levels} * count(*) FROM silver.fields",
        "every field's pieces add up to the field",
    )


def national_totals(levels: str = "SELECT 0 AS level", level: str = "0") -> tuple[Agrees, ...]:
    """Return gates that the rows of each level, such as an H3 resolution, add up to the national totals.

    The difference is relative, since rounding errors grow with the total.
    """

    def agrees(column: str, nation: str, tolerance: float) -> Agrees:
        return Agrees(
            f"""SELECT max(abs(coalesce(ours, 0) - nation) / (abs(nation) + 100)) FROM ({levels})
            LEFT JOIN (SELECT {level} AS level, fsum({column}) AS ours FROM this GROUP BY ALL) USING (level)
            CROSS JOIN (SELECT coalesce(({nation}), 0) AS nation)""",
            "0",
            f"{column} adds up to the nation's",
            tolerance,
        )

    return (
        agrees("farmed_ha", "SELECT fsum(ST_Area(geometry)) / 10000 FROM silver.fields", 1e-6),
        *(agrees(a.name, f"SELECT fsum({a.name}) FROM {PESTICIDES}", 1e-6) for a in AMOUNTS),
    )
