"""The fields on a map, coloured by crop, pesticide load, well protection or peat."""

import shutil
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from landbruget.denmark.gold.pesticides.fields import STATUSES
from landbruget.export.attribution import Attribution
from landbruget.export.snapshot import Snapshot
from landbruget.report.pages.map.layers import FIELDS, OUTLINES, PESTICIDES, write_land, write_year
from landbruget.report.site import Page, Site
from landbruget.runtime.errors import UsageError

LIBRARY = ("maplibre-gl.js", "maplibre-gl.css")


def prepare(site: Site) -> dict[str, object]:
    """Write the map's tiles and outlines, and return its template's variables."""
    snapshot, years = site.denmark, []
    for year in _years(snapshot, site.year):
        read = [*snapshot.versions(FIELDS, str(year)), *snapshot.versions(PESTICIDES, str(year - 1))]
        years.append(site.data(f"fields-{year}", [v.meaning for v in read], partial(write_year, snapshot, year)))
    if not any(years):
        return {"table": FIELDS}
    site.data("maplibre", distribution("maplibre").version, _copy_library)
    places = site.data("land", [v.meaning for v in snapshot.versions(OUTLINES)], partial(write_land, snapshot))
    data = {"years": list(filter(None, years)), "places": places, "statuses": STATUSES}
    return {"attribution": Attribution.of(snapshot, [FIELDS, PESTICIDES, OUTLINES]), "data": data}


def _years(snapshot: Snapshot, chosen: int | None) -> list[int]:
    """Return the years to map: the newest, and the newest with pesticide figures, which come years late."""
    mapped = [int(version.partition) for version in snapshot.versions(FIELDS)]
    if chosen is not None:
        if chosen not in mapped:
            available = ", ".join(map(str, mapped)) or "none yet"
            raise UsageError(f"The lake has no field map of {chosen}. It has {available}.")
        return [chosen]
    sprayed = [int(v.partition) + 1 for v in snapshot.versions(PESTICIDES) if v.filled.get("estimated_load_per_ha")]
    return sorted({*mapped[-1:], *[year for year in sprayed if year in mapped][-1:]}, reverse=True)


def _copy_library(folder: Path) -> None:
    for name in LIBRARY:
        shutil.copyfile(str(distribution("maplibre").locate_file(f"maplibre/srcjs/{name}")), folder / name)


PAGE = Page("Map", 10, prepare)
