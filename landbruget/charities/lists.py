"""Lists of charities: typed by hand, or saved by a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from landbruget.charities import CHARITIES, marks, words
from landbruget.charities.eins import Entry, dashed, normal
from landbruget.charities.evaluations import store
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.runtime.home import Home
from landbruget.runtime.text import decode

MAX_LIST_BYTES = 16 * 2**20
MAX_CELL_LINES = 20
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
EIN = re.compile(r"['\s]*(?:\d\d[ \-‐-―]?\d{7}|\d{8}|N/A)\s*", re.IGNORECASE)
COMMENTED = re.compile(r"([\d\s.\-‐-―]+|N/A\s*)#(.*)", re.IGNORECASE)
ADDRESS = re.compile(r"\w\.\w|://")
ONLY_AN_ADDRESS = re.compile(r"(?:https?://\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[:/]\S*)?)", re.IGNORECASE)
HEADERS = {
    "ein": r"(?:(?:charity|federal) )?(?:f?ein|tax id|employer identification)(?: n(?:o|umber))?",
    "name": r"(?:charity|organi[sz]ation|nonprofit)(?: name)?|(?:legal )?name",
    "website": r"(?:web ?site|web|site|home ?page)(?: url| address)?|url|link",
    "hide": r"hide|hidden",
    "zakat": r"zakat",
}
PIPE_COLUMNS = ("name", "ein", "website")
FORMS = "A line is `Name | EIN | URL | comments`, the same with commas, semicolons or tabs, `EIN  # name` or an EIN."

Line = tuple[str, list[str], Sequence[str]]
"""Where it is, its cells, and what its first cells are if its form tells."""


def get_pilot_eins(file: str | Path | None = None, *, demo: bool = False) -> list[str]:
    """Return the EINs of a list file in its order, or else of all charities that runs have listed, as 95-4453134."""
    if file:
        return [dashed(entry.ein) for entry in read_list(read_bytes(Path(file)), Path(file).name)]
    lake = Lake(Home.locate(demo=demo), CHARITIES.name)
    return [dashed(ein) for batch in store.batches(lake, None) for ein in batch]


def read_bytes(file: Path) -> bytes:
    """Read a list file, as far as is needed to see that it is too large."""
    try:
        with file.open("rb") as opened:
            return opened.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Expected a list of charities at {file}, but: {error.strerror}. Check the path.") from None


def read_list(body: bytes, name: str) -> list[Entry]:
    """Return a list's entries. Of those with the same EIN the first counts, with the marks of all."""
    if len(body) > MAX_LIST_BYTES:
        raise UsageError(f"{name} is over {MAX_LIST_BYTES >> 20} MB, which no list of charities is. Check the path.")
    try:
        sheets = _workbook(body) if body.startswith(WORKBOOKS) else [[*_text_lines(decode(body).lstrip("\ufeff"))]]
    except ReadError as error:
        raise UsageError(f"{name}: {error} Save the list as plain text or CSV.") from None
    entries: dict[str, Entry] = {}
    for entry in (entry for lines in sheets for entry in _entries(lines, name)):
        first = entries.get(entry.ein, entry)
        hidden = entry.hidden or first.hidden
        entries[entry.ein] = replace(first, hidden=hidden, no_zakat=first.no_zakat or entry.no_zakat)
    if not entries:
        raise UsageError(f"{name} names no charity. Write one EIN on each line.")
    return list(entries.values())


def _workbook(body: bytes) -> list[list[Line]]:
    from landbruget.readers.sheets import sheets

    return [
        [
            (f"sheet {sheet.name}, row {number}", cells, ())
            for block in sheet.blocks
            for row, number in enumerate(block.lines)
            if not _is_remark(" ".join(cells := block.row(row)))
        ]
        for sheet in sheets(body, _is_header)
        if not sheet.hidden
    ]


def _is_remark(line: str) -> bool:
    """True for a comment, an empty row, a rule of punctuation, or Excel's note of its separator."""
    return not re.search(r"[^\W_]", line) or bool(re.match(r'[\s"]*(?:#(?![,;\t])|sep=.\W*$)', line))


def _text_lines(text: str) -> Iterator[Line]:
    lines, place = re.split(r"\r\n|[\r\n]", text), 0
    while place < len(lines):
        line, used = lines[place], 1
        if not _is_remark(line):
            cells, columns, used = _split(lines[place : place + MAX_CELL_LINES])
            yield f"line {place + 1}", [" ".join(cell.split()) for cell in cells], columns
        place += used


def _split(lines: list[str]) -> tuple[list[str], Sequence[str], int]:
    """The first line's cells, their columns if its form tells, and the number of lines that its quoted cells span."""
    # A spreadsheet that holds whole lines in one column pads them, and quotes those that have a comma.
    line = lines[0].strip().strip(",;\t")
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', line):
        line = quoted[1].replace('""', '"')
    if commented := COMMENTED.fullmatch(line):
        return [commented[1], commented[2]], ("ein", "remark"), 1
    piped = line.split("|")
    if len(piped) > 1 and (EIN.fullmatch(piped[1]) or _is_header(piped)):
        return piped, PIPE_COLUMNS, 1
    for separator in "\t;,":
        reader = csv.reader((f"{each}\n" for each in lines), delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            if len(cells) > 1 and (any(map(EIN.fullmatch, cells)) or _is_header(cells)):
                return cells, (), reader.line_num
    return (piped, PIPE_COLUMNS, 1) if len(piped) > 1 else ([line], ("ein",), 1)


def _column(header: str) -> str:
    plain = words.plain(header).strip()
    return next((name for name, pattern in HEADERS.items() if re.fullmatch(pattern, plain)), "")


def _is_header(cells: Sequence[str]) -> bool:
    return "ein" in map(_column, cells) and not any(map(EIN.fullmatch, cells))


def _entries(lines: list[Line], name: str) -> Iterator[Entry]:
    first = next((n for n, (_, cells, _) in enumerate(lines) if _is_header(cells)), 0)
    is_titled = not any(re.search(r"\d{7}", cell) for _, cells, _ in lines[:first] for cell in cells)
    header: Sequence[str] = ()
    for where, cells, columns in islice(lines, first * is_titled, None):
        try:
            if _is_header(cells):
                header = [_column(cell) for cell in cells]
            elif entry := _entry(cells, header if header and "ein" not in columns[:1] else columns or _guess(cells)):
                yield entry
        except UsageError as error:
            raise UsageError(f"{name}, {where}: {error}") from None


def _guess(cells: Sequence[str]) -> list[str]:
    """The columns of a row with no header: its one EIN, an address, and as its name the first cell of words."""
    columns = ["ein" if EIN.fullmatch(c) else "website" if ONLY_AN_ADDRESS.fullmatch(c) else "" for c in cells]
    # N/A stands for the EIN only where no cell has one.
    numbers = [place for place, column in enumerate(columns) if column == "ein" and cells[place].upper() != "N/A"]
    if len(numbers) > 1:
        raise UsageError("More than one cell could be its EIN. Add a header row that names the column EIN.")
    columns = ["-" if column == "ein" and numbers and n not in numbers else column for n, column in enumerate(columns)]
    named = (n for n, cell in enumerate(cells) if not columns[n] and re.search(r"[^\W\d]", cell))
    if (place := next(named, None)) is not None:
        columns[place] = "name" if "ein" in columns[place:] else "remark"
    return columns


def _entry(cells: Sequence[str], columns: Sequence[str]) -> Entry | None:
    said, found = dict[str, str](), dict[str, bool]()
    for cell, column in zip(cells, [*columns, *[""] * len(cells)], strict=False):
        if column in marks.NAMES and cell:
            marks.add(found, column, cell)
        else:
            said.setdefault(column, marks.take(cell, found, is_name=column == "name"))
    if said.get("ein", "").upper() == "N/A":
        return None
    try:
        ein = normal(said.get("ein", ""))
    except UsageError as error:
        raise UsageError(f"{error} {FORMS}") from None
    # "N/A" or a remark in its place would keep the website in the return from being read.
    website = said["website"] if ADDRESS.search(said.get("website", "")) else None
    return Entry(ein, said.get("name") or said.get("remark") or None, website, found.get("hide"), "zakat" in found)
