"""The IRS's e-filed returns: each charity's newest from GivingTuesday's mirror, or any number from files."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from landbruget.charities.sources import return_index
from landbruget.charities.sources.feed import Ask, NothingThereError, PerCharity, address, answers
from landbruget.charities.sources.propublica import ORGANISATIONS
from landbruget.charities.tables import SOURCE_URL, Row, dollars, merged
from landbruget.runtime.errors import FetchError, ReadError, naming
from landbruget.schema.columns import Code, Date, Flag, Integer, Timestamp
from landbruget.schema.feeds import Page, Records, Reply, Session
from landbruget.schema.sources import Cadence, Evidence, Licence, Source
from landbruget.schema.tables import Merge, Remark, Table

MAX_BYTES = 256 * 2**20
ROWS_AT_ONCE = 5000
FORMS = ("990", "990EZ", "990PF")
IS_READ = f"form IN {FORMS}"
RETURN = (
    Date("period_end", doc="The last day of the financial year."),
    Code("form", doc="`990`, `990EZ` or `990PF`."),
    Timestamp("filed_at", doc="When the return was made."),
)

FILINGS = merged(
    "filings",
    "E-filed returns. An amended return replaces the one before it. What a return does not state is null.",
    *RETURN,
    Code("schema_version", doc="Such as `2022v5.0`."),
    Flag("is_amended", doc="It corrects an earlier return."),
    Code("name", doc="The filer."),
    Code("city", doc="Of its postal address."),
    Code("state", doc="Likewise."),
    dollars("revenue", "Total revenue."),
    dollars("expenses", "Total expenses."),
    dollars("program_expenses", "The part spent on programmes."),
    dollars("admin_expenses", "The part spent on management."),
    dollars("fundraising_expenses", "The part spent on fundraising."),
    dollars("assets", "At the year's end."),
    dollars("liabilities", "At the year's end."),
    dollars("net_assets", "At the year's end."),
    dollars("contributions", "Gifts and grants received."),
    Integer("board_size", doc="Voting members of the governing body."),
    Integer("independent_board_size", doc="Those of them who are independent."),
    Integer("employees", doc="In the calendar year."),
    Integer("volunteers", doc="The filer's estimate."),
    Integer("founded_year", doc="The year of formation."),
    Flag("is_audited", doc="An independent accountant audited the statements."),
    Flag("has_conflict_policy", doc="It has a written policy on conflicts of interest."),
    Flag("had_diversion", doc="It became aware of a significant diversion of its assets."),
    Code("mission", doc="In its own words."),
    Code("programs", doc="A JSON list of its largest programmes, in its own words."),
    Code("regions", doc="A JSON list of the regions abroad in which it was active."),
    Code("website", doc="As written."),
    SOURCE_URL,
    key=("period_end", "form"),
    version="filed_at",
    write=Merge(deleted=f"NOT {IS_READ}"),
    expect=(Remark(IS_READ, "a form that is skipped, such as 990-T"),),
)
GRANTS = merged(
    "grants",
    "Grants paid. Those of a return that was amended stay, so join `silver.filings` on `filed_at` too.",
    *RETURN,
    Code("kind", doc="`domestic` (Schedule I), `foreign` or `foreign individuals` (Schedule F), or `foundation`."),
    Integer("line", doc="Its place among those of its kind."),
    Code("recipient", doc="An organisation. Those abroad are not named in the return.", personal=True),
    Code("recipient_ein", doc="Its EIN."),
    Code("region", doc="For a grant abroad."),
    Code("purpose", doc="In the filer's words.", personal=True),
    dollars("cash", "The cash paid."),
    SOURCE_URL,
    key=("period_end", "form", "filed_at", "kind", "line"),
    version="filed_at",
)


@dataclass(frozen=True)
class Mirror(PerCharity):
    """The mirror of e-filed returns, and files of them."""

    url: str = "https://gt990datalake-rawdata.s3.amazonaws.com/EfileData/XmlFiles"
    index_url: str = "https://apps.irs.gov/pub/epostcard/990/xml"

    tables = (FILINGS, GRANTS, answers("irs990"))
    ttl_days = 365
    subjects = rf"SELECT ein, nullif(regexp_extract(latest_object_id, '^\d+$'), '') AS about FROM {ORGANISATIONS.name}"

    suffixes = (".xml", ".zip")

    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        """Fetch the newest annual return. Behind a 990-T it is looked up in the IRS's lists."""
        page = self._return(session, ask.ein, ask.about)
        form = next(self.rows(FILINGS, page, ask.ein))["form"]
        if form in FORMS:
            return [page]
        # An object id starts with the year of filing. A return from late in a year may be in the next one's list.
        filed = int(ask.about[:4])
        years = range(filed - 1, min(filed + 1, datetime.now(UTC).year) + 1)
        if not (other := return_index.newest(session, self.index_url, ask.ein, years)):
            raise NothingThereError(f"its newest filing is a {form:.10}, and the IRS lists no 990 since {years[0]}")
        return [self._return(session, ask.ein, str(other))]

    def _return(self, session: Session, ein: str, object_id: str) -> Page:
        def check(reply: Reply) -> None:
            if reply.status == 200 and b"Return>" not in reply.body[-1000:]:
                raise FetchError("Expected a complete return, but it is cut short or something else. Run again later.")

        # S3 answers 403 for a missing file to those who may not list the bucket.
        reply = session.get(f"{self.url.rstrip('/')}/{object_id}_public.xml", accept=(403, 404), check=check)
        if reply.status != 200:
            raise NothingThereError(f"the mirror does not have the return yet (HTTP {reply.status})")
        return self.checked(reply, ein)[0]

    def rows(self, table: Table, page: Page, ein: str) -> Iterator[Row]:
        """Yield a return's rows, and refuse that of another charity."""
        for row in _rows(table, page.body, address(page)):
            if row["ein"] != ein:
                raise ReadError(f"Expected a return of {ein}, but it is that of {row['ein']:.20}. Check the address.")
            yield row

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        """Yield the records of a return or an archive of them."""
        from landbruget.readers.archives import member_names
        from landbruget.readers.rows import records
        from landbruget.readers.tables import trailer

        for declared in (each for each in (FILINGS, GRANTS) if each.name == table):
            rows = (row for name, file in _files(path) for row in _file_rows(declared, name, file))
            while some := list(islice(rows, ROWS_AT_ONCE)):
                yield records(some)
            members = member_names(path) if path.suffix.lower() == ".zip" else []
            yield from trailer([f"{name} (not XML)" for name in members if not name.lower().endswith(".xml")])


def _files(path: Path) -> Iterator[tuple[str, Path]]:
    from landbruget.readers.archives import unpack

    if path.suffix.lower() != ".zip":
        yield path.name, path
        return
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        yield from unpack(path, Path(folder), (".xml",)).items()


def _file_rows(table: Table, name: str, file: Path) -> list[Row]:

    with naming(name):
        if file.stat().st_size > MAX_BYTES:
            raise ReadError(f"A return may have up to {MAX_BYTES >> 20} MB. Leave the file out.")
        return _rows(table, file.read_bytes(), f"file:{file.name}")


def _rows(table: Table, body: bytes, url: str) -> list[Row]:
    from landbruget.charities.sources.returns import Return

    filed = Return(body)
    return [{**row, "source_url": url} for row in ([filed.filing()] if table is FILINGS else filed.grants())]


SOURCE = Source(
    name="irs990",
    title="E-filed Forms 990, 990-EZ and 990-PF",
    publisher="US Internal Revenue Service",
    licence=Licence("public record", "Returns are released by law. They name officers, who are not read."),
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.STATIC,
    feed=Mirror(),
    tables=Mirror.tables,
    needs=(ORGANISATIONS.name,),
    unconfirmed="The mirror's address and its answer for a missing file, and schemas after 2022. The "
    "IRS's yearly lists on apps.irs.gov, which are read only for a charity whose newest filing is a 990-T.",
)
