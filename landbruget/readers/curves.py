"""Turns curved and other unusual geometries into plain WKB, through GDAL.

GDAL gets only the geometries, in a file that is written here. It therefore never sees a schema or a link to follow.
It replaces an arc by steps of at most 4 degrees, which loses under 0.1% of a circle's area.
"""

import re
import struct
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.schema.wkb import ARCS, LINE, POINT, POLYGON

COLLECTION, TRIANGLE = 7, 17
MAY_CURVE = range(COLLECTION, 13)
"""The WKB types from GeometryCollection to MultiSurface."""
SRS_NAME = re.compile(rb"""\s(?:[\w.-]+:)?srsName\s*=\s*(?:"[^"]*"|'[^']*')""")
GML_START = b'<?xml version="1.0" encoding="ISO-8859-1"?><FeatureCollection xmlns:gml="http://www.opengis.net/gml/3.2">'


def linearise_wkb(geometry: pa.Array) -> pa.Array:
    """Replace the WKB values of a curve type by their linear form. One that GDAL cannot read stays as it is."""
    headers = pc.binary_slice(geometry, 0, 5)
    curved = [header for header in headers.drop_null().unique().to_pylist() if _wkb_type(header) in MAY_CURVE]
    if not curved:
        return geometry
    rows = pc.is_in(headers, pa.array(curved))
    given = geometry.filter(rows)
    linear = pa.array(linearise_text([value.hex() for value in given.to_pylist()]), pa.binary())
    return pc.replace_with_mask(geometry, rows, pc.coalesce(linear, given))


def _wkb_type(header: bytes) -> int:
    return (int.from_bytes(header[1:], "little" if header[0] else "big") & 0xFFFF) % 1000


def linearise_text(texts: Sequence[str]) -> list[bytes | None]:
    """Read WKT or hexadecimal WKB as linear WKB, with None for what is unreadable."""
    safe = (text if re.fullmatch(r"[\w\s(),.+-]*", text, re.ASCII) else "" for text in texts)
    lines = "".join(f'0,"{" ".join(text.split())}"\n' for text in safe)
    return _read("CSV:", "shapes.csv", f"row,shape\n{lines}".encode(), GEOM_POSSIBLE_NAMES="shape", MAX_LINE_SIZE="-1")


def linearise_gml(elements: Sequence[bytes]) -> list[bytes | None]:
    """Read GML geometry elements as linear WKB, with their axes as written and None for what is unreadable."""
    from pyogrio.errors import DataLayerError, DataSourceError

    member = b"<featureMember><row><shape>%s</shape></row></featureMember>"
    body = GML_START + b"".join(member % SRS_NAME.sub(b"", one) for one in elements) + b"</FeatureCollection>"
    try:
        found = _read("", "shapes.gml", body, DOWNLOAD_SCHEMA="NO", WRITE_GFS="NO", SWAP_COORDINATES="NO")
    except (DataLayerError, DataSourceError):
        found = []
    if len(found) == len(elements):
        return found
    # One bad geometry fails the whole file, so narrow it down.
    half = len(elements) // 2
    return linearise_gml(elements[:half]) + linearise_gml(elements[half:]) if half else [None]


def _read(driver: str, name: str, body: bytes, **options: str) -> list[bytes | None]:
    import pyogrio  # It is slow to import, and most maps have no curves.

    with TemporaryDirectory(prefix="landbruget-") as folder:
        (path := Path(folder, name)).write_bytes(body)
        geometries = pyogrio.raw.read(f"{driver}{path}", columns=[], force_2d=True, **options)[2]
    return [] if geometries is None else _with_linear_members(list(geometries))


def _with_linear_members(geometries: list[bytes | None]) -> list[bytes | None]:
    """Linearise the members of collections.

    pyogrio leaves the curves inside a GeometryCollection as they are, so those are taken out and read again.
    """
    members = {row: _members(one, 0)[0] for row, one in enumerate(geometries) if one and one[1] == COLLECTION}
    flat = [member.hex() for own in members.values() for member in own]
    linear = iter(linearise_text(flat) if flat else ())
    for row, own in members.items():
        read = list(filter(None, islice(linear, len(own))))
        geometries[row] = (
            struct.pack("<BII", 1, COLLECTION, len(own)) + b"".join(read) if len(read) == len(own) else None
        )
    return geometries


def _members(wkb: bytes, start: int) -> tuple[list[bytes], int]:
    """The geometries in GDAL's own flat WKB at `start`, with collections opened, and where it ends."""
    kind, count, end = wkb[start + 1], int.from_bytes(wkb[start + 5 : start + 9], "little"), start + 9
    inner = []
    if kind == POINT:
        end = start + 21
    elif kind in (LINE, ARCS):
        end += 16 * count
    elif kind in (POLYGON, TRIANGLE):
        for _ in range(count):
            end += 4 + 16 * int.from_bytes(wkb[end : end + 4], "little")
    else:
        for _ in range(count):
            found, end = _members(wkb, end)
            inner += found
    return inner if kind == COLLECTION else [wkb[start:end]], end
