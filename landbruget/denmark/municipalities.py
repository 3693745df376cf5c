"""Turns what a user gives as `--area` into a box: a municipality's name or code, or four coordinates.

The names, codes and boxes in `municipalities.csv` are from Dataforsyningen's DAWA (free basic data, 2026). Each box is
the one in degrees, reprojected to EPSG:25832 and rounded outwards.
"""

import csv
import math
import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path

from landbruget.runtime.errors import UsageError
from landbruget.schema.areas import Area, Box
from landbruget.schema.tables import DANISH_WATERS, DENMARK

OTHER_NAMES = {"Copenhagen": "0101", "Kbh": "0101", "Elsinore": "0217", "Ertholmene": "0411"}
DEGREES = (3, 53, 17, 59)
"""The longitudes and latitudes that a box in degrees must lie within."""
FORMS = (
    "Give a municipality's name or code, as in Lemvig or 665, or a box as west,south,east,north: "
    "in degrees, as in 8.2,56.4,8.4,56.6, or in metres of EPSG:25832"
)


def municipalities() -> dict[str, Area]:
    """Return the box around each municipality, by its four-digit code."""
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    return {code: Area(name, (int(w), int(s), int(e), int(n))) for code, name, w, s, e, n in rows}


def find_area(given: str | int) -> Area:
    """Return the area that `given` stands for, or raise UsageError with the nearest names."""
    text, known = str(given).strip(), municipalities()
    if text.isdecimal():
        if area := known.get(text.zfill(4)):
            return area
        raise UsageError(f"No municipality has the code {text[:20]}. {FORMS}.")
    if re.fullmatch(r"[-+\d.,;\s()\[\]]*", text):
        return _box(text)
    named = {_plain(area.name): area for area in known.values()}
    named |= {_plain(name): known[code] for name, code in OTHER_NAMES.items()}
    if area := named.get(wanted := _plain(text)):
        return area
    holding = [name for name in named if len(wanted) > 2 and wanted in name]
    similar = get_close_matches(wanted, named, 3, cutoff=0.5) or get_close_matches(wanted, named, 3, cutoff=0)
    nearest = list(dict.fromkeys(named[name].name for name in (*holding, *similar)))[:5]
    raise UsageError(f"No municipality is called {text[:60]!r}. The nearest: {', '.join(nearest)}. {FORMS}.")


def _plain(name: str) -> str:
    """Reduce a name to what its spellings share: `Århus`, `Aarhus Kommune` and `arhus` all give `arhu`."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("æ", "ae").replace("ø", "oe"))
    letters = re.sub(r"[^a-z]|(regions)?kommune|municipality( of)?", "", letters)
    return re.sub(r"(?<=a)[ae]|(?<=o)e|s$", "", letters)


def _box(text: str) -> Area:
    words = re.findall(r"[^,;\s()\[\]]+", text)
    try:
        west, south, east, north = map(float, words)
    except ValueError:
        raise UsageError(f"Expected an area, but got {text[:80]!r}. {FORMS}.") from None
    name = ",".join(words)
    if not (west < east and south < north):
        raise UsageError(f"Expected west below east and south below north, but got {name}. {FORMS}.")

    def lies_in(extent: tuple[float, ...]) -> bool:
        return extent[0] <= west and extent[1] <= south and east <= extent[2] and north <= extent[3]

    if lies_in(DEGREES):
        from pyproj import Transformer  # It is slow to import, and a name does not need it.

        to_metres = Transformer.from_crs(4326, 25832, always_xy=True)
        west, south, east, north = to_metres.transform_bounds(west, south, east, north)
    elif not lies_in(DANISH_WATERS):
        hint = " Put the longitude or easting first." if west > south else ""
        raise UsageError(f"The box {name} does not lie in Denmark.{hint} {FORMS}.")
    if east < DENMARK[0] or north < DENMARK[1] or west > DENMARK[2] or south > DENMARK[3]:
        raise UsageError(f"The box {name} does not lie in Denmark. {FORMS}.")
    box: Box = math.floor(west), math.floor(south), math.ceil(east), math.ceil(north)
    return Area(name, box)
