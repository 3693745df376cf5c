from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from landbruget.engine.inbox import Files
from landbruget.runtime.errors import AmbiguousError, ReadError
from landbruget.schema.columns import Code, Column, Date, Integer, Text, row_id
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, NothingToFetch, Page, Records, Session
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Holds, Merge, Remark, Table

DASHBOARD = "https://publicdata.at.dk/reports/powerbi/Data%20på%20nettet/Tilsynsindblikket"
# An export in another letter case must not count twice.
LOWER = "lower(mask_cpr({}))"
IDENTITY = (
    Date("decided_on", "Dato", doc="The day of the decision.", required=True),
    replace(
        Code("p_number", "P-nummer", doc="The production unit. There is no CVR.", required=True), parse="digits({})"
    ),
    replace(Text("decision", "Afgørelse", doc="Such as `påbud` or `strakspåbud`.", required=True), parse=LOWER),
    replace(Text("topic", "Arbejdsmiljøproblem (emne)", doc="The problem, in lower case."), parse=LOWER),
)
EXPORT = "OVER (PARTITION BY _bronze_page)"
HEADERS = [*(column.wire[0] for column in IDENTITY), "Antal", "Påklaget", "Efterkommet"]


def marked(name: str, word: str, doc: str) -> Column:
    """The column repeats its header where it applies. A word that is not known to mean no gives null."""
    mark = f"""CASE WHEN lower({{}}) = lower('{word}') THEN true
        WHEN {{}} IS NULL OR lower({{}}) = lower('ikke {word}') THEN false ELSE read_flag({{}}) END"""
    return Column(name, "BIGINT", doc, (word,), f"({mark})::INTEGER * decisions", lenient=True)


INSPECTIONS = Table(
    "silver.work_inspections",
    "Decisions on workplaces, gathered from every export. Sum `decisions`; do not count rows.",
    columns=(
        *IDENTITY,
        row_id(*IDENTITY),
        Integer("decisions", "Antal", doc="How many decisions the row stands for.", required=True),
        marked("appealed_decisions", "Påklaget", "How many of them had been appealed when last exported."),
        marked("complied_decisions", "Efterkommet", "How many had been complied with."),
        Text("unit_name", "Produktionsenhed", doc="Often a person's name.", personal=True),
        Text("industry", "Branche", doc="In Danish; there is no code."),
        Text("address", "Produktionenhedens adresse", "Produktionsenhedens adresse", doc="The unit's.", personal=True),
        Date.derived("exported_from", f"min(decided_on) {EXPORT}", doc="The first day in the export that it is from."),
        Date.derived("exported_through", f"max(decided_on) {EXPORT}", doc="The last day in that export."),
    ),
    key=("row_id",),
    write=Merge(
        supersedes=(
            "old.p_number = new.p_number AND year(old.decided_on) = year(new.decided_on) "
            "AND old.decided_on BETWEEN new.exported_from AND new.exported_through"
        ),
        adds_up=("decisions", "appealed_decisions", "complied_decisions"),
    ),
    version="exported_through",
    # An export holds one group of industries, so it says nothing of other units. A mistyped year stretches its days.
    expect=(
        Holds("decisions > 0", "every row stands for a decision"),
        Remark("appealed_decisions IS NOT NULL", "an unknown word in Påklaget, so appeals are left null"),
        Remark("complied_decisions IS NOT NULL", "an unknown word in Efterkommet, so compliance is left null"),
    ),
)


@dataclass(frozen=True)
class Exports(Feed):
    urls = (DASHBOARD,)
    suffixes = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
    has_inbox = True

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        if not context.unread:
            raise NothingToFetch(f"no new export; save the table of Tilsynsindblikket as CSV in {context.inbox}")
        return [FetchPart("", Files.of(context.unread), due=True)]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        return _read(page.body, page.request)

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        if path.suffix.lower() not in self.suffixes:
            # The exports in an archive would be added up as if they were one.
            raise ReadError(f"Expected one export as {', '.join(self.suffixes)}. Unpack or rename it.")
        return _read(path, path.name)


def _read(export: bytes | Path, name: str) -> Iterable[Records]:
    from landbruget.readers.tables import read_table, trailer

    try:
        yield from read_table(export, name, HEADERS, ["Antal", "P-nummer"], ["Dato"], adds_up=True)
    except AmbiguousError as error:
        # The table is merged from every export, so one that is already in it must not block all later ones.
        yield from trailer((), str(error))


SOURCE = Source(
    name="work_inspections",
    title="Workplace inspection decisions",
    publisher="Arbejdstilsynet",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Exports(),
    tables=(INSPECTIONS,),
    unconfirmed="The form of dates, what stands for not appealed and not complied with, and how far back it goes.",
)
