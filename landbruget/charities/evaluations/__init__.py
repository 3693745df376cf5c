"""The pipeline's own memory. Each change is a bronze run, so that a replay brings back every state and review."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from landbruget.charities.evaluations.tables import CONFLICTS, DECISIONS, EVALUATIONS, FACTS
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, NothingToFetch, Page, Records, Session
from landbruget.schema.sources import Cadence, Evidence, Licence, Source

RECORD = "record"


@dataclass(frozen=True)
class Journal(Feed):
    """The feed of the records. The stages write it, so there is nothing to fetch."""

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        """Refuse to fetch."""
        raise NothingToFetch("the stages write it")

    def read(self, table: str, page: Page) -> Iterable[Records]:
        """Return one record's rows of a table."""
        from landbruget.charities.evaluations.rows import rows
        from landbruget.readers.rows import records

        return [records(rows(table, page.body))] if page.format == RECORD else []


SOURCE = Source(
    name="evaluations",
    title="Charity evaluations, from IRS returns, ProPublica, Candid, Charity Navigator and the charities' websites",
    publisher="the operator",
    licence=Licence("unknown", "The scores are opinions under a rubric. The facts keep their sources' terms."),
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.STATIC,
    feed=Journal(),
    tables=(EVALUATIONS, FACTS, CONFLICTS, DECISIONS),
)
