"""North Macedonia's air quality, from the Ministry of Environment and Physical Planning (MOEPP)."""

from landbruget.air_quality.gold import MODELS
from landbruget.air_quality.moepp import SOURCE
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import Host

# The server's limit is unknown, and a month of all stations is a heavy query.
HOSTS = {"air.moepp.gov.mk": Host(concurrency=3, requests_per_second=1, timeout_seconds=120)}

AIR_QUALITY = Dataset("air_quality", (SOURCE,), MODELS, HOSTS, "`landbruget air`, or try `landbruget --demo air`")
