from landbruget.denmark import fvst
from landbruget.denmark.sources.chr.feed import Register
from landbruget.denmark.sources.chr.tables import TABLES
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

SOURCE = Source(
    name="chr",
    title="Livestock register (CHR) and antibiotic use (VetStat)",
    publisher=fvst.PUBLISHER,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.DOCUMENTATION,
    cadence=Cadence.WEEKLY,
    feed=Register(),
    tables=TABLES,
    credential=fvst.LOGIN,
    pipeline="chr",
    unconfirmed="The WSDLs and most element names, the words for 'no such herd', the shape of "
    "VetStat's errors, the coordinate system of sites, and which way DIKO's Til and Fra point.",
)
