"""Fetches a layer page by page, many at once, and proves that the pages hold every row once."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import TypeVar

from landbruget.clients import seams
from landbruget.clients.layers import Layer, allowance
from landbruget.clients.ranges import MAX_SPLITS, Range, Ranges
from landbruget.clients.redaction import redact
from landbruget.clients.replies import BrokenError, CredentialError
from landbruget.clients.scans import Scan
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.schema.columns import CRS
from landbruget.schema.feeds import Page, Pages, ProgressCallback, Proof, Reply, Session

ROUNDS = 3
SAMPLE_ROWS = 20
MAX_ROWS = 50_000_000
# Two pages of one row can be alike by chance.
ALIKE_PAGES = 3

Seen = TypeVar("Seen")
Found = TypeVar("Found")


class ShiftedError(FetchError):
    """The pages do not add up to the layer."""


class OversizedError(FetchError):
    """A page holds more rows than were asked for, so pages that are fetched in parallel would overlap."""


@dataclass(frozen=True)
class PageIndex:
    """What is remembered of a page: eight bytes a row."""

    start: int
    keys: "array[int]"
    by_id: bool
    first_content: int | None
    last_content: int | None
    matched: int | None

    @classmethod
    def of(cls, start: int, scan: Scan, by_content: bool = False) -> "PageIndex":
        rows = len(scan.ids)
        by_id = not by_content and None not in scan.ids
        keys = array("q", map(hash, scan.ids) if by_id else map(scan.content, range(rows)))
        first, last = (scan.content(0), scan.content(rows - 1)) if rows else (None, None)
        return cls(start, keys, by_id, first, last, scan.matched)

    @property
    def stop(self) -> int:
        return self.start + len(self.keys)


def download(session: Session, open_layer: Callable[[], Layer], pages: Pages, on_progress: ProgressCallback) -> Proof:
    """Fetch every page of a layer and prove it complete. It starts again if the rows shift meanwhile."""
    for attempt in range(1, ROUNDS + 1):
        layer = open_layer()
        layer = replace(layer, may_drift=layer.may_drift and attempt == ROUNDS)
        try:
            try:
                return _Download(session, layer, pages, on_progress).run()
            except OversizedError:
                pages.abandon()
                return _Download(session, layer, pages, on_progress, serial=True).run()
        except ShiftedError as error:
            pages.abandon()
            problem = str(error)
    raise FetchError(
        f"{layer.name} at {redact(layer.url)} could not be proven complete in {ROUNDS} downloads: {problem}. "
        "Run again when the layer is not being edited, or sort the source on a unique attribute."
    )


def sample(session: Session, layer: Layer) -> list[Page]:
    """Fetch a layer's first few rows."""
    params = layer.params(0, min(layer.page_size, SAMPLE_ROWS))
    reply = session.get(layer.url, params, check=lambda reply: layer.scan(reply.body), explain=layer.explain)
    return [as_page(layer, reply)]


def as_page(layer: Layer, reply: Reply) -> Page:
    """Return a reply as the page that bronze keeps."""
    return Page(reply.body, reply.request, reply.fetched_at, layer.format, CRS, reply.blanked)


def _name(start: int) -> str:
    return f"{start:09d}"


def _passing(inspect: Callable[[Seen], Found], seen: Seen) -> Found:
    """Inspect a reply, and turn a refusal into an error that is retried.

    The server accepted this query when the layer was opened, so the refusal of one page may be temporary.
    """
    try:
        return inspect(seen)
    except CredentialError:
        raise
    except RefusedError as refusal:
        raise BrokenError(str(refusal)) from None


def _distinct(groups: Iterable[Iterable[int]]) -> int:
    import numpy as np  # Declarations import this module, and must import quickly.

    keys = array("q")
    for group in groups:
        keys.extend(group)
    ordered = np.sort(keys)
    return len(keys) - int(np.count_nonzero(ordered[1:] == ordered[:-1]))


class _Download:
    """One attempt to fetch a layer and prove it complete."""

    def __init__(
        self, session: Session, layer: Layer, pages: Pages, on_progress: ProgressCallback, *, serial: bool = False
    ) -> None:
        self.session, self.layer, self.pages, self.on_progress, self.serial = session, layer, pages, on_progress, serial
        self.workers = session.host(layer.url).concurrency

    def run(self) -> Proof:
        layer = self.layer
        query = sorted((name, value) for name, value in layer.params(0, 0).items() if value is not None)
        names = self.pages.begin(f"{redact(layer.url)} {query} total {None if layer.is_edited else layer.total}")
        try:
            resumed = [self._stored(int(name)) for name in names if name.isdecimal()]
        except (ReadError, BrokenError):
            raise ShiftedError("a page kept from an earlier download is damaged") from None
        parts = self._read_serially() if self.serial else self._read(resumed, layer.page_size, self._keep)
        if layer.is_edited and not self._is_unchanged(parts):
            return self._close_seams(parts, attempt=len(names))
        rows = parts[-1].stop if parts else 0
        kept = tuple(_name(part.start) for part in parts)
        try:
            counted, has_lasting_ids = self._confirm_extent(parts, resumed, rows)
            how = [self._confirm_identity(parts, rows, has_lasting_ids), counted, layer.order]
        except ShiftedError as error:
            if not layer.may_drift or self._drift(parts, rows) > allowance(rows):
                raise
            note = f"a few rows may be missing or repeated, since {error}"
            return Proof(kept, rows, f"read to the end, but not proven: {note}", notes=(note,))
        return Proof(kept, rows, "; ".join(filter(None, how)))

    def _drift(self, parts: list[PageIndex], rows: int) -> int:
        """Count the rows that came on two pages, and those that the server counts beyond the ones that came."""
        contents = [self._stored(part.start, by_content=True).keys for part in parts]
        stated = max(total or 0 for total in (self.layer.total, *(part.matched for part in parts)))
        return sum(len(set(keys)) for keys in contents) - _distinct(contents) + max(stated - rows, 0)

    def _stored(self, start: int, by_content: bool = False) -> PageIndex:
        return PageIndex.of(start, self.layer.scan(self.pages.get(_name(start)).body), by_content)

    def _get(self, asked: Range, by_content: bool = False, *, whole: bool = False) -> tuple[PageIndex, Reply]:
        """Fetch one page. Rows beyond those asked for are left out of the part, unless it is wanted `whole`."""
        layer = self.layer
        checked = []

        def check(reply: Reply) -> None:
            scan = _passing(layer.scan, reply.body)
            if not whole:
                scan = replace(scan, ids=scan.ids[: asked.size])
            if not scan.ids and asked.start < layer.fewest:
                raise ShiftedError(f"the page at row {asked.start:,} of {layer.total:,} was empty")
            checked.append(PageIndex.of(asked.start, scan, by_content))

        params = layer.params(asked.start, asked.size)
        reply = self.session.get(
            layer.url,
            params,
            check=check,
            explain=lambda reply: _passing(layer.explain, reply),
            divisible=asked.divisible,
        )
        return checked[-1], reply

    def _keep(self, asked: Range) -> PageIndex:
        part, reply = self._get(asked, whole=True)
        if len(part.keys) > asked.size and not self.serial:
            raise OversizedError(f"Asked for {asked.size} rows and got {len(part.keys)}.")
        if part.keys:
            self.pages.add(_name(part.start), as_page(self.layer, reply))
        return part

    def _read(self, held: Sequence[PageIndex], page_size: int, fetch: Callable[[Range], PageIndex]) -> list[PageIndex]:
        """Fetch every page from the first row to the last, in order."""
        total = self.layer.total
        ranges = Ranges(page_size, total, self.layer.exact, {part.start: len(part.keys) for part in held})
        parts, done = list(held), sum(len(part.keys) for part in held)
        alike: Counter[int] = Counter()
        running: dict[Future[PageIndex], Range] = {}
        with ThreadPoolExecutor(self.workers) as pool:
            while True:
                self.on_progress(done, total if total is not None and done <= total else None)
                while len(running) < self.workers and (asked := ranges.take()):
                    running[pool.submit(fetch, asked)] = asked
                if not running:
                    break
                future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                asked = running.pop(future)
                if isinstance(future.exception(), BrokenError) and asked.divisible:
                    ranges.broke(asked)
                    continue
                part = future.result()
                ranges.received(asked, len(part.keys))
                if part.keys:
                    parts.append(part)
                    done += len(part.keys)
                    self._refuse_endless(part, alike)
        parts.sort(key=lambda part: part.start)
        if [0, *(part.stop for part in parts)] != [*(part.start for part in parts), ranges.end]:
            raise ShiftedError(f"the layer ended at row {ranges.end:,}, yet rows came from beyond it")
        return parts

    def _read_serially(self) -> list[PageIndex]:
        """Fetch every page in order, each from where the last one ended, for a server that chooses the size itself."""
        layer, parts, alike = self.layer, list[PageIndex](), Counter[int]()
        done = 0
        while not (layer.exact and done >= (layer.total or 0)):
            part = self._keep(Range(done, done + layer.page_size, splits=MAX_SPLITS))
            if not part.keys:
                break
            self._refuse_endless(part, alike)
            parts.append(part)
            done = part.stop
            self.on_progress(done, layer.total if done <= (layer.total or 0) else None)
        return parts

    def _refuse_endless(self, part: PageIndex, alike: Counter[int]) -> None:
        mark = hash(part.keys.tobytes())
        alike[mark] += 1
        if alike[mark] >= ALIKE_PAGES or part.stop > MAX_ROWS:
            seen = "the same rows at every position" if part.stop <= MAX_ROWS else f"over {MAX_ROWS:,} rows"
            raise RefusedError(
                f"{self.layer.name} at {redact(self.layer.url)} gave {seen}, so the server seems to ignore "
                "the start index. Import the layer from a file instead."
            )

    def _is_unchanged(self, parts: list[PageIndex]) -> bool:
        """True if the layer has stopped changing.

        A row that goes and one that comes leave the total as it was, so the pages must also still meet.
        """

        def meet(part: PageIndex, following: PageIndex) -> bool:
            across, _ = self._get(Range(part.stop - 1, part.stop + 1, splits=MAX_SPLITS))
            return (across.first_content, across.last_content) == (part.last_content, following.first_content)

        if len({self.layer.total, self.layer.recount(), *(part.matched for part in parts)} - {None}) > 1:
            return False
        with ThreadPoolExecutor(self.workers) as pool:
            return all(pool.map(meet, parts, parts[1:]))

    def _close_seams(self, parts: list[PageIndex], attempt: int) -> Proof:
        """Fetch the rows that moved between pages. Rows are matched by content, since an edit may change an id."""

        def read(asked: Range) -> tuple[Sequence[int], Reply]:
            part, reply = self._get(asked, by_content=True, whole=True)
            return part.keys, reply

        if not all(self.layer.is_sorted(self.pages.get(_name(part.start)).body) for part in parts):
            raise ShiftedError("it was edited meanwhile, and the server does not sort it as asked")
        parts = [self._stored(part.start, by_content=True) for part in parts]
        rows = {_name(part.start): len(part.keys) for part in parts}
        if (distinct := _distinct(part.keys for part in parts)) < max(self.layer.fewest, 1):
            raise ShiftedError(f"{distinct:,} distinct rows came, but the server counted {self.layer.total}")
        cap = max(rows.values())
        for part, following in zip(parts, [*(each.keys for each in parts[1:]), ()], strict=True):
            if not (span := seams.span(set(part.keys), set(following), part.stop, cap, read)):
                raise ShiftedError(f"the rows at {part.stop:,} moved too far to be found again")
            if span.slipped:
                self.pages.add(name := f"{_name(part.stop)}-seam-{attempt}", as_page(self.layer, span.reply))
                rows[name] = span.rows
        how = f"edited meanwhile, so each page was read on into the next, and the last to the end; {self.layer.order}"
        return Proof(tuple(rows), sum(rows.values()), how)

    def _confirm_extent(self, parts: list[PageIndex], resumed: list[PageIndex], rows: int) -> tuple[str, bool]:
        """Shows that no row slipped between two pages. Also tells whether ids outlast a request.

        A row deleted behind the download moves a later one out of reach and repeats nothing. A steady total
        rules that out. Without one, and across an interruption, the last row of a page must still be there.
        """
        before = self.layer.total
        stated = {before, *(part.matched for part in parts)} - {None}
        is_steady = stated == {rows} and before == rows
        resumed_starts = {part.start for part in resumed}
        seams = [part for part in resumed if part.stop not in resumed_starts] if is_steady else parts
        # With no seam in doubt, one row is still read again, to see if it keeps its id.
        sampled = seams or parts[:-1][:1]
        with ThreadPoolExecutor(self.workers) as pool:
            recount = pool.submit(self.layer.recount)
            again = list(pool.map(lambda part: self._reread_last(part, rows), sampled))
        after = recount.result()
        if after != before:
            raise ShiftedError(f"the server's total went from {before} to {after} meanwhile")
        if (highest := max(total or 0 for total in [0, *stated])) > rows:
            raise ShiftedError(f"{rows:,} rows came, but the server counted {highest:,}")
        ends = [(1, part.last_content) for part in seams]
        if seams and [(len(row.keys), row.last_content) for row in again] != ends:
            raise ShiftedError("rows moved while the pages were fetched")
        has_lasting_ids = all(any(key in part.keys for part in parts) for row in again[:1] for key in row.keys)
        if is_steady:
            return "equal to the server's total before and after", has_lasting_ids
        return "no trusted total, so read to an empty page and each page's end read again", has_lasting_ids

    def _reread_last(self, part: PageIndex, rows: int) -> PageIndex:
        """Fetch a page's last row again. At the layer's end it asks for one row more, which must not be there."""
        beyond = part.stop == rows and not self.layer.exact
        return self._get(Range(part.stop - 1, part.stop + beyond, splits=MAX_SPLITS))[0]

    def _confirm_identity(self, parts: list[PageIndex], rows: int, has_lasting_ids: bool) -> str:
        """Shows that no row came twice, which would mean that another never came."""
        by_id = has_lasting_ids and all(part.by_id for part in parts)
        if by_id and (ids := _distinct(part.keys for part in parts)) == rows:
            return f"{rows:,} distinct ids"
        parts = [self._stored(part.start, by_content=True) if part.by_id else part for part in parts]
        distinct = _distinct(part.keys for part in parts)
        if by_id and distinct < rows:
            raise ShiftedError(f"{rows:,} rows held only {ids:,} distinct ids")
        found = f"{rows:,} rows without usable ids, {distinct:,} distinct by content"
        # One response cannot hold a row twice, so twins within a page are real.
        if not by_id and distinct == sum(len(set(part.keys)) for part in parts):
            return found
        # Twins on two pages look just like a shifted row, but a shift does not survive other page breaks.
        page_size = max(max(len(part.keys) for part in parts) - 1, 1)
        second = self._read([], page_size, lambda asked: self._get(asked, by_content=True)[0])
        if b"".join(part.keys for part in second) != b"".join(part.keys for part in parts):
            raise ShiftedError("rows repeated, and a second reading gave another order")
        return f"{found}, in the same order on a second reading with other page breaks"
