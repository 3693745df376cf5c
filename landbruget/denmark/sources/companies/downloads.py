"""What is asked of the register, and of the server that holds the annual reports."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from urllib.parse import quote, urlsplit

from landbruget.clients.crawl import Crawl, tolerated_failures
from landbruget.clients.elasticsearch import Index, hits
from landbruget.clients.replies import HTML, ConnectError, DoubtfulError, describe, noted, notes
from landbruget.denmark.sources.companies import documents, ownership
from landbruget.denmark.sources.companies.documents import COMPANY, UNIT, dig, under
from landbruget.denmark.sources.companies.tables import PERIOD_END
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.runtime.hashing import short_hash
from landbruget.schema.feeds import Download, Page, Pages, ProgressCallback, Proof, Reply, Session

UNITS = Index("cvr-permanent/produktionsenhed", f"{UNIT}.pNummer", documents.paths(UNIT))
FIRMS = Index("cvr-permanent/virksomhed", f"{COMPANY}.cvrNummer", documents.paths(COMPANY))
INDEXES = {
    "owners": replace(UNITS, source=(f"{UNIT}.virksomhedsrelation",)),
    "companies": FIRMS,
    "parents": FIRMS,
    "units": UNITS,
    "filings": Index("offentliggoerelser", "cvrNummer"),
}
"""By the format that their pages get."""
BATCHES_IN_A_PACK = 4
MOST_LEVELS = 20
"""How far up a chain of owners is followed."""
SAMPLE = 10
EXAMPLES = ("25052943", "33070691")
"""Limited companies that the register has been seen to hold, with reports. A sample of farms might have none."""
GONE = (404, 410)
LARGEST_REPORT = 64 << 20
NO_HTTPS = (
    "The register is reported to speak only plain HTTP. To send your login there unencrypted, set "
    "`allow_unencrypted_login = true` under [sources.companies] in settings.toml, and use its password nowhere else."
)


class Batch(tuple[str, ...]):
    def __str__(self) -> str:
        return f"the {len(self)} numbers from {self[0]}"


class Numbers(tuple[str, ...]):
    """A tuple of ids whose `repr` is a short hash of them."""

    def __repr__(self) -> str:
        return short_hash(" ".join(self))


@dataclass(frozen=True)
class Search(Download):
    url: str
    page_size: int
    """How many numbers one request asks about."""
    cvrs: Numbers
    p_numbers: Numbers
    login: Mapping[str, str] = field(repr=False)

    def _ask(self, session: Session, kind: str, keys: Sequence[str]) -> Iterator[Page]:
        url = self.url
        if self.login and kind != "filings":
            # The session moves these to a header, and from then on blanks them wherever they show.
            user = ":".join(quote(self.login[name], safe="") for name in ("username", "password"))
            url = url.replace("://", f"://{user}@", 1)
        try:
            yield from (replace(page, format=kind) for page in INDEXES[kind].look_up(session, url, keys))
        except ConnectError as error:
            raise ConnectError(f"{error} {NO_HTTPS}" if url.startswith("https:") else str(error)) from None

    def _ask_all(
        self, session: Session, crawl: Crawl, kind: str, keys: Iterable[str], forms: Mapping[str, str] = {}
    ) -> Iterator[Page]:
        def one(batch: Batch) -> Iterator[Page]:
            return (_with_forms(page, forms) if forms else page for page in self._ask(session, kind, batch))

        ordered = sorted(set(keys))
        batches = [Batch(ordered[start : start + self.page_size]) for start in range(0, len(ordered), self.page_size)]
        return crawl.each(kind, self.url, batches, one, BATCHES_IN_A_PACK)

    def _firms(self, session: Session, crawl: Crawl) -> set[str]:
        """The lake's numbers, and those of all who have owned a unit that the lake names."""
        return {
            *self.cvrs,
            *(cvr for page in self._ask_all(session, crawl, "owners", self.p_numbers) for cvr in _owners(page)),
        }


def _owners(page: Page) -> set[str]:
    relations = (relation for unit in under(UNIT, hits(page)) for relation in documents.owners(unit))
    return {str(relation["cvrNummer"]) for relation in relations if relation["cvrNummer"]}


def _with_forms(page: Page, forms: Mapping[str, str]) -> Page:
    """A page is read on its own, so one of units carries the legal forms of their owners."""
    return noted(page, **{cvr: forms[cvr] for cvr in sorted(_owners(page)) if cvr in forms})


@dataclass(frozen=True)
class Register(Search):
    """A download of companies and their production units."""

    settled: Numbers
    """Units to leave alone. Adding to what the lake has of one would keep its ended ownership open."""

    def sample(self, session: Session) -> Sequence[Page]:
        firms = list(self._ask(session, "companies", EXAMPLES))
        units = [unit for page in firms for firm in under(COMPANY, hits(page)) for unit in _units(firm)]
        places = list(self._ask(session, "units", units[:SAMPLE])) if units else []
        if not any(under(UNIT, hits(page)) for page in places):
            raise _lacking("production unit")
        return [*firms, *places]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl = Crawl(session, pages, on_progress)
        units, forms, found = set(self.p_numbers), {}, 0
        firms, owners = self._firms(session, crawl), set[str]()
        for page in self._ask_all(session, crawl, "companies", firms):
            for firm in under(COMPANY, hits(page)):
                found += 1
                owners |= ownership.owning_firms(firm)
                units.update(_units(firm))
                if form := dig(documents.newest(firm), "virksomhedsform.virksomhedsformkode"):
                    forms[str(firm.get("cvrNummer"))] = str(form)
        found += self._ask_upwards(session, crawl, owners, firms)
        self._ask_all(session, crawl, "units", units - set(self.settled), forms)
        return crawl.proof("every number was asked about, and each reply held all the hits that it counted", found)

    def _ask_upwards(self, session: Session, crawl: Crawl, owners: set[str], asked: set[str]) -> int:
        """Look up the owning firms, then their owners and so on, each once. Return how many were found."""
        found = 0
        for _ in range(MOST_LEVELS):
            if not (new := owners - asked):
                break
            asked, owners = asked | new, set()
            for page in self._ask_all(session, crawl, "parents", new):
                for firm in under(COMPANY, hits(page)):
                    found += 1
                    owners |= ownership.owning_firms(firm)
        return found


def _lacking(what: str) -> RefusedError:
    return RefusedError(
        f"Expected a {what} for CVR {' or '.join(EXAMPLES)}, but found none. Check the address, or correct the source."
    )


def _units(firm: documents.Document) -> list[str]:
    return [str(unit["pNummer"]) for unit in firm.get("penheder") or () if unit.get("pNummer")]


@dataclass(frozen=True)
class Reports(Search):
    """A download of companies' filings and annual reports."""

    held: Numbers
    """The filings whose figures the lake has. A filed report never changes."""

    def sample(self, session: Session) -> Sequence[Page]:
        from landbruget.denmark.sources.companies.accounts import figures

        lists = list(self._ask(session, "filings", EXAMPLES))
        for report in (self._report(session, filing) for filing in _in_xbrl(lists)[:-3:-1]):
            with suppress(ReadError):
                figures(report.body, notes(report))
                return [*lists, report]
        raise _lacking("readable annual report")

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl, held = Crawl(session, pages, on_progress), set(self.held)
        lists = self._ask_all(session, crawl, "filings", self._firms(session, crawl))
        current = [each for page in lists for each in documents.current_reports(hits(page))]
        filings = [each for each in current if "dokumentUrl" in each]
        new = {filing["urn"]: filing for filing in filings if filing["urn"] not in held}
        url = next((filing["dokumentUrl"] for filing in new.values()), self.url)

        def unanswered(urn: str) -> Page:
            return _of_filing(Page(b"", "", datetime.now(UTC), "gone"), new[urn])

        # Those that failed before are asked for each time, so they may be all that is left to ask for.
        lapses = tolerated_failures(len(filings)), unanswered
        crawl.each("reports", url, sorted(new), lambda urn: [self._report(session, new[urn])], lapses=lapses)
        how = f"each list of filings was whole, and all {len(new):,} new reports were asked for"
        return crawl.proof(how, notes=_share_not_in_xbrl(current))

    def _report(self, session: Session, filing: documents.Document) -> Page:
        url = filing["dokumentUrl"]
        host = urlsplit(url).hostname or ""
        domain = "virk.dk" if host.endswith(".virk.dk") else host
        if domain not in ("virk.dk", urlsplit(self.url).hostname):
            raise RefusedError(f"Expected the report on virk.dk, but the register points to {host!r}.")
        reply = None
        with suppress(DoubtfulError):
            reply = session.get(url, accept=GONE, max_bytes=LARGEST_REPORT, check=_check_report, within=domain)
        # One that was filed damaged must not hold up all the others. Its row says that it could not be read.
        reply = reply or session.get(url, max_bytes=LARGEST_REPORT, within=domain)
        return _of_filing(replace(reply, format="gone" if reply.status in GONE else "xbrl"), filing)


def _share_not_in_xbrl(filings: Sequence[documents.Document]) -> list[str]:
    """Return a note on the latest years' reports without an XML file. Newer ones may come only as inline XBRL."""
    years = Counter(str(each[PERIOD_END.wire[0]])[:4] for each in filings)
    without = Counter(str(each[PERIOD_END.wire[0]])[:4] for each in filings if "dokumentUrl" not in each)
    shares = [f"{without[year]:,} of {years[year]:,} for {year}" for year in sorted(without, reverse=True)[:5]]
    return [f"reports that are not in XBRL give no figures: {', '.join(shares)}"] * bool(shares)


def _of_filing(page: Page, filing: documents.Document) -> Page:
    return noted(page, **{name: str(filing[name]) for name in documents.OF_REPORT if name in filing})


def _in_xbrl(lists: Iterable[Page]) -> list[documents.Document]:
    return [each for page in lists for each in documents.current_reports(hits(page)) if "dokumentUrl" in each]


def _check_report(reply: Reply) -> None:
    from landbruget.readers import xbrl

    if reply.status in GONE:
        return
    if HTML.search(reply.body[:1000]) and b"xbrl" not in reply.body:
        raise FetchError(f"Expected XBRL, but saw {describe(reply.body)}. Run again later.")
    try:
        xbrl.parse(reply.body)
    except ReadError as error:
        raise DoubtfulError(str(error)) from None
