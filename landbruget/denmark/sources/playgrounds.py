from collections.abc import Sequence
from dataclasses import dataclass, replace

from landbruget.clients.replies import BrokenError, json_object
from landbruget.engine.feeds import MapFeed
from landbruget.runtime.errors import RefusedError
from landbruget.schema.columns import CRS, Code, Flag, Integer, Text, geometry
from landbruget.schema.feeds import Download, FetchContext, FetchPart, Page, Pages, ProgressCallback, Proof, Session
from landbruget.schema.identifiers import MUNICIPALITY_CODE
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Table

MOST_FEATURES = 200_000
IS_PLAYGROUND = "status_code = 3 AND type_code IN (1031, 1041, 1211)"

FACILITIES = Table(
    "silver.outdoor_facilities",
    "The outdoor facilities that authorities have registered, playgrounds among them. Many playgrounds are missing.",
    columns=(
        Code("facility_id", "objekt_id", doc="The register's UUID.", required=True),
        Integer("type_code", "facil_ty_k", doc="1031, 1041 and 1211 are kinds of playground.", required=True),
        Text("type_name", "facil_ty", doc="The kind of facility, in Danish."),
        Integer("status_code", "statuskode", doc="3 is in force.", required=True),
        Text("status", "status", doc="The same in Danish."),
        Flag.derived("is_playground", IS_PLAYGROUND, doc="A playground that is in force."),
        Text("name", "navn", doc="Its name."),
        Integer("access_code", "off_kode", doc="Its meaning is unconfirmed."),
        MUNICIPALITY_CODE.read_from("kommunekode"),
        geometry("point"),
    ),
    key=("facility_id",),
    number_repeats=True,
    uncounted="NOT is_playground",
)


@dataclass(frozen=True)
class Facilities(Download, MapFeed):
    """The whole layer in one request, since the server is not known to page."""

    url: str
    layer: str

    def _get(self, session: Session, most: int) -> Page:
        names = ",".join([*(column.wire[0] for column in FACILITIES.columns if column.wire), "geometri"])
        request = {"service": "WFS", "version": "1.1.0", "request": "GetFeature", "typeName": self.layer}
        params: dict[str, str | int] = {"outputFormat": "application/json", "maxFeatures": most, "propertyName": names}
        reply = session.get(self.url, request | params, check=lambda reply: json_object(reply, "features"))
        return replace(reply, format="geojson", crs=CRS)

    def sample(self, session: Session) -> Sequence[Page]:
        return [self._get(session, 50)]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        page = self._get(session, MOST_FEATURES)
        document = json_object(page, "features")
        rows, total = len(document["features"]), document.get("totalFeatures")
        if rows >= MOST_FEATURES:
            raise RefusedError(f"The layer has outgrown one request of {MOST_FEATURES:,} rows. Import it as a file.")
        if isinstance(total, int) and total != rows:
            raise BrokenError(f"The server counts {total:,} facilities, but sent {rows:,}. Import the layer as a file.")
        pages.begin(page.fetched_at.isoformat())
        pages.add("all", page)
        return Proof(("all",), rows, "one request, " + ("as counted" if total == rows else "with no total to compare"))

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart("facilities", self)]


SOURCE = Source(
    name="playgrounds",
    title="Playgrounds and other outdoor facilities (GeoFA)",
    publisher="GeoDanmark",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Facilities("https://geofa.geodanmark.dk/ows/fkg/fkg", "fkg:fkg.t_5800_fac_pkt"),
    tables=(FACILITIES,),
    is_small=True,
    unconfirmed="Whether the server caps a request or states a total, and that type 1211 is a water playground.",
)
