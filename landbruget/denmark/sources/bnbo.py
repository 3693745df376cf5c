from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import ENVIRONMENT_PORTAL
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import AREA_HA, POLYGON, Code, Date, Flag, Integer, Text, Timestamp
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Reading, Table

URL = "https://arealeditering-dist-geo.miljoeportal.dk/geoserver/wfs"
# Only a municipality's finding requires action. An agreement is offered only after such a finding.
STATUS_GROUP = """CASE
    WHEN lower(status) IN ('gennemgået, indsats nødvendig', 'frivillig aftale tilbudt (udgået)') THEN 'action_required'
    WHEN lower(status) = 'ikke gennemgået (default værdi)' THEN 'not_reviewed'
    WHEN lower(status) IN ('ingen erhvervsmæssig anvendelse af pesticider',
        'gennemgået, indsats ikke nødvendig', 'indsats gennemført') THEN 'completed' END"""
IN_FORCE = """CASE
    WHEN regexp_matches(lower(legal_state), '^(ikke gældende|forslag)') THEN false
    WHEN regexp_matches(lower(legal_state), '^gældende') THEN true
    WHEN legal_state_code IN (3, 4) THEN legal_state_code = 3 END"""

BNBO = Table(
    "silver.bnbo",
    "Protection zones around drinking-water wells, with the municipality's status on pesticides.",
    columns=(
        Code("zone_id", "objekt_id", doc="The zone.", required=True),
        Code("revision_id", "version_id", doc="This revision of it."),
        Text("status", "status_bnbo", doc="The state of protection, in Danish.", required=True),
        Integer("status_code", "status_bnbo_kode", doc="Its code."),
        Code.derived(
            "status_group", STATUS_GROUP, doc="`action_required`, `not_reviewed` or `completed`; null if unknown."
        ),
        Text("legal_state", "status", doc="Adopted, proposed, cancelled or unknown, in Danish."),
        Integer("legal_state_code", "statuskode", doc="Its code."),
        Flag.derived(
            "in_force", IN_FORCE, doc="False for a zone that is cancelled or only proposed; null if that is unknown."
        ),
        Text("origin", "oprindelse", doc="How the outline was made."),
        Integer("origin_code", "oprindkode", doc="Its code."),
        Code("authority_cvr", "cvr_kode", doc="The authority that edits the zone; never a farm."),
        Text("authority_name", "cvr_navn", doc="Its name."),
        Code("well_number", "dgunr", doc="The well's DGU number."),
        Integer("intake_number", "indtagsnr", doc="The intake of the well."),
        Text("waterworks_id", "anlaegid", doc="Some rows have the name here and the id in the name."),
        Text("waterworks_name", "anlaegsnav", doc="The waterworks."),
        Text("municipality_name", "kommunenav", doc="Spelled in many ways; do not join on it."),
        Code("executive_order", "bek", doc="Probably the executive order that designates it."),
        Timestamp("created_at", "oprettet", doc="When the zone was created."),
        Timestamp("revised_at", "systid_fra", doc="When this revision began."),
        Date("changed_on", "datoaend", doc="Probably when the status changed; 1970 and future dates occur."),
        AREA_HA,
        POLYGON,
    ),
    key=("zone_id",),
    version="revised_at",
    read=Reading(in_pieces=True),
    ignore=("temakode", "temanavn", "off_kode", "offentlig", "bruger_id"),
    expect=(Filled("status_group", 0.9), Filled("legal_state", 0.5)),
    uncounted="NOT in_force",
    national_rows=5_394,
)

SOURCE = Source(
    name="bnbo",
    title="Well protection zones (BNBO)",
    publisher=ENVIRONMENT_PORTAL,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.WEEKLY,
    # Unsorted, an edit during the download would shift the pages.
    feed=Layers.one(Wfs(URL, "dai:status_bnbo", sort_by="Objekt_id", page_size=1000)),
    tables=(BNBO,),
    unconfirmed="The letter case of the attributes, and which code goes with which status.",
)
