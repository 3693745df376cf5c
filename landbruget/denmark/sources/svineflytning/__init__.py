from landbruget.denmark import fvst
from landbruget.denmark.sources.svineflytning.feed import Movements
from landbruget.denmark.sources.svineflytning.tables import DELETIONS, MOVEMENTS, WINDOWS
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

SOURCE = Source(
    name="svineflytning",
    title="Pig movements",
    publisher=fvst.PUBLISHER,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.DOCUMENTATION,
    cadence=Cadence.WEEKLY,
    feed=Movements(),
    tables=(WINDOWS, DELETIONS, MOVEMENTS),
    credential=fvst.LOGIN,
    pipeline="svineflytning",
    unconfirmed="The WSDL, whether it takes the signed header, the values of Oprindelse and Handling, the names "
    "under UdlandsEjendom, and how a window without changes is answered.",
)
