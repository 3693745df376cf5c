"""Danish agriculture: its sources and its gold models."""

from landbruget.denmark.gold import MODELS
from landbruget.denmark.publishers import HOSTS
from landbruget.denmark.sizes import SIZES
from landbruget.denmark.sources import SOURCES
from landbruget.schema.datasets import Dataset

DENMARK = Dataset("denmark", SOURCES, MODELS, HOSTS, refresher="landbruget.denmark.upgrade:refresh", sizes=SIZES)
WITH_OWN_INBOX = ("work_inspections",)
"""The sources outside the folder's pipeline that it hands files to, from a subfolder of their name."""
