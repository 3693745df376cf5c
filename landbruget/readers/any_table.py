"""Reads a table whose headers are not known in advance, and tells its numbers and dates from its text."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.notation import Dates, Notation, Numbers, is_date, is_number
from landbruget.readers.sheets import HEADER_ROWS, sheets
from landbruget.readers.tables import FIGURE, MISSING, Found, columns, find_tables, ragged
from landbruget.runtime.errors import ReadError
from landbruget.schema.names import distinct, plain

YEAR = re.compile(r"(19|20)\d\d")
CODE = re.compile(r"0\d+|\d{16,}")
"""Digits that a number would not keep, such as the municipality 0101."""


def read_any_table(path: Path, sheet: str | None, notes: list[str]) -> pa.Table:
    """Return the file's first table, from every sheet that has its headers. What is left out is added to `notes`."""
    titles, unread = _header_row(path, sheet), list[str]()
    parts = []
    for found in find_tables(path, lambda row: _filled(row) == titles, sheet, unread=unread):
        parts.append((found.sheet.name, _typed(found, notes)))
        unread += found.unread(range(len(found.headers)))
    if unread and not sheet:
        notes.append(f"Not read: {', '.join(unread)}.")
    if len(parts) == 1:
        return parts[0][1]
    try:
        named = [rows.append_column("_sheet", pa.repeat(name, len(rows))) for name, rows in parts]
        notes.append(f"{len(parts)} sheets have these headers, and `_sheet` tells their rows apart.")
        return pa.concat_tables(named, promote_options="permissive")
    except pa.ArrowException:
        raise ReadError("A column has numbers in one sheet and text in another. Choose one with FILE#SHEET.") from None


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _has_figure(row: Sequence[str]) -> bool:
    return any(FIGURE.match(cell) and not YEAR.fullmatch(cell) and not re.search(r"[^\W\d]{3}", cell) for cell in row)


def _header_row(path: Path, sheet: str | None) -> list[str]:
    """Return the titles of the first row that is over half as wide as the table. A heading or a note is narrower."""

    def is_split(row: Sequence[str]) -> bool:
        return len(_filled(row)) > 1 and not _has_figure(_filled(row)) and not re.search("[;\t]", "".join(row))

    names = []
    for each in sheets(path, is_split):
        names.append(each.name or "")
        if each.problem or (plain(each.name or "") != plain(sheet) if sheet else each.hidden):
            continue
        top = list(islice((_filled(block.row(n)) for block in each.blocks for n in range(len(block))), HEADER_ROWS))
        wide = [row for row in top if 2 * len(row) > max(map(len, top))]
        # The headers are above the first figures, and a row with a CVR header is the surest.
        above = wide[: next((n for n, row in enumerate(wide) if _has_figure(row)), len(wide))]
        if above:
            return next((row for row in above if any(map(is_cvr_title, row))), max(above, key=len))
        if top:
            raise ReadError("Expected a row of headers, but the table starts with figures. Add one, such as CVR.")
    if sheet:
        raise ReadError(f"Expected a sheet {sheet} with a table, but saw {', '.join(filter(None, names)) or 'none'}.")
    raise ReadError("Expected a table in CSV, xlsx, xls or PDF, or a map, but saw none.")


def is_cvr_title(title: str) -> bool:
    """Return whether a header is a usual spelling of `CVR number`."""
    return bool(re.fullmatch(r"cvr(se)?(nr|no|nummer|number)?", plain(title)))


def _typed(found: Found, notes: list[str]) -> pa.Table:
    """Read a table's rows. A column has numbers or dates only if all its cells are such, or mark a missing value."""
    blocks = list(found.blocks)
    for block in blocks:
        if (shifted := ragged(found, block)).any():
            raise ReadError(f"Line {block.lines[shifted][0]:,} has more cells than headers. Check its separators.")
    numbers, dates = Numbers(), Dates(day_zero=found.sheet.day_zero)
    places: dict[Notation, list[int]] = {numbers: [], dates: []}
    titles = {}
    for place, header in enumerate(found.headers):
        texts = {text for block in blocks for text in block.at(block.places(place)).drop_null().unique().to_pylist()}
        if not (header or texts):
            continue
        title = titles[place] = " ".join(header.split()) or f"column_{place + 1}"
        stated = {text for text in texts if not MISSING.fullmatch(text.lower())}
        if not stated or "cvr" in plain(title) or any(map(CODE.fullmatch, stated)):
            continue
        if not (words := {text for text in stated if not is_number(text)}):
            places[numbers].append(place)
        elif all(map(is_date, stated)):
            places[dates].append(place)
        elif 2 * len(words) < len(stated):
            notes.append(f"{title} is text, since it has {min(words)[:40]!r} among its numbers.")
    found.blocks = iter(blocks)
    read = [cells for _, cells in columns(found, places)]
    if found.sheet.shortfalls:
        raise ReadError(f"{found.sheet.shortfalls[0]}. Get the whole table, or remove that line.")
    values = {place: pa.chunked_array([cells[place] for cells in read], pa.string()) for place in titles}
    kinds = dict.fromkeys(places[numbers], (pa.int64(), pa.float64()))
    kinds |= dict.fromkeys(places[dates], (pa.date32(), pa.timestamp("us")))
    return pa.table([_cast(texts, kinds.get(place, ())) for place, texts in values.items()], distinct(titles.values()))


def _cast(texts: pa.ChunkedArray, kinds: Sequence[pa.DataType]) -> pa.ChunkedArray:
    """Return the values in the first of these types that holds them all."""
    stated = pc.if_else(pc.match_substring_regex(texts, r"^-?\.?\d"), pc.replace_substring(texts, "/", "-"), None)
    for kind in kinds:
        try:
            return stated.cast(kind)
        except pa.ArrowInvalid:
            continue
    return texts
