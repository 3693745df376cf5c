"""What the field tables share: the layers as they are overlaid, the columns that result, and their gates."""

from dataclasses import replace
from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.sources import water_projects
from landbruget.geometry.overlay import TOUCH_M2, Areas, Zones
from landbruget.schema.columns import Code, Column, Flag, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Incremental, Sql
from landbruget.schema.tables import Agrees, Holds

FIELDS = Zones("silver.fields", "field_id")
PROPERTIES = Zones("silver.cadastre", "bfe", by="bfe")
MUNICIPALITIES = Zones("silver.dagi", "code", by="code", where="layer = 'municipality'")
SAME_MUNICIPALITY = "that.layer = 'municipality' AND that.code = this.municipality_code"
BNBO = Zones(
    "silver.bnbo",
    "zone_id",
    by="coalesce(CASE WHEN in_force THEN status_group END, 'unknown')",
    # Land counts as completed only if every zone over it is known to be completed.
    precedence=("action_required", "unknown", "not_reviewed", "completed"),
    where="in_force IS NOT FALSE",
)
WETLANDS = Zones("silver.wetlands", "polygon_id", by="peat_class", precedence=(">12", "6-12"))
PROJECTS = Zones("silver.water_projects", "layer || '/' || project_id", where=water_projects.COUNTED)
ZONE_USES = {
    BNBO.table: "list_contains(this._bnbo_zones, that.zone_id)",
    WETLANDS.table: "list_contains(this._wetland_polygons, that.polygon_id)",
    PROJECTS.table: "list_contains(this._water_projects, that.layer || '/' || that.project_id)",
}
ZONE_TABLES = tuple(ZONE_USES)
SAME_FIELD = "that.year = this.year AND that.field_id = this.field_id"
EVERY_FIELD = Agrees("SELECT count(*) FROM this", "SELECT count(*) FROM silver.fields", "one row for each field")


WITH_ZONES = Sql.read(Path(__file__).with_suffix(".sql"))


def zone_areas(split: Zones | None = None) -> tuple[Areas, ...]:
    """Return the overlay measures for BNBO, wetlands and water projects, optionally for each piece of `split`."""
    return (
        Areas("bnbo_areas", BNBO, within=PROJECTS, split=split),
        Areas("wetland_areas", WETLANDS, within=PROJECTS, split=split),
        Areas("project_areas", replace(PROJECTS, by="nullif(stage, 'granted')", precedence=()), split=split),
    )


def by_field(*nearby: str, keyed: tuple[str, ...] = (), metres: float = 0) -> Incremental:
    """Declare that a field's rows depend only on the field, on its rows in `keyed`, and on the maps where it lies."""
    return Incremental("field_id", (FIELDS.table, *keyed), nearby, metres)


def area(name: str, doc: str) -> Column:
    """Return a column for an area in square metres."""
    return Number(name, doc=doc, unit="m²")


def share(name: str, doc: str) -> Column:
    """Return a column for a fraction from 0 to 1."""
    return Number(name, doc=doc, unit="0 to 1")


def within(part: str, whole: str) -> Holds:
    """Return a gate that `part` is between 0 and `whole`."""
    return Holds(f"{part} BETWEEN 0 AND {whole}", f"{part} is between 0 and {whole}")


def adds_up(whole: str, *parts: str) -> Holds:
    """Return a gate that the parts add up to `whole`, or to no more than it where one is unknown."""
    known = " + ".join(f"coalesce({part}, 0)" for part in parts)
    exact = f"abs({' + '.join(parts)} - {whole}) <= {TOUCH_M2}"
    return Holds(f"{known} <= {whole} + {TOUCH_M2} AND {exact}", f"the classes add up to {whole}")


EXTRACT = Flag("field_map_is_extract", doc="The year's field map is an extract, so a company may have more fields.")
FIELD_ID = Code("field_id", doc="The field, as in `silver.fields`.", form=OWN)
BLOCK_ID = Code("block_id", doc="The agency's number of the field's block, from 2016.", form=forms.BLOCK_ID)
FIELD = (FIELD_ID, BLOCK_ID)
MAY_LACK_FIELDS = Flag(
    "may_lack_fields",
    doc="A rejected field, or one beyond a fetched area, may belong here. The figures are then lower bounds.",
)
ZONE_AREAS = (
    area("bnbo_m2", "In any well protection zone (BNBO) that is not cancelled or only proposed. Null if unknown."),
    area("bnbo_action_required_m2", "In a BNBO in force where the municipality has found that action is needed."),
    area("bnbo_unknown_status_m2", "In a BNBO whose status or legal force is unknown, and none that needs action."),
    area("bnbo_not_reviewed_m2", "In a BNBO that is not yet reviewed, and in neither of those. It requires no action."),
    area("bnbo_completed_m2", "Only in BNBOs where action is completed or not needed."),
    area("bnbo_in_project_m2", "In both a BNBO and a water project."),
    area("bnbo_action_required_in_project_m2", "The part of `bnbo_action_required_m2` in a water project."),
    area("wetland_m2", "On carbon-rich lowland soil. Null if that is unknown."),
    area("wetland_over_12_m2", "On soil with over 12% organic carbon."),
    area("wetland_6_to_12_m2", "On soil with 6 to 12% organic carbon, and not mapped as over 12% too."),
    area("wetland_other_m2", "On carbon-rich soil of any other class, or of none that is stated."),
    area("wetland_in_project_m2", "On carbon-rich soil and in a water project."),
    area("water_project_m2", "In any water project, studies and proposals left out. Null if that is unknown."),
    area("water_project_unknown_stage_m2", "The part of it only in projects that are not known to be established."),
)
ZONE_LINEAGE = (
    Column("_bnbo_zones", "VARCHAR[]", "The `zone_id` of each BNBO that overlaps."),
    Column("_wetland_polygons", "VARCHAR[]", "The `polygon_id` of each wetland polygon that overlaps."),
    Column("_water_projects", "VARCHAR[]", "`layer/project_id` of each water project that overlaps."),
)
ZONE_GATES = (
    *(within(part, "area_m2") for part in ("bnbo_m2", "wetland_m2", "water_project_m2")),
    within("water_project_unknown_stage_m2", "water_project_m2"),
    within("bnbo_in_project_m2", "bnbo_m2"),
    within("bnbo_in_project_m2", "water_project_m2"),
    within("bnbo_action_required_in_project_m2", "bnbo_action_required_m2"),
    within("wetland_in_project_m2", "wetland_m2"),
    within("wetland_in_project_m2", "water_project_m2"),
    adds_up(
        "bnbo_m2", "bnbo_action_required_m2", "bnbo_unknown_status_m2", "bnbo_not_reviewed_m2", "bnbo_completed_m2"
    ),
    adds_up("wetland_m2", "wetland_over_12_m2", "wetland_6_to_12_m2", "wetland_other_m2"),
)
