from landbruget.denmark.publishers import CVR_LOGIN
from landbruget.denmark.sources.companies.feed import INSPECTIONS, Virk
from landbruget.denmark.sources.companies.tables import TABLES
from landbruget.schema.identifiers import CVR_VALID
from landbruget.schema.sources import Cadence, Evidence, Licence, Source

SOURCE = Source(
    name="companies",
    title="The company register (CVR) and annual reports",
    publisher="Erhvervsstyrelsen",
    licence=Licence(
        "unknown",
        "A firm with `advertising_protected` must not be used for marketing, and those who receive its data must "
        "be told so. The exact terms are unconfirmed.",
    ),
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.MONTHLY,
    feed=Virk("https://distribution.virk.dk"),
    tables=TABLES,
    credential=CVR_LOGIN,
    needs=(CVR_VALID, INSPECTIONS),
    restricted="Reelle ejere",
    unconfirmed="Other clients say that the server speaks only plain HTTP. If so, set allow_unencrypted_login = true "
    "under [sources.companies] in settings.toml. No real production unit or list of filings has been seen.",
)
