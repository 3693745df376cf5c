"""Names of coordinate systems, and which way round their axes are."""

import re
from functools import lru_cache

import numpy as np
import pyproj

from landbruget.readers.scanners import Doubles
from landbruget.runtime.errors import ReadError

DEGREES = "EPSG:4326"
CODE = re.compile(r"(EPSG|ESRI)(?::[\d.]*:|/[\d.]+/|\.xml#|:)(\d{4,6})\b", re.IGNORECASE)


@lru_cache(maxsize=256)
def crs_name(spelling: str) -> str:
    """`EPSG:n` for a code, URN, URL, WKT or PROJJSON, heights dropped. A system with no code stays WKT."""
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
def northing_first(spelling: str) -> bool:
    """Whether GML with this `srsName` should have y first. The short spellings mean x first by custom."""
    if not re.match(r"urn:.*EPSG|http.*/def/crs/EPSG", spelling, re.IGNORECASE):
        return False
    return pyproj.CRS(crs_name(spelling)).axis_info[0].direction == "north"


def needs_swap(xy: Doubles, *, otherwise: bool = False) -> bool:
    """Whether y comes first. Servers break the rules both ways, but Danish degrees fit only one way round."""
    sample = xy[:: len(xy) // 100 + 1]

    def danish(longitude: Doubles, latitude: Doubles) -> bool:
        return bool(((longitude > 3) & (longitude < 17) & (latitude > 54) & (latitude < 59)).sum() * 2 > len(sample))

    return danish(*sample.T[::-1]) or (otherwise and not danish(*sample.T))


def in_degrees(xy: Doubles) -> bool:
    """Judged by the majority, so that one stray point cannot decide."""
    sample = xy[:: len(xy) // 100 + 1]
    return bool((np.abs(sample) <= 180).all(axis=1).sum() * 2 > len(sample))
