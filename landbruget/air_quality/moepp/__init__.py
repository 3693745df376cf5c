from landbruget.air_quality.moepp.feed import Measurements
from landbruget.air_quality.moepp.tables import READINGS, REQUESTS
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

FEED = Measurements("https://air.moepp.gov.mk/api/data/measurements-filtered")

SOURCE = Source(
    name="moepp",
    title="Air quality at North Macedonia's 22 stations",
    publisher="Ministry of Environment and Physical Planning",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.DAILY,
    feed=FEED,
    tables=(REQUESTS, *READINGS.values()),
    pipeline="air",
    spatial=False,
    unconfirmed="Whether times follow summer time, and mark the start or end of an hour. Whether values are revised "
    "after more than a week, or can be negative. The rate limit, and that a request includes all of its last day. "
    "The server states no total, so a row that it leaves out goes unseen.",
)
