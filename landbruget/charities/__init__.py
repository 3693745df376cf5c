"""US charities, evaluated for Muslim donors: crawl, process, and two narratives."""

from landbruget.charities import evaluations, published
from landbruget.charities.sources import SOURCES
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import Host

HOSTS = {
    "projects.propublica.org": Host(requests_per_second=0.5, timeout_seconds=60),
    "api.charitynavigator.org": Host(requests_per_second=1, timeout_seconds=60),
    "api.candid.org": Host(requests_per_second=1, timeout_seconds=60),
}

CHARITIES = Dataset(
    "charities",
    (*SOURCES, evaluations.SOURCE),
    (published.MODEL,),
    HOSTS,
    first_step="`landbruget charities run --charities FILE`, or try `landbruget --demo charities run`",
    refresher="landbruget.charities.exports:refresh",
)
