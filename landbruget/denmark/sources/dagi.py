from dataclasses import replace

from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import BASIC_DATA, DATAFORDELER_KEY
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import AREA_HA, LAYER, POLYGON, Code, Flag, Text
from landbruget.schema.identifiers import MUNICIPALITY_CODE
from landbruget.schema.sources import Cadence, Evidence, Source
from landbruget.schema.tables import DANISH_WATERS, Table, Within

URL = "https://wfs.datafordeler.dk/DAGIM/DAGI_10MULTIGEOM_GMLSFP/1.0.0/WFS"
FOUR_DIGITS = replace(Code, parse=MUNICIPALITY_CODE.parse)
CODE = """CASE layer WHEN 'municipality' THEN municipality_code WHEN 'region' THEN region_code
    WHEN 'province' THEN nuts3_code WHEN 'postcode' THEN postcode END"""

DAGI = Table(
    "silver.dagi",
    "Municipalities, regions, provinces and postcodes. Postcodes reach far out to sea.",
    columns=(
        LAYER,
        Code.derived("code", CODE, doc="The area's code within its layer."),
        Text("name", "navn", doc="The area's name.", required=True),
        MUNICIPALITY_CODE.read_from("kommunekode"),
        FOUR_DIGITS("region_code", "regionskode", doc="For a region or a municipality."),
        Code("nuts3_code", "NUTS3vaerdi", doc="For a province."),
        FOUR_DIGITS("postcode", "postnummer", doc="For a postcode."),
        Flag("outside_municipalities", "udenforKommuneinddeling", doc="True for Christiansø."),
        Flag("is_street_postcode", "erGadepostnummer", doc="A postcode for a single street."),
        Code(
            "register_id", "id.lokalId", doc="The register's own id; the lowest, if it came in pieces.", per_piece=True
        ),
        AREA_HA,
        POLYGON,
    ),
    key=("layer", "code"),
    partition="layer",
    ignore=("id.namespace",),
    uncounted="layer <> 'municipality'",
    expect=(Within(DANISH_WATERS),),
    national_rows=1_204,
)

SOURCE = Source(
    name="dagi",
    title="Administrative boundaries (DAGI)",
    publisher="Klimadatastyrelsen, through Datafordeler",
    licence=BASIC_DATA,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Layers(
        {
            # The outlines are huge, so the pages are small.
            "municipality": Wfs(URL, "dagi10:Kommuneinddeling", page_size=25),
            "region": Wfs(URL, "dagi10:Regionsinddeling", page_size=1),
            "province": Wfs(URL, "dagi10:Landsdel", page_size=2),
            "postcode": Wfs(URL, "dagi10:Postnummerinddeling", page_size=200),
        },
        told_by={
            "postcode": "postnummer",
            "municipality": "kommunekode",
            "province": "NUTS3vaerdi",
            "region": "regionskode",
        },
    ),
    tables=(DAGI,),
    credential=DATAFORDELER_KEY,
    unconfirmed="The layers may have more attributes than these.",
)
