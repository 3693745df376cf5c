"""Tables in CSV files, workbooks and PDFs, found by their headers among titles, totals and notes."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.cells import EMPTY, Array, Block
from landbruget.readers.notation import Dates, Notation, Numbers
from landbruget.readers.sheets import HEADER_ROWS, IsHeader, sheets
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records
from landbruget.schema.names import plain, without_cpr

TOTAL = (
    r"(?i)^((hoved|sub|grand ?|sam\w+ )?(total(t|er)?|sum)( i ?alt| for .*)?|i ?alt|samlet"
    r"|(\d+|ukendt cvr) (total|i ?alt)):?$"
)
UNIT = re.compile(r"[(\[]?(ha|kr\.?|dkk|kg( n)?(/ha)?|stk\.?|antal|%|år|dato|timer|-)?[)\]]?", re.IGNORECASE)
RAGGED = "more cells than headers"
SHOWN_HEADERS = 25
ALIKE = 0.75


class NoTableError(ReadError):
    """No row has the wanted headers. The message is what was seen instead."""


@dataclass(frozen=True)
class Found:
    sheet: str | None
    headers: list[str]
    blocks: Iterator[Block]
    """The rows below the headers, without totals and repeats of the headers."""
    fields: int | None
    """In a CSV file, how many the header row has."""


def read_table(
    data: bytes | Path,
    name: str,
    headers: Collection[str],
    numbers: Collection[str] = (),
    dates: Collection[str] = (),
    *,
    totals: bool = False,
) -> Iterator[Records]:
    """The rows of every sheet that has all of `headers`, as text under the file's own header texts.

    The columns named in `numbers` and `dates` come with a decimal point and in ISO form, however they were written.
    Rows of totals are left out, unless `totals` says that they are data.
    """
    wanted = {plain(header) for header in headers}
    notations = {Numbers(): numbers, Dates(): dates}
    try:
        for found in find_tables(data, lambda row: wanted <= set(map(plain, row)), totals=totals):
            places = {
                notation: [i for i, header in enumerate(found.headers) if plain(header) in map(plain, names)]
                for notation, names in notations.items()
            }
            for block in found.blocks:
                rows: dict[str, pa.Array] = {}
                for header, values in zip(found.headers, columns(found, block, places), strict=True):
                    # A repeated header keeps its column, so that a table which reads it reports the clash.
                    while header in rows:
                        header += " "
                    if header.strip():
                        rows[header] = values
                if (shifted := ragged(found, block)).any():
                    rows["_problem"] = pc.if_else(shifted, RAGGED, None)
                yield Records(pa.table(rows), layer=found.sheet)
    except NoTableError as seen:
        raise ReadError(f"{name}: expected the headers {', '.join(headers)}, but saw {seen}.") from None
    except ReadError as error:
        raise ReadError(f"{name}: {error}") from None


def find_tables(
    data: bytes | Path, is_header: IsHeader, sheet: str | None = None, *, totals: bool = False
) -> Iterator[Found]:
    """A table for each sheet that has a header row. A hidden sheet counts only if it is named."""
    seen, names, tables, others = list[str](), [], [], []
    for each in sheets(data, is_header):
        names.append(each.name or "")
        if plain(each.name or "") != plain(sheet) if sheet else each.hidden:
            continue
        above: list[str] = []
        top = []
        for block, number in _top_rows(each.blocks):
            row = block.row(number)
            if headers := next(filter(is_header, _spellings(above, row)), None):
                fields = None if block.widths is None else int(block.widths[number])
                headers += [""] * ((fields or 0) - len(headers))
                first = _without_units(block.where(slice(number + 1, None)))
                rest = _rows(chain([first], each.blocks), row, block.lines[number], totals)
                yield Found(each.name, headers, rest, fields)
                tables.append((each.name, headers, first.row(0) if len(first) else []))
                break
            top.append(row)
            above, seen = row, max(seen, [cell for cell in row if re.search(r"[^\W\d]", cell)], key=len)
        else:
            others.append((each.name, top))
    for (name, headers, sample), (other, top) in product(tables, others):
        if top and _continues(headers, sample, top):
            raise ReadError(
                without_cpr(
                    f"The sheet {other} seems to hold more of the table in {name}, but lacks its headers. Give it the "
                    "same headers, or remove it, or name the one sheet to read in files.toml."
                )
            )
    if not tables:
        shown = ", ".join(cell[:40] for cell in seen[:SHOWN_HEADERS]) + " and more" * (len(seen) > SHOWN_HEADERS)
        absent = sheet and plain(sheet) not in map(plain, names)
        raise NoTableError(without_cpr(f"no sheet {sheet}, only {', '.join(names)}" if absent else shown or "no table"))


def columns(found: Found, block: Block, notations: dict[Notation, list[int]]) -> list[pa.Array]:
    """A column for each header. Each notation is settled in the columns that it lists."""
    places = [block.places(i) for i in range(len(found.headers))]
    values = [block.at(each) for each in places]
    sound = ~ragged(found, block)
    for notation, chosen in notations.items():
        # Under a date's header, a number cell is a day that has lost its style.
        settled_already = block.typed & isinstance(notation, Numbers)
        written = {i: (places[i] != EMPTY) & ~settled_already[places[i]] & sound for i in chosen}
        names = {f"{found.headers[i]} (column {i + 1})": i for i in chosen if written[i].any()}
        for name, settled in notation.settle(
            {n: (values[i], written[i]) for n, i in names.items()}, block.lines
        ).items():
            values[names[name]] = settled
    return values


def ragged(found: Found, block: Block) -> Array:
    """In a CSV file, a cell beyond the headers means that a separator has shifted the row."""
    return (block.cells[:, found.fields :] != EMPTY).any(axis=1) if found.fields else np.zeros(len(block), bool)


def _top_rows(blocks: Iterator[Block]) -> Iterator[tuple[Block, int]]:
    return islice(((block, number) for block in blocks for number in range(len(block))), HEADER_ROWS)


def _continues(headers: Sequence[str], sample: Sequence[str], top: Sequence[Sequence[str]]) -> bool:
    """Whether a sheet has most of a table's headers, or starts with a row that has figures and words where it does."""
    titles = {title for title in map(plain, headers) if title and not title.isdigit()}
    if any(len(titles & set(map(plain, row))) >= max(3, ALIKE * len(titles)) for row in top):
        return True
    ours, theirs = ({(i, cell[0].isdigit()) for i, cell in enumerate(row) if cell} for row in (sample, top[0]))
    shared = ours & theirs
    return any(figure for _, figure in shared) and len(shared) >= max(3, ALIKE * max(len(ours), len(theirs)))


def _spellings(above: Sequence[str], row: list[str]) -> list[list[str]]:
    """A header may stand in the row, be merged down from the row above, or be split between the two."""
    pairs = list(zip([*above, *[""] * len(row)], row, strict=False))
    return [row, [lower or upper for upper, lower in pairs], [f"{upper} {lower}".strip() for upper, lower in pairs]]


def _without_units(block: Block) -> Block:
    return block.where(slice(1, None)) if len(block) and all(map(UNIT.fullmatch, block.row(0))) else block


def _rows(blocks: Iterator[Block], header_row: list[str], line: int, totals: bool) -> Iterator[Block]:
    titles = {plain(title) for title in header_row} - {""}
    for block in blocks:
        if merged := [top for top in block.merged if top > line]:
            raise ReadError(
                f"Row {min(merged):,} has a cell that is merged with those below, which may mean each of the rows or "
                "all of them together. Unmerge it, and fill in the cells."
            )
        first = block.at(block.cells[np.arange(len(block)), (block.cells != EMPTY).argmax(axis=1)]).dictionary_encode()
        labels = pc.or_(
            pc.match_substring_regex(first.dictionary, TOTAL), pc.is_in(first.dictionary, pa.array(header_row))
        )
        kept = np.ones(len(block), bool)
        for number in np.flatnonzero(labels.take(first.indices).to_numpy(zero_copy_only=False)).tolist():
            row = block.row(number)
            filled = [cell for cell in row if cell]
            if set(map(plain, filled)) != titles:
                kept[number] = totals or not _is_total(filled)
            elif all(plain(cell) in ("", plain(title)) for cell, title in zip(row, header_row, strict=False)):
                kept[number] = False
            else:
                raise ReadError(
                    f"Row {block.lines[number]:,} has the headers in other places. Give it a sheet of its own."
                )
        if kept.any():
            yield block if kept.all() else block.where(kept)


def _is_total(cells: Sequence[str]) -> bool:
    """A label and then only figures. A firm or product that is called Total has words beside it."""
    words = (cell for cell in cells[1:] if re.search(r"[^\W\d]{4}", cell) and not re.match(TOTAL, cell))
    return bool(re.match(TOTAL, cells[0])) and not any(words)
