from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from landbruget.clients.http import Session
from landbruget.schema.columns import Integer
from landbruget.schema.feeds import Feed, NothingToFetch, Page, Part, Records, Wanted
from landbruget.schema.identifiers import CHR
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Mode, Table

HERDS = Table(
    "silver.herds",
    "Active herds. The register serves only the present, so each state is kept.",
    columns=(
        Integer("herd_number", "BesaetningsNummer", doc="With the species, it identifies a herd.", required=True),
        Integer("species_code", "DyreArtKode", doc="12 is cattle and 15 pigs.", required=True),
        CHR.read_from("ChrNummer", required=True),
    ),
    key=("herd_number", "species_code"),
    mode=Mode.HISTORY,
)


@dataclass(frozen=True)
class Register(Feed):
    url: str = "https://ws.fvst.dk/service"

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url,)

    def parts(self, session: Session, wanted: Wanted) -> Sequence[Part]:
        raise NothingToFetch("the register cannot be fetched yet")

    def read(self, table: str, page: Page) -> Iterable[Records]:
        return ()


SOURCE = Source(
    name="chr",
    title="Livestock register (CHR)",
    publisher="Fødevarestyrelsen",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.DOCUMENTATION,
    cadence=Cadence.WEEKLY,
    feed=Register(),
    tables=(HERDS,),
    pipeline="chr",
)
