"""Reads a bronze run as batches of wire text with valid geometry in EPSG:25832, a few pages ahead."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.geometry.prepare import prepare
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Page, Records
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table

THREADS = 2


@dataclass(frozen=True)
class Batch:
    rows: pa.Table
    attributes: list[str]
    origin: str
    """The file or request, for messages."""
    layer: str | None


Job = Callable[[], Iterable[Batch]]


@contextmanager
def naming(origin: str) -> Iterator[None]:
    """Puts the file or request in front of a reading error."""
    try:
        yield
    except ReadError as error:
        raise type(error)(str(error) if origin in str(error) else f"{origin}: {error}") from None


def batches(source: Source, table: Table, run: Run, scratch: Path) -> Iterator[Batch]:
    jobs = _file_jobs(source, table, run, scratch) if run.manifest.files else _page_jobs(source, table, run)
    with ThreadPoolExecutor(THREADS) as pool:
        ahead: deque[Future[Iterable[Batch]]] = deque()
        for job in jobs:
            ahead.append(pool.submit(job))
            if len(ahead) > THREADS:
                yield from ahead.popleft().result()
        while ahead:
            yield from ahead.popleft().result()


def _page_jobs(source: Source, table: Table, run: Run) -> Iterator[Job]:
    def each(page: Page, label: str) -> Iterator[Batch]:
        first = 1
        with naming(page.request):
            for records in source.feed.read(table.name, page):
                yield _batch(table, records, page.request, run.id, label, first)
                first += records.rows.num_rows

    def read(name: str) -> Iterable[Batch]:
        pages = run.pack(name)
        if len(pages) == 1:
            # One response may hold millions of rows, so only its start is read ahead.
            rest = each(pages[0], name)
            return chain(list(islice(rest, 2)), rest)
        done = [batch for number, page in enumerate(pages, 1) for batch in each(page, f"{name}#{number}")]
        if not done:
            return done
        # Each batch costs a query, which is too much for a small response.
        rows = pa.concat_tables([batch.rows for batch in done], promote_options="default")
        return [Batch(rows, _attributes(rows), done[0].origin, done[0].layer)]

    return (partial(read, name) for name in run.manifest.pages)


def _file_jobs(source: Source, table: Table, run: Run, scratch: Path) -> Iterator[Job]:
    def read(records: Records, name: str, page: str, first: int) -> list[Batch]:
        with naming(name):
            return [_batch(table, records, name, run.id, page, first)]

    for number, group in enumerate(run.manifest.files):
        folder = scratch / run.path.name / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        for name, pages in group.items():
            with (folder / name).open("wb") as file:
                file.writelines(run.get(page).body for page in pages)
        (name, pages), first = next(iter(group.items())), 1
        with naming(name):
            for records in source.feed.read_file(table.name, folder / name):
                yield partial(read, records, name, pages[0], first)
                first += records.rows.num_rows
        shutil.rmtree(folder)


def _attributes(rows: pa.Table) -> list[str]:
    return [name for name in rows.column_names if not name.startswith("_")]


def _batch(table: Table, records: Records, origin: str, run: str, page: str, first: int) -> Batch:
    rows, count = records.rows, records.rows.num_rows
    attributes = _attributes(rows)
    problem = rows["_problem"] if "_problem" in rows.column_names else pa.nulls(count, pa.string())
    geometry, repaired = pa.nulls(count, pa.large_binary()), pa.nulls(count, pa.bool_())
    if (column := table.geometry) and column.shape and not column.sql and count:
        if records.crs is None:
            raise ReadError(
                "Expected a declared coordinate system, but there is none. Save the layer with one "
                "(for a shapefile, keep its .prj)."
            )
        ready = prepare(rows["_geometry"], records.crs, column.shape)
        geometry, repaired = ready["geometry"], ready["repaired"]
        counts = column.required or pc.is_valid(rows["_geometry"])
        problem = pc.coalesce(problem.cast(pa.string()), pc.if_else(counts, ready["problem"], None))
    own = {
        "_problem": problem,
        "_repaired": repaired,
        "_geometry": geometry,
        "_bronze_run": pa.repeat(run, count),
        "_bronze_page": pa.repeat(page, count),
        "_bronze_row": np.arange(first, first + count),
    }
    return Batch(pa.table({**{name: rows[name] for name in attributes}, **own}), attributes, origin, records.layer)
