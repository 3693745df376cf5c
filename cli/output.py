"""Prints rows to standard output: as a table for people, or as CSV or JSON for programs."""

import json
import math
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from textwrap import wrap
from typing import Annotated, Any

import typer

from cli.terminal import plain, say
from landbruget.runtime.text import FORMULA

Row = Sequence[Any]

TABLE_ROWS = 100
WIDEST_CELL = 300
NARROWEST_CUT = 16
GAP = "  "
NULL = "NULL"
NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)?")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class Format(StrEnum):
    """The values of the `--format` option."""

    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="csv and json hold every row and value in full.")]


def show(names: Sequence[str], rows: Iterable[Row], form: Format) -> None:
    """Print rows in the chosen format. CSV and JSON stream them all; a table shows the first `TABLE_ROWS`."""
    if form is Format.TABLE:
        first = list(islice(rows, TABLE_ROWS + 1))
        show_table(names, first[:TABLE_ROWS])
        if len(first) > TABLE_ROWS:
            say(f"These are the first {TABLE_ROWS} rows. For all of them, use --format csv or json.")
    else:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        _write(_csv(names, rows) if form is Format.CSV else _json(names, rows))


def show_table(names: Sequence[str], rows: Sequence[Row], *, below: Collection[str] = (), null: str = NULL) -> None:
    """Print all rows as a table that fits the terminal. Columns named in `below` are printed under their row."""
    screen = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    inline = [n for n, name in enumerate(names) if name not in below]
    prose = [
        " | ".join(_cell(v, "") for name, v in zip(names, row, strict=True) if name in below and v) for row in rows
    ]
    cells = [[_cell(row[n], null) for n in inline] for row in (names, *rows)]
    numeric = [any(_is_number(row[n]) for row in rows) for n in inline]
    widths = _widths(cells, numeric, screen)
    _write(_grid(cells, prose, widths, numeric, screen) if widths else _records(cells, prose, screen))
    limits = widths or [WIDEST_CELL] * len(inline)
    if any(len(cell) > limit for row in cells for cell, limit in zip(row, limits, strict=True)):
        say("Values that end in … are cut. For whole values, use --format csv or json.")


def _write(lines: Iterable[str]) -> None:
    try:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python flushes once more at exit, and that must not fail either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _text(value: Any) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return _json_value(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def _cell(value: Any, null: str) -> str:
    if value is None:
        return null
    # Twelve digits hide the noise of binary fractions, as in 507.16000000000003.
    text = _text(float(f"{value:.12g}") if isinstance(value, float) and abs(value) < 1e9 else value)
    return f'"{text}"' if text in (NULL, "") else plain(text).replace("\n", "\\n")


def _widths(cells: list[list[str]], numeric: list[bool], screen: int) -> list[int] | None:
    """Return column widths that fit the screen, or None if there are none. Numbers and headers are never cut."""
    widths = [min(max(map(len, column)), WIDEST_CELL) for column in zip(*cells, strict=True)]
    while sum(widths) + len(GAP) * (len(widths) - 1) > screen:
        spare = [n for n, w in enumerate(widths) if not numeric[n] and w > max(NARROWEST_CUT, len(cells[0][n]))]
        if not spare:
            return None
        widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _grid(
    cells: list[list[str]], prose: list[str], widths: list[int], numeric: list[bool], screen: int
) -> Iterator[str]:
    rule = ["-" * width for width in widths]
    for row, under in zip([cells[0], rule, *cells[1:]], ["", "", *prose], strict=True):
        columns = zip(row, widths, numeric, strict=True)
        yield GAP.join(f"{_cut(cell, w):{'>' if right else '<'}{w}}" for cell, w, right in columns).rstrip()
        yield from _under(under, screen)


def _records(cells: list[list[str]], prose: list[str], screen: int) -> Iterator[str]:
    """Yield a line for each value and a blank line between rows, for a table that is too wide for the screen."""
    names, *rows = cells
    margin = max(map(len, names)) + len(GAP)
    for row, under in zip(rows, prose, strict=True):
        for name, cell in zip(names, row, strict=True):
            yield f"{name:{margin}}{_cut(cell, WIDEST_CELL)}"
        yield from _under(under, screen)
        yield ""
    if not rows:
        yield from names


def _under(prose: str, screen: int) -> list[str]:
    return wrap(prose, screen, initial_indent=GAP, subsequent_indent=GAP)


def _csv(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield ",".join(map(_csv_cell, names))
    for row in rows:
        yield ",".join(map(_csv_cell, row))


def _csv_cell(value: Any) -> str:
    """Format a CSV value: null as nothing, empty text as `""`, and a would-be formula after an apostrophe."""
    if value is None:
        return ""
    if _is_number(value):
        return str(value)
    text = CONTROL.sub(lambda found: plain(found[0]), _text(value))
    if re.match(FORMULA, text) and not NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]|^$', text) else text


def _json(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """Yield the lines of a JSON array, with one object on each."""
    keys = [_json_value(name) for name in names]
    pending = "["
    for row in rows:
        yield pending if pending == "[" else f"{pending},"
        pending = "{" + ", ".join(f"{key}: {_json_value(value)}" for key, value in zip(keys, row, strict=True)) + "}"
    yield f"{pending}\n]"


def _json_value(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if _is_number(value) and math.isfinite(value):
        return str(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_json_value, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json_value(_text(key))}: {_json_value(item)}" for key, item in value.items()) + "}"
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.encoder.encode_basestring(_text(value)))
