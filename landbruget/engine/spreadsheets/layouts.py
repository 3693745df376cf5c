"""Reads a file's sheets as rows under the names of a table's columns, whichever layout they have."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.engine.silver.load import MAX_MISPLACED
from landbruget.engine.spreadsheets.declaration import SheetDeclaration
from landbruget.engine.spreadsheets.file_rules import FILE
from landbruget.readers.cells import EMPTY, Block
from landbruget.readers.notation import Dates, Numbers
from landbruget.readers.repeats import Repeats
from landbruget.readers.tables import (
    MULTIPLE,
    OTHER_UNIT,
    RAGGED,
    TOTAL,
    Found,
    NoTableError,
    columns,
    find_tables,
    ragged,
    trailer,
)
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records
from landbruget.schema.layouts import DATES, FIGURES, NOT_A_ROW, Layout
from landbruget.schema.names import plain, without_cpr

LINE = "_line"
# A spreadsheet gives these thousands separators like any other number.
IDENTIFIERS = ("cvr", "chr")
NUMBERS = FIGURES + IDENTIFIERS
MAX_PIVOT_ROWS = 200_000
SUBTOTAL = r"(?i) (total|i ?alt|sum):?$|^(i ?alt|sum af|gennemsnit|middel)\b|^(total|sum) [\d(]"
IN_MULTIPLES = re.compile(rf"(?i)(^|\bi (hele )?|[(\[]){MULTIPLE}[)\].]*$")


class DetailOnlyError(ReadError):
    """The file has a layout of the source, but not one whose rows are loaded."""


def read_sheets(feed: SheetDeclaration, path: Path) -> Iterator[Records]:
    """Yield the rows of every sheet that has one of the feed's layouts."""
    is_main, unread = False, list[str]()
    try:
        sheet = feed.given.rule.sheet
        for found in find_tables(path, lambda row: bool(feed.layout(row)), sheet, unread=unread, has_settings=True):
            if (layout := feed.layout(found.headers)) and not layout.detail:
                is_main = True
                for rows in _with_file_and_year(feed, found, _sheet(feed, layout, found, unread)):
                    yield Records(rows, layer=found.sheet.name)
            else:
                unread.append(f"{found.sheet.name} (a detail table)")
    except NoTableError as seen:
        needs = next(layout for layout in feed.layouts if not layout.detail).needs
        expected = ", ".join(feed.table.column(name).wire[0] for name in needs)
        raise ReadError(
            f"It has no layout that {feed.table.short_name} knows. Expected headers such as {expected}, but saw "
            f"{seen}. If it belongs here, map its headers in {FILE}."
        ) from None
    if not is_main:
        others = f"; not read: {', '.join(unread)}" * (len(unread) > 1)
        raise DetailOnlyError(without_cpr(f"a detail table, which is kept in bronze and out of the totals{others}"))
    yield from trailer(unread)


def _sheet(feed: SheetDeclaration, layout: Layout, found: Found, unread: list[str]) -> Iterator[pa.Table]:
    rule, repeats = feed.given.rule, Repeats()
    mapped, years = feed.columns(layout, found.headers), layout.years(found.headers)
    names = _names(found.headers, [years.get(place, name) for place, name in enumerate(mapped)])
    types = {c.name: c.name if c.name in IDENTIFIERS else c.type for c in feed.table.columns}
    kinds = [types.get((layout.by_year if place in years else name) or "") for place, name in enumerate(mapped)]
    notations = {Numbers(rule.decimal): NUMBERS, Dates(rule.dates, found.sheet.day_zero): DATES}
    places = {each: [i for i, kind in enumerate(kinds) if kind in wanted] for each, wanted in notations.items()}
    _check_units(found, [place for place, kind in enumerate(kinds) if kind in FIGURES])
    labels = [place for place, name in enumerate(mapped) if name and kinds[place] not in FIGURES]

    def read(block: Block, cells: Sequence[pa.Array]) -> pa.Table:
        values = {name: each for name, each in zip(names, cells, strict=True) if name}
        problem = pc.if_else(
            ragged(found, block), RAGGED, pc.if_else(_is_note_or_total(block, labels), NOT_A_ROW, None)
        )
        return pa.table({**values, "_problem": problem, LINE: block.lines})

    tables: Iterable[pa.Table] = starmap(read, columns(found, places))
    for table in _filled_in(tables, layout) if layout.by_year else tables:
        rows = table.filter(table["_problem"].is_null())
        repeats.add(rows.drop_columns(LINE), rows[LINE].to_numpy())
        wide = table.drop_columns(LINE)
        yield from _unpivoted(wide, layout.by_year, list(years.values())) if layout.by_year else [wide]
    if not rule.keep_both and (pasted := repeats.pasted(found.sheet.unit, header_repeated=found.header_repeated)):
        raise ReadError(f"{pasted}{found.where}. Remove the copy, or set keep_both = true for it in {FILE}.")
    if not rule.accept_loss and (shortfalls := found.sheet.shortfalls):
        raise ReadError(
            f"{shortfalls[0]}{found.where}. Get the whole table. If the rest is in other files, repeat with "
            f"--accept-loss, or set accept_loss = true for it in {FILE}."
        )
    unread += found.unread([place for place, name in enumerate(names) if name])


def _check_units(found: Found, figures: Sequence[int]) -> None:
    """Refuses a sheet that states another unit than its columns are declared in, such as thousands of kroner."""
    stated = [IN_MULTIPLES.search(cell) for row in found.above for cell in row]
    stated += [re.search(OTHER_UNIT, cell.lower()) for place, cell in enumerate(found.units) if place in figures]
    if unit := next(filter(None, stated), None):
        raise ReadError(
            f"Expected figures in kroner, kg and hectares, but a heading{found.where} says {unit[0].strip('([]).')}. "
            "Convert the figures, and remove that heading."
        )


def _names(headers: Sequence[str], mapped: Sequence[str | None]) -> list[str | None]:
    """Return the name of each column. A header that stands for no column keeps its own name, so that it is reported."""
    names: list[str | None] = []
    for header, name in zip(headers, mapped, strict=True):
        if name and name in names:
            raise ReadError(
                f"Both {headers[names.index(name)]} and {header} could be {name}. Remove one, or map them in {FILE}."
            )
        taken = {plain(other) for other in (*mapped, *names) if other}
        names.append(name or (header.lstrip("_") if plain(header) not in {"", *taken} else None))
    return names


def _is_note_or_total(block: Block, labels: Sequence[int]) -> np.ndarray:
    """Mark the rows that are notes or sums.

    A lone cell is a note. Figures are sums if they are about nothing, or if their last label says that they are.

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


def _filled_in(tables: Iterable[pa.Table], layout: Layout) -> Iterator[pa.Table]:
    """Return a table with a column for each year in one piece, with the values that rows take from headings above."""
    wide = []
    for table in tables:
        wide += table.to_pylist()
        if len(wide) > MAX_PIVOT_ROWS:
            raise ReadError(f"A table with a column for each year may have {MAX_PIVOT_ROWS:,} rows. Split it.")
    if rows := list(layout.filled_in(wide)):
        yield pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(rows[0], pa.string()) | {LINE: pa.int64()}))


def _unpivoted(wide: pa.Table, column: str, years: Sequence[str]) -> Iterator[pa.Table]:
    """Yield a row for each cell that has a value."""
    long = [
        {**{name: cell for name, cell in row.items() if name not in years}, "year": year, column: row[year]}
        for row in wide.to_pylist()
        for year in years
        if row[year] not in (None, "-")
    ]
    if long:
        yield pa.Table.from_pylist(long, pa.schema(dict.fromkeys(long[0], pa.string())))


def _with_file_and_year(feed: SheetDeclaration, found: Found, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Adds the file to every row, and the year to those that need one and state none."""
    given, column, year, journals = feed.given, feed.year_column, None, Counter[int]()
    for rows in tables:
        constants = {"file_id": given.file_id, "file_name": given.name}
        if column and column.name in rows.column_names:
            _check_year(rows.filter(rows["_problem"].is_null())[column.name], given.rule.year or given.year)
        elif column and column.required:
            journals += _journal_years(rows, feed.journal)
            titles = [" ".join(row) for row in found.above]
            year = year or feed.year(found.sheet.name, titles, max(journals, key=journals.__getitem__, default=None))
            feed.check_headings(year, _headings(rows))
            constants[column.name] = str(year)
        kept = {name: rows[name] for name in rows.column_names}
        yield pa.table({**kept, **{name: pa.repeat(value, len(rows)) for name, value in constants.items()}})
    if year and not given.rule.year and journals.total() - journals[year] > MAX_MISPLACED * journals.total():
        raise ReadError(
            f"Expected one year, but its journal numbers say {' and '.join(map(str, sorted({year, *journals})))}. "
            f"Give each year a sheet of its own, or set its year in {FILE}."
        )


def _headings(rows: pa.Table) -> list[str]:
    """Return the notes that have a row below them."""
    is_note = pc.equal(rows["_problem"], NOT_A_ROW).fill_null(False).to_numpy()
    notes = rows.filter(is_note & (np.cumsum(~is_note) < (~is_note).sum())).drop_columns("_problem")
    cells = ([cell for cell in row.values() if cell] for row in notes.to_pylist())
    return [filled[0] for filled in cells if len(filled) == 1]


def _check_year(stated: pa.ChunkedArray, given: int | None) -> None:
    if given and (others := set(stated.drop_null().unique().to_pylist()) - {str(given), f"{given}.0"}):
        raise ReadError(f"Expected the year {given} only, but its rows say {min(others)[:4]}. Leave out the year.")


def _journal_years(rows: pa.Table, journal: str | None) -> Counter[int]:
    """Count how many of the rows' journal numbers start with each year."""
    if journal not in rows.column_names:
        return Counter()
    numbers = rows[journal].filter(pc.match_substring_regex(rows[journal], r"^\d\d-\d{7}$"))
    counts = pc.utf8_slice_codeunits(numbers, 0, 2).value_counts().to_pylist()
    return Counter({2000 + int(each["values"]): each["counts"] for each in counts})
