"""Reads a place that is given as coordinates."""

import re
from typing import NamedTuple

from landbruget.runtime import duck
from landbruget.runtime.errors import UsageError
from landbruget.schema.columns import CRS
from landbruget.schema.tables import DENMARK

FORMS = "Give longitude and latitude, as in 9.32,56.18, or metres of EPSG:25832, or an address in quotes"


class Place(NamedTuple):
    """A point in EPSG:25832, and what to call it."""

    name: str
    x: float
    y: float


def is_address(text: str) -> bool:
    """Return whether the text has a word in it, which coordinates have not."""
    return bool(re.search(r"[^\W\d_]{2}", text))


def from_coordinates(con: duck.Connection, text: str) -> Place:
    """Read two numbers, in degrees or in metres. In Denmark the eastward one is always the smaller."""
    numbers = re.findall(r"[^\s,;()°NEØneø]+", text)
    if len(numbers) == 4 and re.fullmatch(r"\d+,\d+[\s;,]+\d+,\d+", text.strip()):
        numbers = [".".join(numbers[:2]), ".".join(numbers[2:])]
    if len(numbers) != 2 or not all(re.fullmatch(r"-?\d{1,9}(\.\d+)?", each) for each in numbers):
        raise UsageError(f"Expected a place, but got {text[:80]!r}. {FORMS}.")
    numbers.sort(key=float)
    x, y = map(float, numbers)
    if x > 0 and y < 90:
        point = f"ST_Transform(ST_Point({x}, {y}), 'EPSG:4326', '{CRS}', always_xy := true)"
        x, y = duck.row(con, f"SELECT ST_X(point), ST_Y(point) FROM (SELECT {point} AS point)")
    west, south, east, north = DENMARK
    if not (west <= x <= east and south <= y <= north):
        raise UsageError(f"{text} does not lie in Denmark. {FORMS}.")
    return Place(",".join(numbers), x, y)
