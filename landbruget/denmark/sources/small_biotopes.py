from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import AGRICULTURAL_AGENCY, FVM_WFS
from landbruget.engine.feeds import Yearly
from landbruget.schema.columns import AREA_HA, POLYGON, YEAR, Number, Text, row_id
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Table

SMALL_BIOTOPES = Table(
    "silver.small_biotopes",
    "Uncropped patches of up to a hectare that farmers declare inside their fields. Applicants appear from 2025.",
    columns=(
        YEAR,
        row_id(POLYGON),
        CVR.read_from("CVR"),
        CVR_VALID,
        Text("scheme", "Kategori", doc="The scheme that it is declared under, in Danish, from 2025."),
        Number("declared_area_ha", "IMK_areal", doc="As mapped.", unit="ha", required=True),
        AREA_HA,
        POLYGON,
    ),
    key=("year", "row_id"),
    number_repeats=True,
    partition="year",
    expect=(Filled("scheme", 0.8, where="year >= 2025"),),
    national_rows=17_267,
)

SOURCE = Source(
    name="small_biotopes",
    title="Small biotopes (Småbiotoper)",
    publisher=AGRICULTURAL_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    feed=Yearly(Wfs(FVM_WFS, "Marker:Smaabiotoper_{year}", "geojson")),
    tables=(SMALL_BIOTOPES,),
    unconfirmed="Whether there is a layer for 2026.",
)
