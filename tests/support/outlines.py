"""Random outlines, and the H3 pieces that GEOS and the h3 library make of them."""

import h3
import numpy as np
import pyarrow as pa
import pyproj
import shapely

ORIGIN = np.array([712_345.67, 6_171_234.89])
TO_METRES = pyproj.Transformer.from_crs(4326, 25832, always_xy=True)


def blob(random, centre, size, corners=None, roughness=0.4):
    corners = corners or random.choice([4, 9, 70])
    angles = (np.arange(corners) + random.uniform(0, 0.9, corners)) * 2 * np.pi / corners
    radii = size * random.uniform(1 - roughness, 1 + roughness, (corners, 1))
    return shapely.Polygon(centre + radii * np.column_stack([np.cos(angles), np.sin(angles)]))


def load(con, **layers):
    """A table of `id` and `geometry` for each list of shapes."""
    for name, outlines in layers.items():
        wkb = pa.array([outline.wkb for outline in outlines], pa.binary())
        con.register("given", pa.table({"id": np.arange(len(outlines)), "wkb": wkb}))
        con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT id, ST_GeomFromWKB(wkb) geometry FROM given")


def hexagon(cell):
    latitudes, longitudes = np.transpose(h3.cell_to_boundary(cell))
    return shapely.Polygon(np.column_stack(TO_METRES.transform(longitudes, latitudes)))


def cell_at(x, y, resolution):
    longitude, latitude = TO_METRES.transform(x, y, direction="INVERSE")
    return h3.latlng_to_cell(latitude, longitude, resolution)


def cell_areas(outline, resolution):
    """Spreads from a cell in each part to the neighbours, for as long as they overlap."""
    waiting = {cell_at(*part.representative_point().coords[0], resolution) for part in shapely.get_parts(outline)}
    areas = {}
    while waiting:
        cell = waiting.pop()
        areas[cell] = hexagon(cell).intersection(outline).area
        if areas[cell]:
            waiting |= set(h3.grid_ring(cell, 1)) - set(areas)
    return {cell: area for cell, area in areas.items() if area >= 0.00005}
