from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import BASIC_DATA, DATAFORDELER_KEY
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import AREA_HA, POLYGON, Code, Flag, Text, Timestamp
from landbruget.schema.identifiers import BFE
from landbruget.schema.sources import Cadence, Evidence, Source
from landbruget.schema.tables import MaxShrink, Reading, Table

URL = "https://wfs.datafordeler.dk/MATRIKLEN2/MatGaeldendeOgForeloebigWFS/1.0.0/WFS"

CADASTRE = Table(
    "silver.cadastre",
    "Real properties, each with all its parcels. The register names no owners.",
    columns=(
        BFE.read_from("BFEnummer", required=True),
        Text("agricultural_notation", "landbrugsnotering", doc="Set where farming duty applies."),
        Flag("is_workers_dwelling", "arbejderbolig", doc="Noted as a worker's dwelling."),
        Flag("is_common_lot", "erFaelleslod", doc="A lot that several properties share."),
        Flag("is_divided_into_flats", "hovedejendomOpdeltIEjerlejligheder", doc="Has owner-occupied flats."),
        Flag("is_road", "udskiltVej", doc="A separately registered road."),
        Text("last_event", "forretningshaendelse", doc="The latest business event."),
        Text("last_process", "forretningsproces", doc="The kind of case behind it."),
        Code("last_case_id", "senesteSagLokalId", doc="The latest case."),
        Timestamp("registered_from", "registreringFra", doc="When this state was registered."),
        Timestamp("effective_from", "virkningFra", doc="When it took effect; year 1 occurs."),
        Text("effective_by", "virkningsaktoer", doc="The authority that gave it effect."),
        Code(
            "register_id", "id.lokalId", doc="The register's own id; the lowest, if it came in pieces.", per_piece=True
        ),
        AREA_HA,
        POLYGON,
    ),
    key=("bfe",),
    # A property edited during the download may arrive twice. The newer version is kept.
    version="registered_from",
    read=Reading(in_pieces=True),
    ignore=("id.namespace",),
    # Properties come and go slowly: losing one in a hundred means that pages are missing.
    expect=(MaxShrink(0.01),),
    national_rows=2_159_449,
)

SOURCE = Source(
    name="cadastre",
    title="Properties (Samlet Fast Ejendom)",
    publisher="Geodatastyrelsen, through Datafordeler",
    licence=BASIC_DATA,
    evidence=Evidence.PROFILE,
    cadence=Cadence.WEEKLY,
    feed=Layers.one(Wfs(URL, "mat:SamletFastEjendom_Gaeldende", sort_by="BFEnummer", is_edited=True)),
    tables=(CADASTRE,),
    credential=DATAFORDELER_KEY,
    unconfirmed="Whether this address outlives the publisher's migration, and whether it sorts on BFEnummer. If it "
    "does not, the properties are fetched in ranges of that number.",
)
