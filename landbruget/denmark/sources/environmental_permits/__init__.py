from landbruget.denmark.publishers import ENVIRONMENT_AGENCY
from landbruget.denmark.sources.environmental_permits.feed import Register
from landbruget.denmark.sources.environmental_permits.tables import RECORD_PAGES, RECORDS, SITE_PAGES, SITES
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

SOURCE = Source(
    name="environmental_permits",
    title="Environmental permits, inspections and enforcement (DMA)",
    publisher=ENVIRONMENT_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Register(),
    tables=(SITES, SITE_PAGES, RECORDS, RECORD_PAGES),
    unconfirmed="The types of the list's values, the form of the location, and every label and header in the pages.",
)
