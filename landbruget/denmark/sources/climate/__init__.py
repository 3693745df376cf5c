from landbruget.denmark.sources.climate.feed import ClimateGrid
from landbruget.denmark.sources.climate.tables import CLIMATE, UNITS
from landbruget.schema.sources import Cadence, Evidence, Licence, Source

SOURCE = Source(
    name="climate",
    title="Daily climate on the 10 km grid",
    publisher="Danmarks Meteorologiske Institut",
    licence=Licence("CC BY 4.0", "DMI's open data."),
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=ClimateGrid("https://opendataapi.dmi.dk/v2/climateData/collections/10kmGridValue/items", tuple(UNITS)),
    tables=(CLIMATE,),
    unconfirmed="Whether values are revised after more than 60 days, and whether the grid has qcStatus and "
    "calculatedAt. The server states no total, so a cell that is absent for a whole month goes unseen.",
)
