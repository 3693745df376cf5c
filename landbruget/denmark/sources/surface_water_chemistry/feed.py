"""Kemidata has no paging and refuses a large download, so the request is cut into pieces that are small enough."""

import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from landbruget.clients.crawl import Crawl
from landbruget.clients.replies import BrokenError, describe, excerpt, json_object, json_with, noted, notes
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.schema.feeds import (
    NOT_ASKED_FOR,
    Download,
    Feed,
    FetchContext,
    FetchPart,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Records,
    Session,
)
from landbruget.schema.names import plain
from landbruget.schema.tables import DENMARK

MEDIA = ("Vandløb", "Sø")
SEARCHED_AT_ONCE = 200
"""Substances. More than this makes the server time out."""
SAMPLE_ROWS = 2000
LEAST_SHARE = 0.5
"""Nothing promises that a search counts just what its download holds. Below this share of it, rows are missing."""
FEW_BEFORE = date(1970, 1, 1)


class TooManyError(RefusedError):
    """The download would pass the server's limit."""


@dataclass(frozen=True)
class Piece:
    substances: range
    """Positions in the server's list."""
    first: date | None = None
    last: date | None = None
    """Both days are included. An end stays open, so that no date falls outside every piece."""

    def __str__(self) -> str:
        return f"substances {self.substances.start + 1}-{self.substances.stop} in {self.first or ''}..{self.last or ''}"

    def halves(self) -> tuple["Piece", "Piece"]:
        if half := len(self.substances) // 2:
            return replace(self, substances=self.substances[:half]), replace(self, substances=self.substances[half:])
        first, last = self.first or FEW_BEFORE, self.last or date(datetime.now(UTC).year, 12, 31)
        if first >= last:
            raise RefusedError(f"Even {self} is too much for one download. Raise `page_size` if it is below 200,000.")
        middle = first + (last - first) // 2
        return replace(self, last=middle), replace(self, first=middle + timedelta(1))


def _table(
    data: bytes | Path, name: str, numbers: Collection[str] = (), dates: Collection[str] = ()
) -> Iterator[Records]:
    from landbruget.readers.tables import read_table

    return read_table(data, name, ("StedID", "Medie"), numbers, dates, adds_up=isinstance(data, Path))


def _only_asked_media(records: Records) -> Records:
    """Mark the rows of other media, such as the sea. Another client finds it necessary to filter them out."""
    import pyarrow as pa
    import pyarrow.compute as pc

    rows = records.rows
    medium = pc.utf8_trim_whitespace(rows[next(name for name in rows.column_names if plain(name) == "medie")])
    is_other = pc.and_(pc.not_equal(medium, ""), pc.invert(pc.is_in(medium, pa.array(MEDIA)))).fill_null(False)
    problems = rows["_problem"] if "_problem" in rows.column_names else pa.nulls(len(rows), pa.string())
    rows = rows.select([name for name in rows.column_names if name != "_problem"])
    return replace(records, rows=rows.append_column("_problem", pc.if_else(is_other, NOT_ASKED_FOR, problems)))


def _total(search: Page) -> int:
    """What counts nothing is never downloaded, so a search that gave up must not pass for one."""
    answer = json_object(search, "results")
    if errors := answer.get("errors"):
        raise FetchError(f"Expected a count, but the search reported: {excerpt(str(errors))}. Run again later.")
    try:
        total = sum(result["resultCount"] for result in answer["results"])
    except (KeyError, TypeError):
        raise RefusedError("Expected a resultCount in each result of a search. Correct the source.") from None
    if not total and answer.get("exceedMaxStation"):
        raise RefusedError("A search found too many stations, yet counted no results. Import a download instead.")
    return total


def _explain(reply: Page) -> None:
    if b"200000 records" in reply.body:
        raise TooManyError("The server refuses so many records at once.")


class _Portal:
    """One run's requests, which share a session id and the server's list of substances."""

    def __init__(self, session: Session, url: str, metadata: Page) -> None:
        self._session, self._url, self._id = session, url.rstrip("/"), str(uuid.uuid4())
        listed = json_with("substanceParameters", metadata)
        self._substances = list({orjson.dumps(substance): substance for substance in listed}.values())

    def groups(self) -> list[Piece]:
        every = range(len(self._substances))
        return [Piece(every[start : start + SEARCHED_AT_ONCE]) for start in every[::SEARCHED_AT_ONCE]]

    def search(self, piece: Piece) -> list[Page]:
        return [self._session.post(f"{self._url}/search", json=self._body(piece), check=_total)]

    def count(self, piece: Piece) -> int:
        return _total(self.search(piece)[0])

    def download(self, piece: Piece, expected: int) -> list[Page]:
        received = self._responses(piece)
        rows = sum(count for _, count in received)
        # Results may have been withdrawn since a search that an earlier run made.
        if rows < expected * LEAST_SHARE and rows < (now := self.count(piece)) * LEAST_SHARE:
            raise FetchError(f"The search counts {now:,} results, but the download has {rows:,}. Run again later.")
        return [noted(page, rows=str(count)) for page, count in received]

    def _responses(self, piece: Piece) -> list[tuple[Page, int]]:
        counts = []

        def check(reply: Page) -> None:
            try:
                counts.append(sum(records.rows.num_rows for records in _table(reply.body, "The download")))
            except ReadError as error:
                seen = f"Got {describe(reply.body)}. " if reply.body[:1] in b"<{" else ""
                raise BrokenError(f"{seen}{error}") from None

        body = {**self._body(piece), "isDownloadAll": True}
        try:
            reply = self._session.post(f"{self._url}/download", json=body, check=check, explain=_explain)
        except TooManyError:
            return [each for half in piece.halves() if self.count(half) for each in self._responses(half)]
        return [(replace(noted(reply, piece=str(piece)), format="csv", crs="EPSG:25832"), counts[-1])]

    def _body(self, piece: Piece) -> dict[str, Any]:
        west, south, east, north = DENMARK
        ring = [[west, south], [west, north], [east, north], [east, south], [west, south]]
        feature = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": None}
        area = orjson.dumps({"type": "FeatureCollection", "features": [feature]}).decode()
        first, last = (day and day.isoformat() for day in (piece.first, piece.last))
        return {
            "language": "da",
            "searchBy": "Chemistry",
            "searchParameters": [self._substances[position] for position in piece.substances],
            "period": {"showLastResult": False, "fromDate": first, "toDate": last},
            "area": {"type": "Rectangle", "geoJsonString": area},
            "mediaTypes": MEDIA,
            **dict.fromkeys(("dataResponsibles", "ownersCvr", "operatorsCvr", "measuredParameters", "searchValues")),
            "sessionId": self._id,
        }


@dataclass(frozen=True)
class Kemidata(Feed, Download):
    """The feed, and its one download."""

    url: str
    page_size: int = 100_000

    suffixes = (".csv", ".xlsx", ".zip")

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart("", self)]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        return map(_only_asked_media, _table(page.body, page.request)) if page.format == "csv" else ()

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        """A file that has been through a spreadsheet may have separators between thousands."""
        numbers = ("Resultat", "Detektionsgrænse LD", "Kvantifikationsgrænse LQ", "Dybde (m)")
        return _table(path, path.name, (*numbers, "x-koordinat", "y-koordinat"), ("Dato",))

    def sample(self, session: Session) -> Sequence[Page]:
        portal = _Portal(session, self.url, self._metadata(session))
        pieces = portal.groups()
        while pieces:
            rows = portal.count(piece := pieces.pop())
            if rows > SAMPLE_ROWS:
                pieces += piece.halves()
            elif rows:
                return portal.download(piece, rows)
        raise RefusedError("The server finds no results for any substance. Check the address and the request.")

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl = Crawl(session, pages, on_progress)
        (metadata,) = crawl.each("metadata", self.url, ["substances"], lambda _: [self._metadata(session)])
        portal = _Portal(session, self.url, metadata)
        planned, counted = self._plan(crawl, portal, pages)
        files = crawl.each("download", self.url, list(planned), lambda one: portal.download(one, planned[one]), pack=1)
        rows = sum(int(notes(page).get("rows", 0)) for page in files)
        differences = [f"the searches count {counted:,} results, but the downloads hold {rows:,}"] * (rows != counted)
        return crawl.proof("each download is a whole file, and not far below its search's count", notes=differences)

    def _metadata(self, session: Session) -> Page:
        url = f"{self.url.rstrip('/')}/metadata"
        return session.get(url, {"language": "da"}, check=partial(json_with, "substanceParameters"))

    def _plan(self, crawl: Crawl, portal: _Portal, pages: Pages) -> tuple[dict[Piece, int], int]:
        """Return the pieces to download, with their counts, and the count of the whole."""
        planned: dict[Piece, int] = {}
        pieces, whole, depth, total = portal.groups(), 0, 0, 0
        while pieces:
            searches = crawl.each(f"search{depth}", self.url, pieces, portal.search, pack=1)
            counts = dict(zip(pieces, map(_total, searches), strict=True))
            total = total or sum(counts.values())
            if sum(counts.values()) < whole * LEAST_SHARE:
                pages.abandon()
                raise FetchError(
                    f"Searches that counted {whole:,} results count {sum(counts.values()):,} when halved. "
                    "Run again; if it repeats, the server does not read the periods as they are meant."
                )
            planned |= {piece: rows for piece, rows in counts.items() if 0 < rows <= self.page_size}
            large = [piece for piece, rows in counts.items() if rows > self.page_size]
            pieces, whole = [half for piece in large for half in piece.halves()], sum(counts[p] for p in large)
            depth += 1
        return planned, total
