from landbruget.denmark.sources.statistics.feed import Statbank
from landbruget.denmark.sources.statistics.tables import STATISTICS
from landbruget.schema.sources import Cadence, Evidence, Licence, Source

TABLES = {
    "HST77": ("OMRÅDE", "AFGRØDE", "MÆNGDE4", "Tid"),
    "GARTN1": ("OMRÅDE", "TAL", "AFGRØDE", "Tid"),
    "FRO": ("AFGRØDE", "MÆNGDE4", "Tid"),
    "HALM1": ("OMRÅDE", "AFGRØDE", "ENHED", "ANVENDELSE", "Tid"),
}

SOURCE = Source(
    name="statistics",
    title="Harvest statistics (StatBank)",
    publisher="Danmarks Statistik",
    licence=Licence("free reuse with attribution", "Name Danmarks Statistik as the source."),
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.MONTHLY,
    feed=Statbank("https://api.statbank.dk/v1", TABLES),
    tables=(STATISTICS,),
    is_small=True,
    unconfirmed="The real replies seen are of other tables. The padding of area codes, and what area 15 covers.",
)
