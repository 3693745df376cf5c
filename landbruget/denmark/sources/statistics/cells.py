"""Turns the cells of a StatBank table into rows, with each variable in the column for its role, such as crop."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

import orjson

from landbruget.readers.jsonstat import Cube, read_cube
from landbruget.readers.rows import records
from landbruget.readers.tables import read_table, trailer
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Records
from landbruget.schema.names import plain

ROLES = {
    "omraade": "area",
    "afgroede": "crop",
    "maengde4": "measure",
    "tal": "measure",
    "enhed": "measure",
    "anvendelse": "use",
    "tid": "period",
}
CONTENTS = "ContentsCode"
"""An axis of one code, the table's id, that the server adds."""


def from_cube(cube: Cube) -> Records:
    """Return one row for each cell of a JSON-stat cube."""
    axes = {name: labels for name, labels in cube.axes.items() if name != CONTENTS or len(labels) > 1}
    shared = {"unit": None if cube.unit == "-" else cube.unit, "updated": cube.updated}
    cells = zip(product(*(labels.items() for labels in axes.values())), cube.values, cube.marks, strict=True)
    roles = [ROLES.get(plain(name), "category") for name in axes]
    rows = records(
        {**_dimensions(roles, place), "value": None if mark == ".." else value, "status": mark, **shared}
        for place, value, mark in cells
    )
    return replace(rows, layer=next(iter(cube.axes.get(CONTENTS, ())), None))


def from_file(path: Path) -> Iterator[Records]:
    """Read a saved CSV, Excel or JSON-stat file. JSON that only describes a table is reported as unread."""
    if path.suffix.lower() in (".csv", ".xlsx"):
        for batch in read_table(path, path.name, ("TID", "INDHOLD"), numbers=("INDHOLD",), totals=True):
            yield replace(records(map(_from_line, batch.rows.to_pylist())), unread=batch.unread)
        return
    try:
        document = orjson.loads(decode(path.read_bytes()))
    except orjson.JSONDecodeError as error:
        raise ReadError(f"Expected JSON-stat, but it is not whole JSON ({error}). Download it again.") from None
    if isinstance(document, dict) and "variables" not in document:
        yield from_cube(read_cube(document.get("dataset", document)))
    else:
        yield from trailer(["JSON without cells"])


def _from_line(line: Mapping[str, str | None]) -> dict[str, str | None]:
    """Return the row for a line of a CSV file, which has labels but no codes."""
    labels = {plain(name): text for name, text in line.items() if name != "_problem"}
    value = labels.pop("indhold")
    roles = [ROLES.get(name, "category") for name in labels]
    dimensions = _dimensions(roles, tuple((None, label or "") for label in labels.values()))
    return {
        **dimensions,
        "status" if value and value.strip() == ".." else "value": value,
        "_problem": line.get("_problem"),
    }


def _dimensions(roles: list[str], place: tuple[tuple[str | None, str], ...]) -> dict[str, str]:
    """Return a cell's id, labels and codes. Variables that share a role are joined, so that cells stay distinct."""
    row = {"cell": "/".join(code or label for code, label in place)}
    for role, (code, label) in zip(roles, place, strict=True):
        for name, text in ((role, label), (f"{role}_code", code)):
            if text:
                row[name] = f"{row[name]} / {text}" if name in row else text
    return row
