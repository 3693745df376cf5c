from landbruget.denmark.publishers import ENVIRONMENT_PORTAL
from landbruget.denmark.sources.surface_water_chemistry.feed import Kemidata
from landbruget.denmark.sources.surface_water_chemistry.tables import SURFACE_WATER_CHEMISTRY
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

SOURCE = Source(
    name="surface_water_chemistry",
    title="Chemistry of streams and lakes (Kemidata)",
    publisher=ENVIRONMENT_PORTAL,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Kemidata("https://kemidata.miljoeportal.dk/api"),
    tables=(SURFACE_WATER_CHEMISTRY,),
    unconfirmed="The service has no published contract. That a search's resultCount is near the rows of its download, "
    "that a period includes its last day and may be open at one end, and every header but the station's.",
)
