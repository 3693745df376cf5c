"""Writes vector tiles. At low zooms small shapes are not dropped, but summed up in overview squares."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, log2, pi
from pathlib import Path

from landbruget.runtime import duck, progress
from landbruget.schema.columns import CRS

WORLD = 2 * pi * 6_378_137
"""The width of the Web Mercator plane."""
TILE_PIXELS = 512
EXTENT = 4096
BUFFER = 32
LOWEST_ZOOM = 4
DETAIL_ZOOMS = (6, 11)
"""The bounds on the first zoom that shows the shapes themselves."""
VISIBLE_PIXELS = 2.5
SQUARE_PIXELS = 4
COUNTRY_ZOOM = 6
"""Up to here the whole country is in view and has few squares, so they can be half the size."""
SHAPES_A_PASS = 150_000
OVERVIEW = "overview"
TOTALS = {"features": "count(*)", "area_ha": "round(sum(_area_m2) / 10000, 2)"}


@dataclass(frozen=True)
class Tiling:
    """The zoom levels and bounds of a set of tiles."""

    detail_zoom: int
    """The shapes appear at this zoom. Below it is the overview."""
    max_zoom: int
    bounds: tuple[float, float, float, float]
    """West, south, east and north in degrees."""
    lowest_zoom: int = LOWEST_ZOOM


def write_tiles(
    con: duck.Connection, query: str, layer: str, folder: Path, summary: Mapping[str, str] | None = None
) -> Tiling | None:
    """Write `folder/z/x/y.mvt` from a query whose `geometry` is in the lake's CRS. Return None if it has no shapes.

    `summary` names further properties of an overview square: aggregates over the query's columns and `_area_m2`.
    """
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE shapes AS
        SELECT *, ST_XMin(_shape) AS _west, ST_XMax(_shape) AS _east, ST_YMin(_shape) AS _south,
            ST_YMax(_shape) AS _north
        FROM (
            SELECT * EXCLUDE (geometry), ST_Area(geometry) AS _area_m2,
                ST_Transform(geometry, '{CRS}', 'EPSG:3857', always_xy := true) AS _shape
            FROM ({query}) WHERE NOT ST_IsEmpty(geometry))""")
    if tiling := _tiling(con):
        for zoom in range(LOWEST_ZOOM, tiling.max_zoom + 1):
            progress.advance(
                "files", f"drawing {layer}, zoom level", zoom - LOWEST_ZOOM, tiling.max_zoom + 1 - LOWEST_ZOOM
            )
            if zoom < tiling.detail_zoom:
                grid = min(zoom + (zoom <= COUNTRY_ZOOM), tiling.detail_zoom - 2)
                squares = _squares(grid, {**TOTALS, **(summary or {})})
                _write_zoom(con, squares, OVERVIEW, zoom, folder, tolerance=0)
            else:
                # The last zoom is magnified as the reader goes further in, so it keeps all that its grid can hold.
                _write_zoom(con, "shapes", layer, zoom, folder, tolerance=0.7 if zoom == tiling.max_zoom else 3)
    con.execute("DROP TABLE shapes")
    return tiling


def _tiling(con: duck.Connection) -> Tiling | None:
    side, west, south, east, north = duck.row(
        con, "SELECT median(sqrt(ST_Area(_shape))), min(_west), min(_south), max(_east), max(_north) FROM shapes"
    )
    if side is None:
        return None
    visible = ceil(log2(VISIBLE_PIXELS * WORLD / TILE_PIXELS / max(side, 1)))
    detail = min(max(visible, DETAIL_ZOOMS[0]), DETAIL_ZOOMS[1])
    box = f"ST_Transform(ST_MakeEnvelope({west}, {south}, {east}, {north}), 'EPSG:3857', 'EPSG:4326', true)"
    bounds = duck.row(con, f"SELECT ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box) FROM (SELECT {box} AS box)")
    return Tiling(detail, max(detail + 2, 10), bounds)


def _squares(zoom: int, summary: Mapping[str, str]) -> str:
    """Return a table expression over the overview squares. Each shape counts in the square that holds its centre."""
    side = WORLD / 2**zoom / TILE_PIXELS * SQUARE_PIXELS
    values = ", ".join(f"{sql} AS {duck.quote(name)}" for name, sql in summary.items())
    return f"""(
        SELECT *, _west AS _east, _south AS _north,
            ST_MakeEnvelope(_west - {side / 2}, _south - {side / 2}, _west + {side / 2}, _south + {side / 2}) AS _shape
        FROM (
            SELECT (_column + 0.5) * {side} AS _west, (_row + 0.5) * {side} AS _south, {values}
            FROM (
                SELECT floor((_west + _east) / 2 / {side}) AS _column, floor((_south + _north) / 2 / {side}) AS _row,
                    * EXCLUDE (_shape, _west, _east, _south, _north)
                FROM shapes)
            GROUP BY _column, _row))"""


def _write_zoom(con: duck.Connection, rows: str, layer: str, zoom: int, folder: Path, tolerance: float) -> None:
    """Write the tiles of one zoom level. `tolerance` is how far an outline may move, in units of the tile's grid."""
    width = WORLD / 2**zoom
    margin = width / EXTENT * BUFFER * (layer != OVERVIEW)
    names = ", ".join(duck.quote(name) for name in con.sql(f"FROM {rows}").columns if not name.startswith("_"))

    def tiles(low: str, high: str) -> str:
        first, last = (f"floor(({edge} + {WORLD / 2}) / {width})::INT" for edge in (low, high))
        return f"unnest(generate_series({first}, {last}))"

    # Simplifying without regard to topology is eight times as fast. A shape that it makes invalid is drawn
    # unsimplified.
    sound = "if(ST_IsValid(_simple) AND NOT ST_IsEmpty(_simple), _simple, ST_MakeValid(_shape))"
    box = f"ST_Extent(ST_TileEnvelope({zoom}, _x::INT, _y::INT))"
    # DuckDB cannot spill the tiles that it is building, so each pass builds only every so many columns of them.
    passes = 1 if layer == OVERVIEW else ceil(duck.row(con, f"SELECT count(*) FROM {rows}")[0] / SHAPES_A_PASS)
    for pass_number in range(passes):
        result = con.execute(f"""
            WITH across AS (SELECT *, {tiles(f"_west - {margin}", f"_east + {margin}")} AS _x FROM {rows}),
            simple AS (
                SELECT *, ST_Simplify(_shape, {tolerance * width / EXTENT}) AS _simple
                FROM across WHERE _x % {passes} = {pass_number}),
            placed AS (
                SELECT *, {sound} AS _sound, {tiles(f"-_north - {margin}", f"-_south + {margin}")} AS _y FROM simple),
            cut AS (SELECT _x, _y, {names}, ST_AsMVTGeom(_sound, {box}, {EXTENT}, {BUFFER}) AS _cut FROM placed)
            -- As a WHERE, the condition would have each shape cut twice.
            SELECT _x, _y, ST_AsMVT(struct_pack(_cut, {names}), {duck.literal(layer)}, {EXTENT}, '_cut')
                FILTER (NOT ST_IsEmpty(_cut))
            FROM cut GROUP BY _x, _y HAVING bool_or(NOT ST_IsEmpty(_cut))""")
        for x, y, data in iter(result.fetchone, None):
            (folder / str(zoom) / str(x)).mkdir(parents=True, exist_ok=True)
            (folder / str(zoom) / str(x) / f"{y}.mvt").write_bytes(data)
