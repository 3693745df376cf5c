"""Names of coordinate systems, and which way round their axes are."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pyproj

from landbruget.readers.scanners import Doubles
from landbruget.readers.tree import Mask
from landbruget.runtime.errors import ReadError

Box = tuple[float, float, float, float]

DEGREES = "EPSG:4326"
WORLD: Box = (-180, -90, 180, 90)
ANY_DEGREES: Box = (-360, -90.001, 360, 90.001)
DANISH_WATERS: Box = (3, 54, 17, 59)
DANISH_LAND: Box = (8, 54.5, 15.3, 57.8)
MARGIN = (35, 20)
"""Degrees of longitude and latitude by which a system may be used beyond its area, as one UTM zone is for Greenland."""
CODE = re.compile(r"(EPSG|ESRI)(?::[\d.]*:|/[\d.]+/|\.xml#|:)(\d{4,6})\b", re.IGNORECASE)


@lru_cache(maxsize=256)
def crs_name(spelling: str) -> str:
    """Return `EPSG:n` for a code, URN, URL, WKT or PROJJSON, without heights. A system with no code stays WKT."""
    try:
        if spelling.rstrip().endswith("]"):
            system = pyproj.CRS.from_wkt(spelling)
        elif spelling.startswith("{"):
            system = pyproj.CRS.from_json(spelling)
        elif re.search(r"CRS:?84h?$", spelling, re.IGNORECASE):
            return DEGREES
        elif code := CODE.search(spelling):
            system = pyproj.CRS.from_authority(code[1].upper(), code[2])
        else:
            raise ValueError
        if len(system.axis_info) > 2:
            system = system.to_2d()
        if system.equals(DEGREES, ignore_axis_order=True):
            return DEGREES
        return f"EPSG:{number}" if (number := system.to_epsg()) else system.to_wkt()
    except (pyproj.exceptions.CRSError, ValueError):
        raise ReadError(
            f"Expected a known coordinate system such as EPSG:25832, but saw {spelling[:80]!r}. "
            "Save the data again with its EPSG code."
        ) from None


@lru_cache(maxsize=256)
def axis_count(spelling: str) -> int:
    """Return the number of axes of a system that `crs_name` knows, heights included."""
    code = CODE.search(spelling)
    with suppress(pyproj.exceptions.CRSError):
        return len(pyproj.CRS.from_authority(code[1].upper(), code[2]).axis_info) if code else 2
    return 2


@lru_cache(maxsize=256)
def northing_first(spelling: str) -> bool:
    """Whether GML with this `srsName` should have y first. The short spellings mean x first by custom."""
    if not re.match(r"urn:.*EPSG|http.*/def/crs/EPSG", spelling, re.IGNORECASE):
        return False
    return pyproj.CRS(crs_name(spelling)).axis_info[0].direction == "north"


@lru_cache(maxsize=256)
def _system(crs: str) -> tuple[pyproj.CRS, pyproj.Transformer | None, Box]:
    """The system, its way to degrees if it is projected, and the area that it is meant for."""
    system = pyproj.CRS(crs)
    area = system.area_of_use.bounds if system.area_of_use else WORLD
    try:
        base = system.geodetic_crs if system.is_projected else None
        return system, pyproj.Transformer.from_crs(system, base, always_xy=True) if base else None, area
    except pyproj.exceptions.ProjError:
        raise ReadError(f"The projection of {crs[:80]!r} is not supported. Save the data in EPSG:25832.") from None


def to_degrees(xy: Doubles, crs: str) -> Doubles:
    """Convert to longitude and latitude on the system's own datum, which is exact enough to tell where a map lies."""
    inverse = _system(crs)[1]
    return np.column_stack(inverse.transform(*xy.T)) if inverse else xy


def is_projected(crs: str) -> bool:
    """True unless the system is in degrees."""
    return _system(crs)[1] is not None


def in_metres(crs: str) -> bool:
    """True if the system's unit is the metre."""
    return _system(crs)[0].axis_info[0].unit_name == "metre"


def _within(points: Doubles, box: Box) -> Mask:
    x, y = points.T
    return (x >= box[0]) & (y >= box[1]) & (x <= box[2]) & (y <= box[3])


@np.errstate(invalid="ignore")
def possible(xy: Doubles, crs: str) -> Mask:
    """Mark the points that lie in or around the area that the system is meant for."""
    _, inverse, (west, south, east, north) = _system(crs)
    if not inverse:
        return _within(xy, ANY_DEGREES)
    longitude, latitude = to_degrees(xy, crs).T
    near = (longitude - west + MARGIN[0]) % 360 <= ((east - west) % 360 or 360) + 2 * MARGIN[0]
    near &= (latitude >= south - MARGIN[1]) & (latitude <= north + MARGIN[1])
    return near & ~_within(xy, DANISH_WATERS) & ~_within(xy[:, ::-1], DANISH_WATERS)


def needs_swap(xy: Doubles, crs: str | None, *, y_first: bool = False, is_gml: bool = False) -> bool:
    """Whether y comes first. `y_first` is what the file states, which holds unless only the other order fits Denmark.

    Programs break the rules both ways for degrees, and in GML for any system. Elsewhere the stated order gives
    way only if it is impossible.
    """
    crs, sample = crs or DEGREES, xy[:: len(xy) // 100 + 1]
    stated, other = (sample[:, ::-1], sample) if y_first else (sample, sample[:, ::-1])

    def mostly_in(box: Box, points: Doubles) -> bool:
        return bool(_within(to_degrees(points, crs), box).sum() * 2 > len(sample))

    if mostly_in(DANISH_WATERS, stated) or not mostly_in(DANISH_WATERS, other):
        return y_first
    _, inverse, area = _system(crs)
    covers_denmark = _within(np.reshape(DANISH_LAND, (2, 2)), area).all()
    is_overruled = (
        not inverse or not possible(stated, crs).any() or (is_gml and covers_denmark and mostly_in(DANISH_LAND, other))
    )
    return y_first != bool(is_overruled)


def one_system(names: Iterable[str | None]) -> str | None:
    """Return the one system among those that a document's geometries name, if they name any."""
    systems = sorted({name for name in names if name})
    if len(systems) > 1:
        raise ReadError(
            f"Expected one coordinate system, but saw both {systems[0][:80]} and {systems[1][:80]}. "
            "Export all features in EPSG:25832."
        )
    return systems[0] if systems else None


def in_degrees(xy: Doubles) -> bool:
    """True if most points look like degrees, so that one stray point cannot decide."""
    sample = xy[:: len(xy) // 100 + 1]
    return bool((np.abs(sample) <= 180).all(axis=1).sum() * 2 > len(sample))
