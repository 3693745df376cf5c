from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from landbruget.clients.graphql import Entity, nodes
from landbruget.denmark.municipalities import municipalities
from landbruget.denmark.publishers import BASIC_DATA, DATAFORDELER_KEY
from landbruget.schema.columns import POLYGON, Code, Column, Flag, Integer, Number, Text, Timestamp, geometry
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, Page, Records, Session
from landbruget.schema.identifiers import MUNICIPALITY_CODE
from landbruget.schema.sources import Cadence, Evidence, Source
from landbruget.schema.tables import Filled, MaxShrink, Reading, Table

URL = "https://graphql.datafordeler.dk"
USE = "byg021BygningensAnvendelse"
USE_GROUPS = {
    "home": [*range(110, 161), 190, 510, 540],
    "farm": [*range(210, 220)],
    "school": [420, 421, 422, 429],
    "day_care": [440, 441],
}
GROUP_OF_USE = " ".join(f"WHEN use_code IN {codes} THEN '{group}'" for group, codes in USE_GROUPS.items())

BUILDING_ID = Column("building_id", "VARCHAR", "The building's UUID in BBR, in lower case.", parse="lower({})")
REGISTERED_FROM = Timestamp("registered_from", "registreringFra", doc="When this state was registered.")
EFFECTIVE_FROM = Timestamp("effective_from", "virkningFra", doc="When it took effect.")

BUILDINGS = Table(
    "silver.buildings",
    "Homes, farm buildings, schools and day care centres, each at one point. Planned and demolished ones are "
    "among them: see `is_standing`.",
    columns=(
        BUILDING_ID.read_from("id_lokalId", required=True),
        Integer("use_code", USE, doc="BBR's code for the main use.", required=True),
        Code.derived("use_group", f"CASE {GROUP_OF_USE} END", doc="`home`, `farm`, `school` or `day_care`."),
        Integer(
            "status_code", "status", doc="The stage of its life: 6 is built, 7 in force, 10 historical.", required=True
        ),
        Flag.derived("is_standing", "status_code IN (6, 7)", doc="Neither planned, demolished nor an error."),
        MUNICIPALITY_CODE.read_from("kommunekode"),
        REGISTERED_FROM,
        EFFECTIVE_FROM,
        geometry("point", required=False),
    ),
    key=("building_id",),
    version="effective_from",
    expect=(Filled("use_group", 0.99), Filled("geometry", 0.8, "is_standing"), MaxShrink(0.01)),
    uncounted="NOT is_standing OR use_group = 'farm'",
    # No total proves the fetch, so a loss must show here.
    national_rows=2_500_000,
)

FOOTPRINTS = Table(
    "silver.building_footprints",
    "The outlines of all buildings, whatever their use. A building may have none, or several.",
    columns=(
        Code("footprint_id", "id_lokalId", doc="GeoDanmark's id.", required=True),
        BUILDING_ID.read_from("BBRUUID"),
        Text("kind", "bygningstype", doc="The kind of structure."),
        Text("status", "status", doc="The stage of its life."),
        Text("geometry_status", "geometristatus", doc="Whether the outline is final."),
        Text("link_action", "BBRaktion", doc="The state of its link to BBR."),
        Text("measured_at", "maalestedBygning", doc="Where the outline is taken, such as the roof."),
        Text("height_method", "metode3D", doc="How its heights were found."),
        Text("overlap", "overlapBygning", doc="Whether it overlaps another, as the register words it."),
        Text("visible", "synligBygning", doc="Whether it shows from the air, as the register words it."),
        Text("below_minimum", "underMinimumBygning", doc="Whether it is below the usual size for mapping."),
        Text("responsible", "dataansvar", doc="The authority that answers for it."),
        REGISTERED_FROM,
        Timestamp("registered_to", "registreringTil", doc="When a later state replaced it, if one has."),
        EFFECTIVE_FROM,
        Number.derived("area_m2", "ST_Area(geometry)", doc="Area of the outline.", unit="m²"),
        POLYGON,
    ),
    key=("footprint_id",),
    version="effective_from",
    read=Reading(in_pieces=True),
    expect=(Filled("building_id", 0.3), MaxShrink(0.01)),
)
SHAPES = {BUILDINGS.name: "byg404Koordinat", FOOTPRINTS.name: "geometri"}


def _fields(table: Table) -> str:
    return " ".join([*(column.wire[0] for column in table.columns if column.wire), SHAPES[table.name], "{ wkt }"])


@dataclass(frozen=True)
class Registers(Feed):
    uses: Entity
    footprints: Entity

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.uses.url, self.footprints.url]))

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        instant = f"{context.began:%Y-%m-%dT%H:%M:%SZ}"
        return [
            FetchPart(
                "uses", replace(self.uses, instant=instant, pieces=sorted(municipalities())), tables=(BUILDINGS.name,)
            ),
            FetchPart("footprints", replace(self.footprints, instant=instant), tables=(FOOTPRINTS.name,)),
        ]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        from landbruget.readers.rows import records
        from landbruget.readers.wkt import with_shapes

        rows = nodes(page)
        shapes = [(row.pop(SHAPES[table], None) or {}).get("wkt") for row in rows]
        return [with_shapes(records(rows), shapes, "EPSG:25832")] if rows else []


WANTED_USES = tuple(str(code) for codes in USE_GROUPS.values() for code in codes)

SOURCE = Source(
    name="buildings",
    title="Building use (BBR) and footprints (GeoDanmark)",
    publisher="The BBR register and GeoDanmark, through Datafordeler",
    licence=BASIC_DATA,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Registers(
        uses=Entity(URL, "BBR/v3", "BBR_Bygning", _fields(BUILDINGS), {USE: WANTED_USES}, split_by="kommunekode"),
        footprints=Entity(URL, "GEODKV/v2", "GEODKV_Bygning", _fields(FOOTPRINTS)),
    ),
    tables=(BUILDINGS, FOOTPRINTS),
    credential=DATAFORDELER_KEY,
    unconfirmed="The versions move: set `layer` (now BBR/v3 and GEODKV/v2) under [sources.buildings.layers.uses] and "
    "[sources.buildings.layers.footprints]. What BBR's status codes mean, and "
    "whether one instant leaves one row for each id.",
)
