"""Reads a bronze run as batches of wire text with valid geometry in EPSG:25832, a few pages ahead."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice
from operator import call
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.engine.silver import prefetch
from landbruget.geometry.prepare import prepare, with_envelopes
from landbruget.lake.bronze import Run
from landbruget.readers.file_layers import FileLayer
from landbruget.readers.row_feed import RowFeed
from landbruget.runtime.errors import ReadError, naming
from landbruget.runtime.threads import ahead
from landbruget.schema.feeds import Page, Records
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table

T = TypeVar("T")

THREADS = 2
PREPARED_ROWS = 4000
GATHERED_BYTES = 32 << 20
BYTES_PER_BATCH = 8 << 10
"""About what Arrow's own objects take, which counts when the responses are tiny."""
BLANKS = " \t\r\n\u00a0"


@dataclass(frozen=True)
class Batch:
    """Rows of one layer as they were read from bronze, before they are typed."""

    rows: pa.Table
    attributes: list[str]
    origin: str
    """The file or request, for messages."""
    layer: str | None
    place: FileLayer | None = None
    """Where the rows of an import lie."""


@dataclass(frozen=True)
class Piece:
    """Records, and their place in bronze."""

    records: Records
    origin: str = ""
    page: str = ""
    first: int = 1
    responses: Sequence[tuple[str, int]] = ()
    """In place of `page`, for the rows of several whole responses: each one's page and number of rows."""

    @property
    def spans(self) -> list[tuple[str, int, int]]:
        """Each page, with the position of the first of its rows here and their number."""
        whole = [(page, 1, rows) for page, rows in self.responses]
        return whole or [(self.page, self.first, self.records.rows.num_rows)]


Job = Callable[[], Iterable[Batch]]
Listener = Callable[[str, Records], None]
"""Is shown each batch as it is read, even one without rows, with the file or request that it comes from."""


def batches(source: Source, table: Table, run: Run, scratch: Path, listener: Listener) -> Iterator[Batch]:
    """Read a table's rows from a bronze run, in batches."""

    def read(name: str) -> Iterable[Batch]:
        if (ready := prefetch.take(run, name, table)) is not None:
            return ready
        if skipping and not any(skipping.may_fill(table.name, format) for format in run.formats(name)):
            return ()
        if table.read.of_requests:
            pages = [Page(b"", request, fetched, form) for request, fetched, _, form in run.describe(name)]
        else:
            pages = run.pack(name)
        rest = page_batches(source, table, run, name, pages, listener)
        # One response may hold millions of rows, so only its start is read ahead.
        return chain(list(islice(rest, 2 * len(pages))), rest)

    manifest = run.manifest
    # The first table reads every pack, so that every hash is checked.
    is_first = table in source.filled_by(manifest.tables)[:1]
    skipping = source.feed if isinstance(source.feed, RowFeed) and not is_first else None
    pages = (partial(read, name) for name in manifest.pages)
    jobs = _file_jobs(source, table, run, scratch, listener) if manifest.whole_files else pages
    with ThreadPoolExecutor(THREADS) as pool:
        found = (batch for _, done in ahead(pool, call, jobs, THREADS) for batch in done if batch.rows.num_rows)
        for _, alike in groupby(found, lambda batch: batch.place):
            yield from _gathered(alike)


def page_batches(
    source: Source, table: Table, run: Run, name: str, pages: Sequence[Page], listener: Listener | None = None
) -> Iterator[Batch]:
    """Read a pack of pages into batches.

    Small responses are prepared together, since that takes as long for one row as for a thousand.
    """
    labels = [f"{name}#{number + 1}" if len(pages) > 1 else name for number in range(len(pages))]

    def pieces() -> Iterator[Piece]:
        for label, page in zip(labels, pages, strict=True):
            first = 1
            with naming(page.request):
                for records in source.feed.read(table.name, page):
                    if listener:
                        listener(page.request.removeprefix("file:"), records)
                    yield Piece(records, page.request, label, first)
                    first += records.rows.num_rows

    found = _picked(source.feed, table, labels, pages) if isinstance(source.feed, RowFeed) else pieces()
    filled = (piece for piece in found if piece.records.rows.num_rows)
    for _, alike in groupby(filled, lambda piece: (piece.records.crs, piece.records.layer)):
        for group in _groups(alike, lambda piece: piece.records.rows.num_rows, PREPARED_ROWS):
            with naming(group[0].origin):
                yield as_batch(table, run.id, group)


def _picked(feed: RowFeed, table: Table, labels: Sequence[str], pages: Sequence[Page]) -> Iterator[Piece]:
    records, counts = feed.read_pack(table.name, pages)
    origin = next((page.request for page, count in zip(pages, counts, strict=True) if count), "")
    yield Piece(records, origin, responses=list(zip(labels, counts, strict=True)))


def _groups(items: Iterable[T], size: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    group, total = [], 0
    for item in items:
        group.append(item)
        if (total := total + size(item)) >= enough:
            yield group
            group, total = [], 0
    if group:
        yield group


def _gathered(small: Iterable[Batch]) -> Iterator[Batch]:
    """Join small batches into larger ones.

    Each batch costs a query, which takes as long to plan as to run on 5,000 rows.
    """
    for group in _groups(small, lambda batch: batch.rows.get_total_buffer_size() + BYTES_PER_BATCH, GATHERED_BYTES):
        rows = pa.concat_tables([batch.rows for batch in group], promote_options="default")
        # DuckDB is slow on many small chunks, but shares a few large ones among its threads.
        rows = rows.combine_chunks() if rows.num_rows < len(group) * PREPARED_ROWS // 2 else rows
        yield replace(group[0], rows=rows, attributes=_attributes(rows))


def _file_jobs(source: Source, table: Table, run: Run, scratch: Path, listener: Listener) -> Iterator[Job]:
    def read(records: Records, place: FileLayer, page: str, first: int) -> list[Batch]:
        with naming(place.file):
            return [replace(as_batch(table, run.id, [Piece(records, place.file, page, first)]), place=place)]

    places: dict[tuple[int, str, str | None], FileLayer] = {}
    for number, group in enumerate(run.manifest.whole_files):
        folder = scratch / run.path.name / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        for name, pages in group.items():
            with (folder / name).open("wb") as file:
                file.writelines(run.get(page).body for page in pages)
        (name, pages), first = next(iter(group.items())), 1
        lay_in = run.manifest.folders[number] if run.manifest.folders else ""
        with naming(name):
            for records in source.feed.read_file(table.name, folder / name):
                listener(name, records)
                new = FileLayer(len(places), name, records.member, records.layer, records.paging, lay_in)
                place = places.setdefault((number, records.member, records.layer), new)
                if run.manifest.complete:
                    place.remember(records.rows)
                yield partial(read, records, place, pages[0], first)
                first += records.rows.num_rows
        shutil.rmtree(folder)


def _attributes(rows: pa.Table) -> list[str]:
    return [name for name in rows.column_names if not name.startswith("_")]


def as_batch(table: Table, run: str, pieces: Sequence[Piece]) -> Batch:
    """Join pieces into one batch, and prepare its geometry. They must share their coordinate system and layer."""
    origin, records = pieces[0].origin, pieces[0].records
    rows, (pages, firsts, counts) = records.rows, zip(*(span for piece in pieces for span in piece.spans), strict=True)
    if len(pieces) > 1:
        rows = pa.concat_tables([piece.records.rows for piece in pieces], promote_options="permissive").combine_chunks()
    attributes, count = _attributes(rows), rows.num_rows
    problem = rows["_problem"] if "_problem" in rows.column_names else pa.nulls(count, pa.string())
    geometry, repaired = pa.nulls(count, pa.large_binary()), pa.nulls(count, pa.bool_())
    if (column := table.geometry) and column.shape and not column.sql and count:
        if records.crs is None:
            raise ReadError(
                "Expected a declared coordinate system, but there is none. Save the layer with one "
                "(for a shapefile, keep its .prj)."
            )
        ready = prepare(rows["_geometry"], records.crs, column.shape)
        geometry, repaired = with_envelopes(ready["geometry"], rows["_geometry"], records.crs), ready["repaired"]
        matters = column.required or pc.is_valid(rows["_geometry"])
        problem = pc.coalesce(problem.cast(pa.string()), pc.if_else(matters, ready["problem"], None))
    own = {
        "_problem": problem,
        "_repaired": repaired,
        "_geometry": geometry,
        "_bronze_run": pa.repeat(run, count),
        "_bronze_page": pa.array(pages).take(np.arange(len(pages)).repeat(counts)),
        "_bronze_row": np.arange(count) + (firsts - np.cumsum(counts) + counts).repeat(counts),
    }
    values = {name: rows[name] if records.typed else _trimmed(rows[name]) for name in attributes}
    return Batch(pa.table({**values, **own}), attributes, origin, records.layer)


def _trimmed(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Strip blanks from texts, and make empty ones null. DuckDB's trim takes ten times as long."""
    texts = pc.utf8_trim(texts.cast(pa.string()), BLANKS)
    return pc.if_else(pc.equal(texts, ""), None, texts)
