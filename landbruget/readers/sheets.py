"""The sheets of a CSV file, a workbook, a PDF or a zip of those, told apart by content and within limits."""

import csv
import io
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from landbruget.readers.archives import ZIP_DAMAGE
from landbruget.readers.cells import Block, Sheet
from landbruget.readers.even_csv import even_blocks
from landbruget.runtime.errors import AmbiguousError, ReadError
from landbruget.runtime.text import decode

IsHeader = Callable[[Sequence[str]], bool]

MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_MEMBERS = 1_000
# A workbook shrinks some ten times, and a very repetitive table some fifty.
MAX_RATIO = 200
SMALL_BYTES = 16 * 2**20
MAX_LINES = 10_000_000
HEADER_ROWS = 100
BLOCK_CELLS = 500_000
SEPARATORS = ";\t,|"
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".pdf")
XLS, ZIP, PDF = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"%PDF"
OTHER_FORMAT = "not CSV, xlsx, xls or PDF"
NESTED = "a zip within a zip, so unpack it"
DAMAGE = (*ZIP_DAMAGE, LookupError, pa.ArrowException, CalamineError)


def check_size(size: int) -> None:
    """Refuse a file above the size limit."""
    if size > MAX_FILE_BYTES:
        raise ReadError(f"It is {size >> 20:,} MB, above the limit of {MAX_FILE_BYTES >> 20} MB a file. Split it.")


def sheets(data: bytes | Path, is_header: IsHeader, *, packed: bool = False) -> Iterator[Sheet]:
    """Yield a file's sheets.

    CSV and PDF have no columns of their own, so there `is_header` finds the row that shows them.
    """
    check_size(data.stat().st_size if isinstance(data, Path) else len(data))
    body = data.read_bytes() if isinstance(data, Path) else data
    with _undamaged():
        for sheet in _by_content(body, is_header, packed):
            yield replace(sheet, blocks=_guarded(sheet.blocks))


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        # The library's own message may quote a cell.
        raise ReadError(
            f"Expected a table, but the file is damaged or locked with a password ({type(error).__name__}). "
            "Open it and save it anew."
        ) from None


def _guarded(blocks: Iterator[Block]) -> Iterator[Block]:
    with _undamaged():
        yield from blocks


def _by_content(body: bytes, is_header: IsHeader, packed: bool) -> Iterator[Sheet]:
    if body.startswith(ZIP):
        yield from _zip(body, is_header, packed)
    elif body.startswith(XLS):
        yield from _xls(body)
    elif body.startswith(PDF):
        from landbruget.readers import pdf

        yield pdf.sheet(body, is_header)
    # Of the encodings only UTF-16 has zero bytes, in every other place. Pictures and the like have them in a row.
    elif b"\0\0\0" not in body[:4096]:
        shortfalls: list[str] = []
        yield Sheet(None, _csv(decode(body).encode(), is_header, shortfalls), shortfalls=shortfalls)
    else:
        yield Sheet(None, iter(()), problem=OTHER_FORMAT)


def _zip(body: bytes, is_header: IsHeader, packed: bool) -> Iterator[Sheet]:
    archive = zipfile.ZipFile(io.BytesIO(body))
    members = archive.infolist()
    # zipfile stops at a member's declared size, so the limits hold even if that is a lie.
    size = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS or size > min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_RATIO * len(body))):
        raise ReadError(
            f"It unpacks to {len(members):,} files and {size >> 20:,} MB. The limit is {MAX_MEMBERS:,} files, "
            f"{MAX_UNPACKED_BYTES >> 30} GB and {MAX_RATIO} times its own size. If you trust it, save it as CSV."
        )
    if "xl/workbook.xml" in archive.namelist():
        from landbruget.readers.xlsx import Workbook

        yield from Workbook(archive).sheets()
    elif packed:
        yield Sheet(None, iter(()), problem=OTHER_FORMAT)
    else:
        for member in members:
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if member.is_dir() or name.name.startswith((".", "~$")):
                continue
            if (suffix := name.suffix.lower()) not in SUFFIXES:
                yield Sheet(str(name), iter(()), problem=NESTED if suffix == ".zip" else OTHER_FORMAT)
                continue
            check_size(member.file_size)
            for sheet in sheets(archive.read(member), is_header, packed=True):
                yield replace(sheet, name=(sheet.name and f"{name}: {sheet.name}") or str(name))


def _xls(body: bytes) -> Iterator[Sheet]:
    """Yield the sheets of an .xls file. The old format holds at most 65,536 rows of 256 columns."""

    def text(cell: object) -> str:
        if isinstance(cell, date):
            return cell.isoformat()
        if isinstance(cell, float):
            return np.format_float_positional(cell, trim="-")
        return str(cell).lower() if isinstance(cell, bool) else str(getattr(cell, "value", cell))

    def blocks(name: str) -> Iterator[Block]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = [
            top + 1 for (top, left), (low, right) in sheet.merged_cell_ranges or () if left == right and low > top
        ]
        numbered = enumerate(sheet.iter_rows(preserve_errors=True) if sheet.height else (), 1)
        while batch := list(islice(numbered, BLOCK_CELLS // max(sheet.width, 1))):
            lines, rows = zip(*batch, strict=True)
            block = Block.of_rows([list(map(text, row)) for row in rows], lines)
            typed = np.array([not isinstance(cell, str) for row in rows for cell in row])
            yield replace(block, typed=typed, merged=merged)

    book = CalamineWorkbook.from_filelike(io.BytesIO(body))
    for each in book.sheets_metadata:
        yield Sheet(each.name, blocks(each.name), hidden=each.visible != SheetVisibleEnum.Visible)


def _csv(text: bytes, is_header: IsHeader, shortfalls: list[str]) -> Iterator[Block]:
    """Yield the blocks of a CSV file. AmbiguousError comes only after all rows."""
    separator = _separator(text[: 2**20].decode(errors="ignore"), is_header)
    if separator in SEPARATORS and (blocks := even_blocks(text, separator, BLOCK_CELLS, MAX_LINES)):
        yield from blocks
        return
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    reader = csv.reader(_bounded(lines), delimiter=separator, skipinitialspace=True, strict=True)
    rows, numbers, cells, line, width, doubt = [], list[int](), 0, 0, 0, ""
    last = deque[list[str]](maxlen=4)
    try:
        for row in reader:
            if reader.line_num > line + 1 and not doubt and _holds_rows(row, separator, width):
                doubt = (
                    f"Lines {line + 1:,} to {reader.line_num:,} look like rows, but quotation marks make them one. "
                    "Remove the stray quotes, or save the table as a workbook."
                )
            line, width = reader.line_num, len(row) or width
            if row:
                rows.append(row)
                last.append(row)
                numbers.append(line)
                cells += len(row) + 1
            if cells > BLOCK_CELLS:
                yield _csv_block(rows, numbers)
                rows, numbers, cells = [], [], 0
    except csv.Error as error:
        raise ReadError(f"Line {reader.line_num:,} is not CSV ({error}). Check its quotation marks.") from None
    if not text.endswith((b"\n", b"\r")) and _is_cut(last):
        shortfalls.append(f"Line {line:,} breaks off in the middle of a row")
    yield _csv_block(rows, numbers)
    if doubt:
        raise AmbiguousError(doubt)


def _is_cut(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the last row starts with a figure, as no note does, and is shorter than three even ones before it."""
    if len(rows) < 4:
        return False
    *others, last = rows
    is_even = len(set(map(len, others))) == 1
    return is_even and len(last) < len(others[0]) and bool(re.fullmatch(r"\d[\d./-]*", last[0]))


def _holds_rows(row: Sequence[str], separator: str, width_above: int) -> bool:
    """Whether two or more of the lines that a row spans have enough separators to be rows of their own."""
    width = min(len(row), width_above) if width_above > 1 else len(row)
    lines = separator.join(row).splitlines()
    return width > 1 and sum(line.count(separator) >= width - 1 for line in lines) > 1


def _bounded(lines: io.TextIOWrapper) -> Iterator[str]:
    for _ in range(MAX_LINES):
        if not (line := lines.readline(2**20)):
            return
        if len(line) == 2**20:
            raise ReadError("A line is above the limit of 1 MB. Check that the file is a table.")
        yield line
    raise ReadError(f"It has more than the limit of {MAX_LINES:,} lines. Split it.")


def _csv_block(rows: Sequence[Sequence[str]], numbers: Sequence[int]) -> Block:
    block = Block.of_rows(rows, numbers)
    return replace(block, widths=np.fromiter(map(len, rows), int)[np.searchsorted(numbers, block.lines)])


def _separator(start: str, is_header: IsHeader) -> str:
    """Return the separator that the file names, else the one that makes a header row, else the commonest."""
    if named := re.match(r'"?sep=(.)"?\s', start, re.IGNORECASE):
        return named[1]
    lines = [line[:100_000] for line in islice(filter(str.strip, start.splitlines()), HEADER_ROWS)]
    likely = sorted(SEPARATORS, key=lambda separator: -sum(line.count(separator) for line in lines))
    for separator in likely:
        if any(is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines):
            return separator
    return likely[0]
