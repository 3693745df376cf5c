"""Writes vector tiles. At low zooms small shapes are not dropped, but summed up in overview squares."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from math import ceil, log2, pi
from pathlib import Path
from tempfile import TemporaryDirectory

from landbruget.runtime import duck, progress
from landbruget.schema.columns import CRS

EARTH_RADIUS = 6_378_137
WORLD = 2 * pi * EARTH_RADIUS
"""The width of the Web Mercator plane."""
STRETCH = f"cosh(_south / {EARTH_RADIUS})"
"""SQL for the length on that plane of a metre at a shape."""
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
Choose = Callable[[dict[str, str]], Collection[str]]
"""Is given each tile's file name with a digest of what it shows, and returns the names of those to write."""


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
    con: duck.Connection,
    query: str,
    layer: str,
    folder: Path,
    summary: Mapping[str, str] | None = None,
    choose: Choose = set,
) -> Tiling | None:
    """Write `folder/z/x/y.mvt` from a query whose `geometry` is in the lake's CRS. Return None if it has no shapes.

    `summary` names further properties of an overview square: aggregates over the query's columns and `_area_m2`.
    """
    names = [name for name in con.sql(query).columns if name != "geometry" and not name.startswith("_")]
    rows = f"(SELECT *, {_digest(names, 'geometry')} AS _digest FROM ({query}) WHERE NOT ST_IsEmpty(geometry))"
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE boxes AS
        SELECT * EXCLUDE (_box), ST_XMin(_box) AS _west, ST_XMax(_box) AS _east, ST_YMin(_box) AS _south,
            ST_YMax(_box) AS _north
        FROM (
            SELECT * EXCLUDE (geometry), ST_Area(geometry) AS _area_m2, {_mercator(surroundings("geometry"))} AS _box
            FROM {rows})""")
    if tiling := _tiling(con):
        _write_overview(con, {**TOTALS, **(summary or {})}, tiling, folder, choose)
        _write_shapes(con, rows, names, layer, tiling, folder, choose)
    con.execute("DROP TABLE boxes")
    return tiling


def surroundings(geometry: str, metres: float = 0) -> str:
    """Return SQL for a box that still holds a shape when both are reprojected, which bends the box's edges."""
    west, south, east, north = (f"ST_{edge}(ST_Extent({geometry}))" for edge in ("XMin", "YMin", "XMax", "YMax"))
    margin = f"({metres} + (({east} - {west}) ** 2 + ({north} - {south}) ** 2) / {EARTH_RADIUS})"
    return f"ST_MakeEnvelope({west} - {margin}, {south} - {margin}, {east} + {margin}, {north} + {margin})"


def _mercator(geometry: str) -> str:
    return f"ST_Transform({geometry}, '{CRS}', 'EPSG:3857', always_xy := true)"


def _digest(names: Sequence[str], *others: str) -> str:
    return f"hash(hash({', '.join([*map(duck.quote, names), *others])}))"


def _tiling(con: duck.Connection) -> Tiling | None:
    middling = f"median(sqrt(_area_m2) * {STRETCH})"
    side, west, south, east, north = duck.row(
        con, f"SELECT {middling}, min(_west), min(_south), max(_east), max(_north) FROM boxes"
    )
    if side is None:
        return None
    visible = ceil(log2(VISIBLE_PIXELS * WORLD / TILE_PIXELS / max(side, 1)))
    detail = min(max(visible, DETAIL_ZOOMS[0]), DETAIL_ZOOMS[1])
    box = f"ST_Transform(ST_MakeEnvelope({west}, {south}, {east}, {north}), 'EPSG:3857', 'EPSG:4326', true)"
    bounds = duck.row(con, f"SELECT ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box) FROM (SELECT {box} AS box)")
    return Tiling(detail, max(detail + 2, 10), bounds)


def _write_overview(
    con: duck.Connection, summary: Mapping[str, str], tiling: Tiling, folder: Path, choose: Choose
) -> None:
    """Write the zoom levels that show squares. Each shape counts in the square that holds its centre."""
    values = ", ".join(f"{sql} AS {duck.quote(name)}" for name, sql in summary.items())
    zooms = range(LOWEST_ZOOM, tiling.detail_zoom)
    for grid, alike in groupby(zooms, lambda zoom: min(zoom + (zoom <= COUNTRY_ZOOM), tiling.detail_zoom - 2)):
        side = WORLD / 2**grid / TILE_PIXELS * SQUARE_PIXELS
        con.execute(f"""
            CREATE OR REPLACE TEMP TABLE squares AS
            SELECT floor(((_west + _east) / 2 + {WORLD / 2}) / {side})::INT AS _column,
                floor(({WORLD / 2} - (_south + _north) / 2) / {side})::INT AS _row, {values}
            FROM boxes GROUP BY _column, _row""")
        for zoom in alike:
            # Squares divide a tile evenly, so they need no cutting.
            across = (TILE_PIXELS // SQUARE_PIXELS << grid) >> zoom
            size = EXTENT // across
            placed = f"""(
                SELECT *, _column // {across} AS _x, _row // {across} AS _y,
                    _column % {across} * {size} AS _left, _row % {across} * {size} AS _top,
                    {_digest(list(summary), "_column", "_row")} AS _digest
                FROM squares)"""
            _choose(con, placed, zoom, f"grid {grid}", choose)
            corners = [("_left", "_top"), (f"_left + {size}", "_top"), (f"_left + {size}", f"_top + {size}")]
            corners += [("_left", f"_top + {size}"), corners[0]]
            ring = f"ST_MakeLine([{', '.join(f'ST_Point({x}, {y})' for x, y in corners)}])"
            cut = f"SELECT *, ST_MakePolygon({ring}) AS _cut FROM {placed} SEMI JOIN tiles_{zoom} USING (_x, _y)"
            _encode(con, cut, list(summary), OVERVIEW, folder / str(zoom))
    con.execute("DROP TABLE IF EXISTS squares")


def _write_shapes(
    con: duck.Connection, rows: str, names: Sequence[str], layer: str, tiling: Tiling, folder: Path, choose: Choose
) -> None:
    """Write the zoom levels that show the shapes themselves."""
    zooms = range(tiling.detail_zoom, tiling.max_zoom + 1)
    # How far an outline may move, in units of the tile's grid. The last zoom is magnified as the reader goes further
    # in, so it keeps all that its grid can hold.
    tolerances = {zoom: 0.7 if zoom == tiling.max_zoom else 3 for zoom in zooms}
    for zoom, tolerance in tolerances.items():
        _choose(con, _placed("boxes", zoom), zoom, f"tolerance {tolerance}", choose)

    def chosen(table: str, zoom: int) -> str:
        return f"{_placed(table, zoom)} SEMI JOIN tiles_{zoom} USING (_x, _y)"

    box = "_digest, _west, _east, _south, _north"
    needed = " UNION ".join(f"SELECT {box} FROM {chosen('boxes', zoom)}" for zoom in zooms)
    columns = ", ".join([*map(duck.quote, names), box, "geometry AS _shape"])
    # Simplifying without regard to topology is eight times as fast. A shape that it makes invalid is drawn
    # unsimplified. It is reprojected afterwards, when it has fewer points.
    sound = _mercator("if(ST_IsValid(_simple) AND NOT ST_IsEmpty(_simple), _simple, ST_MakeValid(_shape))")
    with spooled(con, f"SELECT {columns} FROM {rows} JOIN ({needed}) USING (_digest)", folder.parent) as shapes:
        for zoom, tolerance in tolerances.items():
            progress.advance("files", f"drawing {layer}, zoom level", zoom - tiling.detail_zoom, len(zooms))
            tile = f"ST_Extent(ST_TileEnvelope({zoom}, _x, _y))"
            # DuckDB cannot spill the tiles that it is building, so each pass builds only every so many columns of them.
            passes = ceil(duck.row(con, f"SELECT count(*) FROM {chosen(shapes, zoom)}")[0] / SHAPES_A_PASS)
            for number in range(passes):
                cut = f"""
                    WITH simple AS (
                        SELECT *, ST_Simplify(_shape, {tolerance * WORLD / 2**zoom / EXTENT} / {STRETCH}) AS _simple
                        FROM {chosen(shapes, zoom)} WHERE _x % {passes} = {number})
                    SELECT *, ST_AsMVTGeom({sound}, {tile}, {EXTENT}, {BUFFER}) AS _cut FROM simple"""
                _encode(con, cut, names, layer, folder / str(zoom))


@contextmanager
def spooled(con: duck.Connection, query: str, scratch: Path) -> Iterator[str]:
    """Yield a query's rows as a table expression that the threads can share. One alone reads a small table."""
    with TemporaryDirectory(dir=scratch) as folder:
        options = "GEOPARQUET_VERSION 'V2', COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE 4096"
        con.execute(f"COPY ({query}) TO {duck.literal(path := Path(folder, 'rows.parquet'))} ({options})")
        yield duck.parquet([path])


def _placed(boxes: str, zoom: int) -> str:
    """Return a table expression with a row for each shape and each tile that its box touches."""
    width = WORLD / 2**zoom
    margin = width / EXTENT * BUFFER

    def tiles(low: str, high: str) -> str:
        edges = f"{low} - {margin}", f"{high} + {margin}"
        first, last = (f"floor(({edge} + {WORLD / 2}) / {width})::INT" for edge in edges)
        return f"unnest(generate_series({first}, {last}))::INT"

    across = f"SELECT *, {tiles('_west', '_east')} AS _x FROM {boxes}"
    return f"(SELECT *, {tiles('-_north', '-_south')} AS _y FROM ({across}))"


def _choose(con: duck.Connection, placed: str, zoom: int, manner: str, choose: Choose) -> None:
    """Leave the table `tiles_<zoom>`, of the tiles to write."""
    digests = con.execute(f"SELECT _x, _y, sum(_digest) FROM {placed} GROUP BY _x, _y").fetchall()
    chosen = choose({f"{zoom}/{x}/{y}.mvt": f"{manner}: {digest:x}" for x, y, digest in digests})
    tiles = [(x, y) for x, y, _ in digests if f"{zoom}/{x}/{y}.mvt" in chosen]
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE tiles_{zoom} AS
        SELECT unnest({[x for x, _ in tiles]}::INT[]) AS _x, unnest({[y for _, y in tiles]}::INT[]) AS _y""")


def _encode(con: duck.Connection, cut: str, names: Sequence[str], layer: str, folder: Path) -> None:
    """Write a tile for each `_x` and `_y` of a query, with the shapes `_cut` in the tile's own grid."""
    feature = f"struct_pack({', '.join(['_cut', *map(duck.quote, names)])})"
    # As a WHERE, the condition would have each shape cut twice.
    result = con.execute(f"""
        SELECT _x, _y, ST_AsMVT({feature}, {duck.literal(layer)}, {EXTENT}, '_cut') FILTER (NOT ST_IsEmpty(_cut))
        FROM ({cut}) GROUP BY _x, _y HAVING bool_or(NOT ST_IsEmpty(_cut))""")
    for x, y, data in iter(result.fetchone, None):
        (folder / str(x)).mkdir(parents=True, exist_ok=True)
        (folder / str(x) / f"{y}.mvt").write_bytes(data)
