"""Parses untrusted WKB safely, for the readers and the geometry repair."""

import struct

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray

Geometries = NDArray[np.object_]

MAX_DEPTH = 1000
"""GEOS reads collections by recursion, and crashes if they nest deeply enough."""
HEADER_BYTES = 9
POINT, LINE, POLYGON, ARCS = 1, 2, 3, 8
HAS_Z, HAS_M, HAS_SRID = 1 << 31, 1 << 30, 1 << 29
INTEGERS = (struct.Struct(">I"), struct.Struct("<I"))
"""By the byte that opens a geometry."""


@np.errstate(invalid="ignore")
def from_wkb(wkb: pa.Array | pa.ChunkedArray, on_invalid: str) -> tuple[Geometries, NDArray[np.bool_]]:
    """Return the geometries, None where unreadable, and which of those are curved."""
    raw = wkb.to_numpy(zero_copy_only=False)
    for row in np.flatnonzero(pc.binary_length(wkb).fill_null(0).to_numpy() > HEADER_BYTES * MAX_DEPTH):
        if not _kinds(raw[row]):
            raw[row] = None
    geometries, curved = _parse(raw, on_invalid)
    # A curve inside a collection is read, and then fails whatever is done with it.
    for row in np.flatnonzero(shapely.get_type_id(geometries) == shapely.GeometryType.GEOMETRYCOLLECTION):
        kinds = _kinds(raw[row])
        curved[row] = max(kinds, default=0) >= ARCS
        if curved[row] or not kinds:
            geometries[row] = None
    return geometries, curved


def _parse(raw: NDArray[np.object_], on_invalid: str) -> tuple[Geometries, NDArray[np.bool_]]:
    try:
        return shapely.from_wkb(raw, on_invalid=on_invalid), np.zeros(len(raw), np.bool_)
    except NotImplementedError:  # One curve fails the whole call, so narrow it down.
        if len(raw) == 1:
            return np.array([None]), np.array([True])
        geometries, curved = zip(*(_parse(half, on_invalid) for half in np.array_split(raw, 2)), strict=True)
        return np.concatenate(geometries), np.concatenate(curved)


def _kinds(wkb: bytes) -> set[int]:
    """Return the types in it, or none if it is broken or too deep.

    Follows the headers as GEOS does, in all their forms.
    """
    at, members_left, kinds = 0, [1], set()
    try:
        while 0 < len(members_left) <= MAX_DEPTH:
            if not members_left[-1]:
                members_left.pop()
                continue
            members_left[-1] -= 1
            integer = INTEGERS[wkb[at]].unpack_from
            (code,) = integer(wkb, at + 1)
            iso, kind = divmod(code & 0xFFFF, 1000)
            kinds.add(kind)
            point_bytes = 16 + 8 * bool(iso in (1, 3) or code & HAS_Z) + 8 * bool(iso in (2, 3) or code & HAS_M)
            at += 9 if code & HAS_SRID else 5
            if kind == POINT:
                at += point_bytes
            elif kind in (LINE, ARCS):
                at += 4 + point_bytes * integer(wkb, at)[0]
            elif kind == POLYGON:
                (rings,), at = integer(wkb, at), at + 4
                for _ in range(rings):
                    at += 4 + point_bytes * integer(wkb, at)[0]
            else:
                members_left.append(integer(wkb, at)[0])
                at += 4
    except (IndexError, struct.error):
        return set()
    return set() if members_left else kinds
