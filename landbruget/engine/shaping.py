"""A file's sheets as rows under the names of a table's columns, whichever layout they have."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.engine.file_rules import FILE
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.readers.cells import EMPTY, Block
from landbruget.readers.notation import Dates, Notation, Numbers
from landbruget.readers.tables import RAGGED, TOTAL, Found, NoTableError, columns, find_tables, ragged
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records
from landbruget.schema.layouts import NOT_A_ROW, Layout
from landbruget.schema.names import plain

FIGURES, DATES = ("DOUBLE", "BIGINT", "INTEGER"), ("DATE", "TIMESTAMP")
# A spreadsheet gives these thousands separators like any other number.
IDENTIFIERS = ("cvr", "chr")
NUMBERS = FIGURES + IDENTIFIERS
MAX_PIVOT_ROWS = 200_000
SUBTOTAL = r"(?i) (total|i ?alt|sum):?$|^(i ?alt|sum af|gennemsnit|middel)\b|^(total|sum) [\d(]"


class DetailOnlyError(ReadError):
    """The file has a layout of the source, but not one whose rows are loaded."""


def shaped(feed: Spreadsheets, path: Path) -> Iterator[Records]:
    rule, layouts = feed.given.rule, []
    notations: dict[Notation, tuple[str, ...]] = {Numbers(rule.decimal): NUMBERS, Dates(rule.dates): DATES}
    try:
        for found in find_tables(path, lambda row: bool(feed.layout(row)), rule.sheet):
            if (layout := feed.layout(found.headers)) and not layout.detail:
                layouts.append(layout)
                for rows in _stamped(feed, _sheet(feed, layout, found, notations)):
                    yield Records(rows, layer=found.sheet)
    except NoTableError as seen:
        needs = next(layout for layout in feed.layouts if not layout.detail).needs
        expected = ", ".join(feed.table.column(name).wire[0] for name in needs)
        raise ReadError(
            f"It has no layout that {feed.table.short_name} knows. Expected headers such as {expected}, but saw "
            f"{seen}. If it belongs here, map its headers in {FILE}."
        ) from None
    if not layouts:
        raise DetailOnlyError("a detail table, which is kept in bronze and out of the totals")


def _sheet(
    feed: Spreadsheets, layout: Layout, found: Found, notations: dict[Notation, tuple[str, ...]]
) -> Iterator[pa.Table]:
    mapped, years = feed.columns(layout, found.headers), layout.years(found.headers)
    names = _names(found.headers, [years.get(place, name) for place, name in enumerate(mapped)])
    types = {c.name: c.name if c.name in IDENTIFIERS else c.type for c in feed.table.columns}
    kinds = [types.get((layout.by_year if place in years else name) or "") for place, name in enumerate(mapped)]
    places = {each: [i for i, kind in enumerate(kinds) if kind in wanted] for each, wanted in notations.items()}
    labels = [place for place, name in enumerate(mapped) if name and kinds[place] not in FIGURES]

    def read(block: Block) -> pa.Table:
        values = {name: each for name, each in zip(names, columns(found, block, places), strict=True) if name}
        problem = pc.if_else(ragged(found, block), RAGGED, pc.if_else(_is_aside(block, labels), NOT_A_ROW, None))
        return pa.table({**values, "_problem": problem})

    tables = map(read, found.blocks)
    return _unpivoted(tables, layout, list(years.values())) if layout.by_year else tables


def _names(headers: Sequence[str], mapped: Sequence[str | None]) -> list[str | None]:
    """A header that stands for no column keeps its own name, so that it is reported."""
    names: list[str | None] = []
    for header, name in zip(headers, mapped, strict=True):
        if name and name in names:
            raise ReadError(
                f"Both {headers[names.index(name)]} and {header} could be {name}. Remove one, or map them in {FILE}."
            )
        taken = {plain(other) for other in (*mapped, *names) if other}
        names.append(name or (header.lstrip("_") if plain(header) not in {"", *taken} else None))
    return names


def _is_aside(block: Block, labels: Sequence[int]) -> np.ndarray:
    """A lone cell is a note. Figures are sums if they are about nothing, or if their last label says that they are.

    A label such as `Agro Total` says so only where it stands alone, since it could be a firm's name.
    """
    count, last = np.zeros(len(block), int), np.full(len(block), EMPTY)
    for cells in map(block.places, labels):
        count += cells != EMPTY
        last = np.where(cells != EMPTY, cells, last)
    texts = block.at(last).fill_null("").dictionary_encode()
    total, subtotal = (
        pc.match_substring_regex(texts.dictionary, pattern).take(texts.indices).to_numpy(zero_copy_only=False)
        for pattern in (TOTAL, SUBTOTAL)
    )
    return (count == 0) | total | (subtotal & (count == 1)) | ((block.cells != EMPTY).sum(axis=1) < 2)


def _unpivoted(tables: Iterable[pa.Table], layout: Layout, years: Sequence[str]) -> Iterator[pa.Table]:
    """A row for each cell that has a value."""
    wide = []
    for table in tables:
        wide += table.to_pylist()
        if len(wide) > MAX_PIVOT_ROWS:
            raise ReadError(f"A table with a column for each year may have {MAX_PIVOT_ROWS:,} rows. Split it.")
    long = [
        {**{name: cell for name, cell in row.items() if name not in years}, "year": year, layout.by_year: row[year]}
        for row in layout.filled_in(wide)
        for year in years
        if row[year] not in (None, "-")
    ]
    if long:
        yield pa.Table.from_pylist(long, pa.schema(dict.fromkeys(long[0], pa.string())))


def _stamped(feed: Spreadsheets, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Adds the file to every row, and the year to those that need one and state none."""
    given, column, year = feed.given, feed.year_column, None
    for rows in tables:
        constants = {"file_id": given.file_id, "file_name": given.name}
        if column and column.name in rows.column_names:
            _check_year(rows.filter(rows["_problem"].is_null())[column.name], given.rule.year or given.year)
        elif column and column.required:
            year = year or feed.year(_journal_year(rows, feed.journal))
            constants[column.name] = str(year)
        kept = {name: rows[name] for name in rows.column_names}
        yield pa.table({**kept, **{name: pa.repeat(value, len(rows)) for name, value in constants.items()}})


def _check_year(stated: pa.ChunkedArray, given: int | None) -> None:
    if given and (others := set(stated.drop_null().unique().to_pylist()) - {str(given), f"{given}.0"}):
        raise ReadError(f"Expected the year {given} only, but its rows say {min(others)[:4]}. Leave out the year.")


def _journal_year(rows: pa.Table, journal: str | None) -> int | None:
    if journal not in rows.column_names:
        return None
    numbers = rows[journal].filter(pc.match_substring_regex(rows[journal], r"^\d\d-\d{7}$"))
    commonest = pc.mode(pc.utf8_slice_codeunits(numbers, 0, 2).cast(pa.int32())).to_pylist()
    return 2000 + commonest[0]["mode"] if commonest else None
