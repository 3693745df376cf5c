"""Tables in CSV files and workbooks, found by their headers."""

import csv
import io
import zipfile
from collections.abc import Collection, Iterator
from datetime import date
from itertools import islice
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineWorkbook

from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Records
from landbruget.schema.names import plain, unescaped


def read_table(data: bytes | Path, name: str, headers: Collection[str]) -> Iterator[Records]:
    """The rows under every header row that has all of `headers`, as text under the file's own header texts."""
    wanted, seen, found = {plain(header) for header in headers}, list[str](), False
    for sheet, rows in _sheets(data.read_bytes() if isinstance(data, Path) else data):
        for row in islice(rows, 50):
            seen = max(seen, row, key=len)
            if wanted <= {plain(cell) for cell in row}:
                found, filled = True, (each for each in rows if any(each))
                while batch := list(islice(filled, 50_000)):
                    columns = {
                        h: [(r[i] or None) if i < len(r) else None for r in batch] for i, h in enumerate(row) if h
                    }
                    yield Records(pa.table({h: pa.array(v, pa.string()) for h, v in columns.items()}), layer=sheet)
                break
    if not found:
        raise ReadError(f"{name}: expected the headers {', '.join(headers)}, but saw {', '.join(seen) or 'none'}.")


def _sheets(data: bytes) -> Iterator[tuple[str | None, Iterator[list[str]]]]:
    members = zipfile.ZipFile(io.BytesIO(data)).namelist() if data.startswith(b"PK") else []
    if data.startswith(b"\xd0\xcf") or "xl/workbook.xml" in members:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            yield name, ([_text(cell) for cell in row] for row in book.get_sheet_by_name(name).to_python())
    elif members:
        for member in members:
            yield from _sheets(zipfile.ZipFile(io.BytesIO(data)).read(member))
    else:
        text = decode(data)
        yield None, csv.reader(io.StringIO(text, newline=""), delimiter=max(";,\t|", key=text[:2000].count))


def _text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else unescaped(str(cell))
