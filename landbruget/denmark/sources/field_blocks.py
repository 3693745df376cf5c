from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import AGRICULTURAL_AGENCY, FVM_WFS
from landbruget.denmark.sources.fields import ADDED_BY_ROAD_DIRECTORATE, ROAD_DIRECTORATE
from landbruget.engine.feeds import Yearly
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Code, Number
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Reading, Table, unrepeated

FIELD_BLOCKS = Table(
    "silver.field_blocks",
    "Stretches of farmland between lasting boundaries such as roads and hedges. Fields lie within them.",
    columns=(
        YEAR,
        Code("block_id", "MARKBLOKNR", "MB_NR", doc="As in `silver.fields`. Repeats end in ~2, ~3.", required=True),
        Code("block_type", "MB_TYPE", doc="Such as `OMD`, probably rotation, or `PGR`, permanent grass."),
        Number("gross_area_ha", "GEOMETRISK", doc="As the agency measures it.", unit="ha", required=True),
        Number("tare_area_ha", "TARAAREAL", doc="Tare; not given in recent years.", unit="ha"),
        Number("support_pct", "STOETPROC", doc="Support percentage; not given in recent years.", unit="%"),
        Number("deducted_area_ha", "GB_FRADRAG", doc="Not eligible for basic payment.", unit="ha"),
        Number("eligible_area_ha", "GB_AREAL", doc="Eligible for basic payment.", unit="ha"),
        AREA_HA,
        POLYGON,
    ),
    key=("year", "block_id"),
    number_repeats=True,
    read=Reading(in_pieces=True),
    partition="year",
    ignore=ADDED_BY_ROAD_DIRECTORATE,
    expect=(
        Filled("block_type", 0.8, where="year >= 2016"),
        Filled("eligible_area_ha", 0.8, where="year >= 2016"),
        unrepeated("block_id"),
    ),
    national_rows=405_058,
)

SOURCE = Source(
    name="field_blocks",
    title="Field blocks (Markblokke)",
    publisher=AGRICULTURAL_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.MONTHLY,
    feed=Yearly(
        Wfs(FVM_WFS, "Markblokke:Markblokke_{year}", "geojson", page_size=5000),
        arcgis=ArcGis(ROAD_DIRECTORATE, "Markblokke {year}"),
    ),
    tables=(FIELD_BLOCKS,),
    unconfirmed="The attributes of 2009-15 and 2019-24, what the block types mean, and the ArcGIS layers' names.",
)
