from landbruget.denmark.publishers import ENVIRONMENT_AGENCY
from landbruget.denmark.sources.pesticide_products.feed import Register
from landbruget.denmark.sources.pesticide_products.tables import PRODUCTS, SUBSTANCES
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source

SOURCE = Source(
    name="pesticide_products",
    title="Pesticide and biocide products (BMD)",
    publisher=ENVIRONMENT_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    feed=Register(),
    tables=(PRODUCTS, SUBSTANCES),
    is_small=True,
    unconfirmed="The headers' spelling, the form of dates, the unit of the loads, and that no number is used twice.",
)
