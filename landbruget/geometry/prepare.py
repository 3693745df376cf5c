"""Makes incoming geometry valid, metric and canonical. Nothing later repairs or reprojects."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray
from shapely import GeometryType

from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import CRS, Shape
from landbruget.schema.wkb import Geometries, from_wkb

DECIMALS = 6
"""Micrometres. A binary file and its text form differ only beyond that."""
MAX_ORDINATE = 1e12
"""Far beyond the Earth, and far below where GEOS's arithmetic overflows."""
REPAIR_ROUNDS = 3
SINGLE = {"point": GeometryType.POINT, "line": GeometryType.LINESTRING, "polygon": GeometryType.POLYGON}
MULTI = 3
"""What turns the type code of a point, line or polygon into that of its multi form."""
GATHER = {"point": shapely.multipoints, "line": shapely.multilinestrings, "polygon": shapely.multipolygons}
MULTI_OF_ONE = {
    GeometryType.LINESTRING: bytes.fromhex("01 05000000 01000000"),
    GeometryType.POLYGON: bytes.fromhex("01 06000000 01000000"),
}


def prepare(wkb: pa.Array | pa.ChunkedArray, crs: str, shape: Shape, target: str = CRS) -> pa.Table:
    """Repair and reproject each row to `geometry` (WKB in `target`, or null), `repaired`, and the `problem` if null.

    Polygons become multipolygons in GEOS's normal form (shells clockwise, rings and parts in a fixed
    order), and lines become multilines that keep their direction.
    """
    if crs != target or shape != "polygon":
        return _by_geos(wkb, None if crs == target else transformer(crs, target), shape)
    from landbruget.geometry.simple import simple_polygons  # Numba is slow to import.

    wkb = wkb.combine_chunks() if isinstance(wkb, pa.ChunkedArray) else wkb
    simple = simple_polygons(wkb, DECIMALS, MAX_ORDINATE)
    others = simple.is_null()
    plain = {"geometry": simple, "repaired": pa.repeat(False, len(wkb)), "problem": pa.nulls(len(wkb), pa.string())}
    if not others.true_count:
        return pa.table(plain)
    rest = _by_geos(wkb.filter(others), None, shape)
    return pa.table({name: pc.replace_with_mask(plain[name], others, rest[name].combine_chunks()) for name in plain})


def with_envelopes(prepared: pa.ChunkedArray, wkb: pa.ChunkedArray, crs: str) -> pa.Array | pa.ChunkedArray:
    """Fill in each shape that `prepare` refused with its bounding box, if its coordinates can be read."""
    if prepared.null_count == wkb.null_count:
        return prepared
    refused = prepared.is_null().combine_chunks()
    geometries, _ = parse(wkb.filter(refused))
    impossible = _move(geometries, None if crs == CRS else transformer(crs, CRS))
    geometries[impossible | shapely.is_empty(geometries)] = None
    boxes = pa.array(shapely.to_wkb(shapely.envelope(geometries)), prepared.type)
    return pc.replace_with_mask(prepared.combine_chunks(), refused, boxes)


def _by_geos(wkb: pa.Array | pa.ChunkedArray, projection: Any, shape: Shape) -> pa.Table:
    geometries, repaired = parse(wkb)
    problem = np.full(len(wkb), None, dtype=object)

    def reject(rows: NDArray[np.bool_], why: str) -> None:
        problem[rows & np.equal(problem, np.array(None))] = why
        geometries[rows] = None

    reject(repaired & shapely.is_missing(geometries), "malformed geometry")
    reject(shapely.is_missing(geometries) | shapely.is_empty(geometries), "no geometry")
    reject(_move(geometries, projection), "impossible coordinates")

    invalid = ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)
    reject(_repair(geometries, invalid), "irreparable geometry")
    reject(invalid & shapely.is_empty(geometries), "collapsed geometry")
    if shape != "any":
        repaired |= _keep(geometries, shape)
        reject(shapely.is_missing(geometries), f"not a {shape}")
    return pa.table(
        {
            "geometry": _canonical(geometries),
            "repaired": (repaired | invalid) & ~shapely.is_missing(geometries),
            "problem": pa.array(problem, pa.string()),
        }
    )


def parse(wkb: pa.Array | pa.ChunkedArray) -> tuple[Geometries, NDArray[np.bool_]]:
    """Return the geometries, and which were malformed. Those are None, unless closing their rings was enough."""
    geometries, _ = from_wkb(wkb, "ignore")
    malformed = shapely.is_missing(geometries) & wkb.is_valid().to_numpy(zero_copy_only=False)
    geometries[malformed], _ = from_wkb(wkb.filter(malformed), "fix")
    return geometries, malformed


@cache
def transformer(crs: str, target: str) -> Any:
    """Return a pyproj transformer that takes and gives easting or longitude first."""
    import pyproj

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        source = pyproj.CRS(crs)
        if source.is_projected or source.is_geographic:
            return pyproj.Transformer.from_crs(source, target, always_xy=True)
    except pyproj.exceptions.ProjError:
        pass
    raise ReadError(
        f"Expected a known coordinate system, such as {CRS} or EPSG:4326, but saw {crs[:80]!r}. "
        "Save the data with its coordinate system declared."
    )


@np.errstate(invalid="ignore", over="ignore")
def _move(geometries: Geometries, projection: Any) -> NDArray[np.bool_]:
    """Reproject and round in place. Gives the rows that have a coordinate which no place has."""
    before = shapely.get_coordinates(geometries)
    after = before if projection is None else np.column_stack(projection.transform(*before.T))
    after = after.round(DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
    counts = shapely.get_num_coordinates(geometries)
    ends = counts.cumsum()

    def rows_with(ordinates: NDArray[np.bool_]) -> NDArray[np.bool_]:
        found = np.zeros(len(geometries), dtype=bool)
        found[ends.searchsorted(np.flatnonzero(ordinates) // 2, side="right")] = True
        return found

    impossible = rows_with(~(np.abs(after) <= MAX_ORDINATE))
    moved = rows_with(after.view(np.int64) != before.view(np.int64)) & ~impossible
    if moved.any():
        geometries[moved] = shapely.set_coordinates(geometries[moved], after[moved.repeat(counts)])
    return impossible


def _repair(geometries: Geometries, invalid: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Repair in place, and return the rows that stay invalid. A ring that retraces itself can need a second round."""
    invalid = invalid.copy()
    for _ in range(REPAIR_ROUNDS):
        # Repair by structure keeps what a ring winds round twice, which repair by linework would cut out.
        geometries[invalid] = shapely.make_valid(geometries[invalid], method="structure", keep_collapsed=False)
        invalid[np.flatnonzero(invalid)] = ~shapely.is_valid(geometries[invalid])
    return invalid


def _keep(geometries: Geometries, shape: Shape) -> NDArray[np.bool_]:
    """Keep only the parts of the wanted shape, in place. Gives the rows that lost a part or were merged."""
    kinds = shapely.get_type_id(geometries)
    changed = np.zeros(len(geometries), dtype=bool)
    for row in np.flatnonzero(~np.isin(kinds, [GeometryType.MISSING, SINGLE[shape], SINGLE[shape] + MULTI])):
        parts = shapely.get_parts(geometries[row])
        while (shapely.get_type_id(parts) >= GeometryType.MULTIPOINT).any():
            parts = shapely.get_parts(parts)
        wanted = parts[(shapely.get_type_id(parts) == SINGLE[shape]) & ~shapely.is_empty(parts)]
        kept = GATHER[shape](wanted) if len(wanted) else None
        # The polygons of a valid collection may overlap; those of a multipolygon may not.
        overlapping = kept is not None and not kept.is_valid
        geometries[row] = shapely.union_all(wanted) if overlapping else kept
        changed[row] = overlapping or len(wanted) < len(parts)
    return changed


def _canonical(geometries: Geometries) -> pa.Array:
    kinds = shapely.get_type_id(geometries)
    lone = (kinds == GeometryType.MULTIPOINT) & (shapely.get_num_geometries(geometries) == 1)
    geometries[lone] = shapely.get_geometry(geometries[lone], 0)
    areas = np.isin(kinds, [GeometryType.POLYGON, GeometryType.MULTIPOLYGON])
    geometries[areas] = shapely.normalize(geometries[areas])
    wkb = pa.array(shapely.to_wkb(geometries, output_dimension=2, byte_order=1), pa.large_binary())
    # A multi form of one part is that part behind a header, which costs far less than building it.
    headers = pa.array([b"", *MULTI_OF_ONE.values()], pa.large_binary())
    which = np.select([kinds == kind for kind in MULTI_OF_ONE], [1, 2])
    return pc.binary_join_element_wise(headers.take(which), wkb, pa.scalar(b"", pa.large_binary()))
