"""Tables in CSV files, workbooks and PDFs, found by their headers among titles, totals and notes."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.cells import EMPTY, Array, Block, Sheet
from landbruget.readers.notation import Dates, Notation, Numbers
from landbruget.readers.repeats import Repeats
from landbruget.readers.sheets import HEADER_ROWS, IsHeader, sheets
from landbruget.runtime.errors import AmbiguousError, ReadError
from landbruget.runtime.text import counted
from landbruget.schema.feeds import Records
from landbruget.schema.names import plain, without_cpr

TOTAL = (
    r"(?i)^((hoved|sub|grand ?|sam\w+ )?(total(t|er)?|sum)( i ?alt| for .*)?|i ?alt|samlet"
    r"|(\d+|ukendt cvr) (total|i ?alt)):?$"
)
MULTIPLE = r"(1[. ]?000|tusinde?r?|mio\.?|millioner|t\.?) ?(kr\.?|kroner|dkk|kg( n)?|ha)"
OTHER_UNIT = rf"{MULTIPLE}|k?m[2²]|tons?( n)?"
"""Units that no column is declared in."""
UNIT = re.compile(rf"(?i)[(\[]?(ha|kr\.?|dkk|kg( n)?(/ha)?|stk\.?|antal|%|år|dato|timer|-|(i )?({OTHER_UNIT}))?[)\]]?")
ROW_COUNT = r"(?i)\d (?:ud )?(?:af|of) (\d[\d., ]{0,11}) (?:rækker|poster|resultater|rows|records|results)"
OMITTED = "Some data may have been omitted"
"""Power BI's last row in an export that has reached its limit."""
FIGURE = re.compile(r"(?i)^(kr\.?|dkk?)?[-+−(<. ]*\d")
MISSING = re.compile(r"\W+|#.*|n/?a|null|ukendt.*|mangler|uoplyst|ikke .*|øvrige.*", re.IGNORECASE)
RAGGED = "more cells than headers"
OTHER_HEADERS = "other headers"
SHOWN_HEADERS = 25
ALIKE = 0.75


class NoTableError(ReadError):
    """No row has the wanted headers. The message is what was seen instead."""


@dataclass
class Found:
    """A table that was found in a sheet: its headers, the rows above them, and its blocks."""

    sheet: Sheet
    headers: list[str]
    fields: int | None
    """In a CSV file, how many the header row has."""
    above: list[list[str]]
    """The rows above the headers."""
    has_settings: bool
    units: Sequence[str] = ()
    """The row below the headers, if it holds units."""
    blocks: Iterator[Block] = field(init=False)
    """The rows below the headers, without totals and repeats of the headers."""
    header_repeated: bool = False
    filled: set[int] = field(default_factory=set)
    """The columns that have a cell. Like `header_repeated`, it is known when the blocks have been read."""

    @property
    def where(self) -> str:
        return f" in {self.sheet.name}" if self.sheet.name else ""

    def unread(self, used: Collection[int]) -> list[str]:
        """Names what the table's sheet holds beside its rows. `used` are the columns that were taken."""
        parts = []
        wide = min(3, sum(map(bool, self.headers)))
        if rows := [row for row in self.above if sum(map(bool, row)) >= wide and any(map(FIGURE.match, row))]:
            parts.append(f"{counted(len(rows), 'row')} with figures above the headers")
        if unnamed := [str(i + 1) for i in sorted(self.filled) if i not in used and not any(self.headers[i : i + 1])]:
            parts.append(f"column {', '.join(unnamed)} (no header)")
        if pages := self.sheet.blank_pages:
            parts.append(f"page {', '.join(map(str, pages))} (no text, so perhaps a scan)")
        return [part + self.where for part in parts]


def read_table(
    data: bytes | Path,
    name: str,
    headers: Collection[str],
    numbers: Collection[str] = (),
    dates: Collection[str] = (),
    *,
    totals: bool = False,
    adds_up: bool = False,
) -> Iterator[Records]:
    """Yield the rows of every sheet that has all of `headers`, as text under the file's own header texts.

    The columns named in `numbers` and `dates` come with a decimal point and in ISO form, however they were written.
    Rows of totals are left out, unless `totals` says that they are data. `adds_up` says that equal rows would each
    be counted, and then a block that was pasted twice is refused. AmbiguousError comes only after all rows.
    """
    wanted, unread, doubts, repeats = {plain(header) for header in headers}, list[str](), list[str](), Repeats()

    def read(found: Found) -> Iterator[Records]:
        places: dict[Notation, list[int]] = {
            notation: [i for i, header in enumerate(found.headers) if plain(header) in map(plain, names)]
            for notation, names in ((Numbers(), numbers), (Dates(day_zero=found.sheet.day_zero), dates))
        }
        for block, cells in columns(found, places):
            rows: dict[str, pa.Array] = {}
            for header, values in zip(found.headers, cells, strict=True):
                # A repeated header keeps its column, so that a table which reads it reports the clash.
                while header in rows:
                    header += " "
                if header.strip():
                    rows[header] = values
            if adds_up:
                repeats.add(pa.table(rows), block.lines)
            if (shifted := ragged(found, block)).any():
                rows["_problem"] = pc.if_else(shifted, RAGGED, None)
            yield Records(pa.table(rows), layer=found.sheet.name)
        if pasted := repeats.pasted(found.sheet.unit, header_repeated=found.header_repeated):
            raise AmbiguousError(f"{pasted}{found.where}. Remove the copy.")
        if shortfalls := found.sheet.shortfalls:
            raise AmbiguousError(f"{shortfalls[0]}{found.where}. Get the whole table, or remove that line.")

    try:
        for found in find_tables(data, lambda row: wanted <= set(map(plain, row)), totals=totals, unread=unread):
            try:
                yield from read(found)
            except AmbiguousError as error:
                doubts.append(str(error))
            unread += found.unread(())
    except NoTableError as seen:
        raise ReadError(f"{name}: expected the headers {', '.join(headers)}, but saw {seen}.") from None
    except ReadError as error:
        raise ReadError(f"{name}: {error}") from None
    yield from trailer(unread)
    if doubts:
        raise AmbiguousError(without_cpr(f"{name}: {doubts[0]}"))


def trailer(unread: Sequence[str], doubt: str = "") -> list[Records]:
    """Return a last batch without rows, for what is known only when the whole file has been read."""
    return [Records(pa.table({}), unread=tuple(unread), doubt=doubt)] if unread or doubt else []


def find_tables(
    data: bytes | Path,
    is_header: IsHeader,
    sheet: str | None = None,
    *,
    totals: bool = False,
    unread: list[str] | None = None,
    has_settings: bool = False,
) -> Iterator[Found]:
    """Yield a table for each sheet that has a header row. A hidden sheet counts only if it is named.

    Every other sheet or member that is not empty is added to `unread`, with the reason. `has_settings` says that
    `files.toml` applies to the file, so that a refusal may name it.
    """
    seen, names, tables, others = list[str](), [], [], []
    unread = [] if unread is None else unread
    for each in sheets(data, is_header):
        names.append(each.name or "")
        if each.problem or (plain(each.name or "") != plain(sheet) if sheet else each.hidden):
            why = each.problem or ("another sheet is set in files.toml" if sheet else "hidden")
            unread.append(f"{each.name or 'the file'} ({why})")
            continue
        top: list[list[str]] = []
        for block, number in _top_rows(each.blocks):
            row = block.row(number)
            if headers := next(filter(is_header, _spellings(top[-1] if top else [], row)), None):
                fields = None if block.widths is None else int(block.widths[number])
                found = Found(each, headers + [""] * ((fields or 0) - len(headers)), fields, top, has_settings)
                first = block.where(slice(number + 1, None))
                if len(first) and all(map(UNIT.fullmatch, first.row(0))):
                    found.units, first = first.row(0), first.where(slice(1, None))
                rest = _rows(found, chain([first], each.blocks), row, block.lines[number], totals)
                found.blocks = _one_table(found, _counted(found, rest))
                yield found
                tables.append((each.name, headers, first.row(0) if len(first) else []))
                break
            top.append(row)
            seen = max(seen, [cell for cell in row if re.search(r"[^\W\d]", cell)], key=len)
        else:
            others.append((each.name, top))
            if top or each.blank_pages:
                unread.append(f"{each.name or 'the file'} ({OTHER_HEADERS if top else 'no text'})")
    for (name, headers, sample), (other, top) in product(tables, others):
        if top and _continues(headers, sample, top):
            raise ReadError(
                without_cpr(
                    f"The sheet {other} seems to hold more of the table in {name}, but lacks its headers. Give it the "
                    f"same headers, or remove it{', or name the one sheet to read in files.toml' * has_settings}."
                )
            )
    if not tables:
        shown = ", ".join(cell[:40] for cell in seen[:SHOWN_HEADERS]) + " and more" * (len(seen) > SHOWN_HEADERS)
        shown = shown or "no table"
        if sheet and plain(sheet) not in map(plain, names):
            shown = f"no sheet {sheet}, only {', '.join(names)}"
        elif len(unread) > bool(seen):
            shown += f"; not read: {', '.join(unread[:SHOWN_HEADERS])}"
        raise NoTableError(without_cpr(shown))


def columns(found: Found, notations: dict[Notation, list[int]]) -> Iterator[tuple[Block, list[pa.Array]]]:
    """Yield each block, with a column for each header. Each notation reads the columns that it lists.

    The rows hold only if the iteration ends without an error, since an ambiguous value is judged by the whole table.
    """
    where = f" of {found.sheet.name}" if found.sheet.name else ""
    for block in found.blocks:
        places = [block.places(i) for i in range(len(found.headers))]
        values = [block.at(each) for each in places]
        sound = ~ragged(found, block)
        found.filled.update(np.flatnonzero((block.cells[sound] != EMPTY).any(axis=0)).tolist())
        for notation, chosen in notations.items():
            # Under a date's header, a number cell is a day that has lost its style.
            settled_already = block.typed & isinstance(notation, Numbers)
            written = {i: (places[i] != EMPTY) & ~settled_already[places[i]] & sound for i in chosen}
            names = {f"{found.headers[i]} (column {i + 1}{where})": i for i in chosen if written[i].any()}
            read = notation.read({name: (values[i], written[i]) for name, i in names.items()}, block.lines)
            for name, settled in read.items():
                values[names[name]] = settled
        yield block, values
    for notation in notations:
        notation.check(found.sheet.unit, has_settings=found.has_settings)


def ragged(found: Found, block: Block) -> Array:
    """Mark the CSV rows with a cell beyond the headers, which means that a separator has shifted the row."""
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
    """Return the ways to read a header row.

    A header may stand in the row, be merged down from the row above, or be split between the two.
    """
    pairs = list(zip([*above, *[""] * len(row)], row, strict=False))
    return [row, [lower or upper for upper, lower in pairs], [f"{upper} {lower}".strip() for upper, lower in pairs]]


def _rows(found: Found, blocks: Iterator[Block], header_row: list[str], line: int, totals: bool) -> Iterator[Block]:
    titles = {plain(title) for title in header_row} - {""}
    for block in blocks:
        if merged := [top for top in block.merged if top > line]:
            raise ReadError(
                f"Row {min(merged):,} has a cell that is merged with those below, which may mean each of the rows or "
                "all of them together. Unmerge it, and fill in the cells."
            )
        first = block.at(block.cells[np.arange(len(block)), (block.cells != EMPTY).argmax(axis=1)]).dictionary_encode()
        is_title = pc.is_in(pc.utf8_lower(first.dictionary), pc.utf8_lower(pa.array(header_row)))
        labels = pc.or_(pc.match_substring_regex(first.dictionary, TOTAL), is_title)
        kept = np.ones(len(block), bool)
        for number in np.flatnonzero(labels.take(first.indices).to_numpy(zero_copy_only=False)).tolist():
            row = block.row(number)
            filled = [cell for cell in row if cell]
            if set(map(plain, filled)) != titles:
                kept[number] = totals or not _is_total(filled)
            elif all(plain(cell) in ("", plain(title)) for cell, title in zip(row, header_row, strict=False)):
                kept[number], found.header_repeated = False, True
            else:
                where = f"{found.sheet.unit} {block.lines[number]:,}"
                raise ReadError(f"{where} has the headers in other places. Give it a sheet or file of its own.")
        if kept.any():
            yield block if kept.all() else block.where(kept)


def _counted(found: Found, blocks: Iterator[Block]) -> Iterator[Block]:
    """Adds to the sheet's shortfalls if a title or a note says that the table has more rows."""
    notes, rows = [" ".join(row) for row in found.above], 0
    for block in blocks:
        is_note = (block.cells != EMPTY).sum(axis=1) == 1
        texts = block.at(block.cells[is_note].max(axis=1))
        notes += texts.filter(pc.match_substring_regex(texts, f"{ROW_COUNT}|{OMITTED}")).to_pylist()
        rows += int((~is_note).sum())
        yield block
    stated = max((int(re.sub(r"\D", "", n)) for note in notes for n in re.findall(ROW_COUNT, note)), default=0)
    if stated > rows:
        found.sheet.shortfalls.append(f"A note says that the table has {stated:,} rows, but there are {rows:,}")
    if any(OMITTED in note for note in notes):
        found.sheet.shortfalls.append("A note says that the export has left rows out")


def _one_table(found: Found, blocks: Iterator[Block]) -> Iterator[Block]:
    """Refuses a second table below the first, whose figures would be read under the first one's headers.

    Its header row has words where the first table has figures, and a row with figures follows it. The
    AmbiguousError comes only after all rows.
    """
    figures, lines = list[int](), list[int]()
    width, waiting = min(3, sum(map(bool, found.headers))), None
    for block in blocks:
        counts = (block.cells != EMPTY).sum(axis=1)
        if not figures and (counts >= width).any():
            figures = [i for i, cell in enumerate(block.row(int((counts >= width).argmax()))) if FIGURE.match(cell)]
        wordy, titled = np.arange(len(block)), np.zeros(len(block), bool)
        for place in figures:
            cells = block.at(block.places(place)[wordy]).fill_null("")
            # A table with a column for each year has figures among its headers.
            if any(titles := found.headers[place : place + 1]) and not FIGURE.match(titles[0]):
                titled[wordy] |= pc.equal(cells, titles[0]).to_numpy(zero_copy_only=False)
            wordy = wordy[~pc.match_substring_regex(cells, FIGURE.pattern).to_numpy(zero_copy_only=False)]
        has_figure = np.ones(len(block), bool)
        has_figure[wordy] = False
        filled = (block.cells[:, [i for i in figures if i < block.cells.shape[1]]] != EMPTY).sum(axis=1)
        heads = (titled | (~has_figure & (filled >= min(2, len(figures))))) & (counts >= width)
        starts = [n for n in np.flatnonzero(heads).tolist() if _are_titles(block.row(n))]
        is_row = has_figure & (counts >= width)
        lines += [waiting] if waiting and is_row[0] else []
        lines += [block.lines[n] for n in starts if is_row[n + 1 : n + 3].any()]
        waiting = block.lines[-1] if len(block) - 1 in starts else None
        yield block
    if lines:
        raise AmbiguousError(
            f"{found.sheet.unit} {lines[0]:,} seems to have the headers of another table{found.where}. "
            "Move that table to another sheet or file."
        )


def _are_titles(row: Sequence[str]) -> bool:
    """True if a row could be headers. Those differ from each other, unlike the marks for missing values."""
    filled = [cell for cell in row if cell]
    return (
        len(set(filled)) == len(filled)
        and not any(map(MISSING.fullmatch, filled))
        and not all(map(UNIT.fullmatch, filled))
    )


def _is_total(cells: Sequence[str]) -> bool:
    """True for a label followed only by figures. A firm or product that is called Total has words beside it."""
    words = (cell for cell in cells[1:] if re.search(r"[^\W\d]{4}", cell) and not re.match(TOTAL, cell))
    return bool(re.match(TOTAL, cells[0])) and not any(words)
