"""The publishers, servers and credentials that several sources share."""

from landbruget.schema.feeds import Host
from landbruget.schema.sources import Credential, Licence

AGRICULTURAL_AGENCY = "Styrelsen for Grøn Arealomlægning og Vandmiljø (formerly Landbrugsstyrelsen)"
ENVIRONMENT_AGENCY = "Miljøstyrelsen"
ENVIRONMENT_PORTAL = "Danmarks Miljøportal"

BASIC_DATA = Licence("CC BY 4.0", "Free basic data. The licence is as other users state it, and unconfirmed.")

FVM_WFS = "https://geodata.fvm.dk/geoserver/wfs"
PORTAL_WFS = "https://arld-extgeo.miljoeportal.dk/geoserver/wfs"
MILJOEGIS = "https://wfs2-miljoegis.mim.dk"

DATAFORDELER_KEY = Credential("datafordeler", ("api_key",), query={"apiKey": "api_key"})
CVR_LOGIN = Credential("cvr", ("username", "password"))

HOSTS = {
    # Its real limit is unpublished; other clients keep to this rate.
    "wfs.datafordeler.dk": Host(concurrency=4, requests_per_second=2),
    "graphql.datafordeler.dk": Host(concurrency=4, requests_per_second=5, timeout_seconds=240),
    "distribution.virk.dk": Host(concurrency=4, requests_per_second=10),
    "regnskaber.virk.dk": Host(concurrency=4, requests_per_second=20),
    "opendataapi.dmi.dk": Host(concurrency=4, requests_per_second=50),
    "spfsus.dk": Host(concurrency=2, requests_per_second=0.5),
    "dma.mst.dk": Host(concurrency=4, requests_per_second=10),
    "data.geus.dk": Host(concurrency=2, timeout_seconds=600),
    "kemidata.miljoeportal.dk": Host(concurrency=2, timeout_seconds=600),
    "ws.fvst.dk": Host(concurrency=6, requests_per_second=60, timeout_seconds=1800),
    "vetstat.fvst.dk": Host(concurrency=4, requests_per_second=40),
    "zenodo.org": Host(concurrency=1, requests_per_second=1),
    "geodata.fvm.dk": Host(concurrency=4, timeout_seconds=900),
}
