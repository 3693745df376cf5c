"""Writes Excel workbooks, in which text stays text and a large table continues over several sheets."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from landbruget.export.selection import ExportSelection
from landbruget.runtime.errors import LandbrugetError

SHEET_ROWS = 1_048_575
"""Excel's limit, less the header."""
CELL_CHARACTERS = 32_767
EXACT_INTEGERS = 10**15
FIRST_YEAR = 1900
WIDEST_COLUMN = 50
LINE_POINTS = 15
STYLES = {
    "header": {"bold": True, "bottom": 1},
    # The prefix keeps text from becoming a formula or a number even when its cell is edited.
    "text": {"num_format": "@", "quote_prefix": True},
    "wrapped": {"num_format": "@", "quote_prefix": True, "text_wrap": True},
    "title": {"bold": True, "font_size": 14},
    "note": {"text_wrap": True, "valign": "top"},
    "whole": {"num_format": "#,##0"},
    "decimal": {"num_format": "#,##0.0#####"},
    "date": {"num_format": "yyyy-mm-dd"},
    "datetime": {"num_format": "yyyy-mm-dd hh:mm:ss"},
}


def split_warning(selection: ExportSelection) -> str | None:
    """Return a warning if the rows need more than one sheet."""
    if selection.count <= SHEET_ROWS:
        return None
    return (
        f"Its {selection.count:,} rows are more than a sheet holds, and continue over "
        f"{len(_starts(selection))} sheets. A total must take in all of them."
    )


def write_workbook(selection: ExportSelection, path: Path) -> None:
    """Write the selected rows as an .xlsx file, with an About sheet."""
    book = Book(path, selection.snapshot.scratch)
    book.file.set_properties({"title": selection.table.name, "comments": selection.attribution.one_line})
    names, warning, rows = (
        [column.name for column in selection.flat_columns],
        split_warning(selection),
        _rows(selection),
    )
    for start in _starts(selection):
        title = (
            f"rows {start + 1}-{min(start + SHEET_ROWS, selection.count)}" if warning else selection.table.short_name
        )
        book.add_sheet("SYNTHETIC " * selection.attribution.synthetic + title, names, rows, of=selection.table.name)
    book.close([*filter(None, [warning]), *selection.about(flat=True)])


class Book:
    """A workbook that is written row by row, in constant memory."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.file = Workbook(path, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
        self._styles = {name: self.file.add_format(style) for name, style in STYLES.items()}

    def add_sheet(self, title: str, names: Sequence[str], rows: Iterator[Sequence[Any]], *, of: str) -> int:
        """Write as many of the rows as one sheet holds, and return how many that was."""
        sheet, number = self.file.add_worksheet(title[:31]), 0
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(names):
            sheet.set_column(place, place, max(14, len(name) + 4))
            sheet.write_string(0, place, name, self._styles["header"])
        for number, row in enumerate(islice(rows, SHEET_ROWS), 1):
            for place, value in enumerate(row):
                if value is not None and _write(sheet, number, place, value, self._styles):
                    raise LandbrugetError(
                        f"{of} has a {names[place]} of over {CELL_CHARACTERS:,} characters, which is "
                        "more than a cell holds. Nothing was written. Export it with --format csv."
                    )
        sheet.autofilter(0, 0, number, len(names) - 1)
        return number

    def add_page(self, name: str, title: str, table: Sequence[Sequence[Any]], notes: Sequence[str]) -> None:
        """Write a sheet for reading: a title, a small table whose first row has the headers, and notes below it."""
        sheet, styles = self.file.add_worksheet(name[:31]), self._styles | {"text": self._styles["wrapped"]}
        sheet.freeze_panes(3, 0)
        sheet.repeat_rows(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        widths = [min(max(len(str(cell)) for cell in cells) + 3, WIDEST_COLUMN) for cells in zip(*table, strict=True)]
        for place, width in enumerate(widths):
            sheet.set_column(place, place, width)
        sheet.write_string(0, 0, title, styles["title"])
        sheet.write_row(2, 0, table[0], styles["header"])
        with_decimals = {
            place for row in table for place, value in enumerate(row) if type(value) is float and value % 1
        }
        for number, row in enumerate(table[1:], 3):
            for place, value in enumerate(row):
                if type(value) is float and isfinite(value):
                    sheet.write_number(number, place, value, styles["decimal" if place in with_decimals else "whole"])
                elif value is not None:
                    _write(sheet, number, place, value, styles)
        for number, note in enumerate(notes, len(table) + 3):
            # Excel does not fit the height of merged cells to their text.
            sheet.set_row(number, LINE_POINTS * (len(note) // sum(widths) + 1))
            sheet.merge_range(number, 0, number, len(widths) - 1, "", styles["note"])
            sheet.write_string(number, 0, note, styles["note"])

    def close(self, about: Sequence[str]) -> None:
        """Add the About sheet and finish the file."""
        sheet = self.file.add_worksheet("About")
        for number, line in enumerate(about):
            sheet.write_string(number, 0, line)
        try:
            self.file.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _starts(selection: ExportSelection) -> range:
    return range(0, selection.count or 1, SHEET_ROWS)


def _rows(selection: ExportSelection) -> Iterator[tuple[Any, ...]]:
    result = selection.snapshot.con.execute(selection.flat_rows)
    while batch := result.fetchmany(2048):
        yield from batch


def _write(sheet: Worksheet, row: int, place: int, value: Any, styles: dict[str, Any]) -> int:
    """Write one cell, as text if Excel would round it or cannot show it. Return non-zero if text was cut."""
    kind = type(value)
    if (kind is float and isfinite(value)) or (kind is int and abs(value) < EXACT_INTEGERS):
        return sheet.write_number(row, place, value)
    if kind is bool:
        return sheet.write_boolean(row, place, value)
    if kind in (date, datetime) and value.year > FIRST_YEAR:
        return sheet.write_datetime(row, place, value, styles[kind.__name__])
    text = str(value)
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would take this for its own markup, and write it into the sheet unescaped.
        return sheet.write_rich_string(row, place, text[0], text[1], text[2:], styles["text"])
    return sheet.write_string(row, place, text, styles["text"])
