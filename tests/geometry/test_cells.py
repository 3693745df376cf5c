"""Cells against the h3 library and GEOS."""

import h3
import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st

from landbruget.geometry import hexagons
from landbruget.geometry.cells import Cells
from landbruget.geometry.overlay import Zones
from landbruget.runtime.duck import connect
from landbruget.schema.tables import DENMARK
from tests.support.outlines import ORIGIN, blob, cell_areas, cell_at, hexagon, load

WEST, SOUTH, EAST, NORTH = DENMARK
RESOLUTIONS = (7, 8, 9, 10)


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    con, scratch = connect("spatial"), tmp_path_factory.mktemp("scratch")

    def run(outlines, **options):
        load(con, base=outlines)
        Cells("pieces", Zones("base", "id"), RESOLUTIONS, **options).run(con, scratch)
        rows = con.execute("SELECT base, resolution, lower(hex(cell)), area_m2, share FROM pieces").fetchall()
        return {(base, resolution, cell): (area, share) for base, resolution, cell, area, share in rows}

    return run


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 2**32), st.integers(WEST, EAST), st.integers(SOUTH, NORTH))
@example(0, WEST, NORTH)
@example(1, WEST, SOUTH)
@example(2, EAST, NORTH)
@example(3, EAST, SOUTH)
def test_the_pieces_are_those_of_h3_and_geos_anywhere_in_denmark(pieces, seed, x, y):
    random = np.random.default_rng(seed)
    outlines = [blob(random, random.normal((x, y), 2000), size) for size in (0.5, 20, 80, 150)]
    ring = blob(random, (x, y), 300).difference(shapely.Point(x, y).buffer(130))
    outlines.append(ring.union(blob(random, (x + 5000, y), 30)))
    expected = {
        (number, resolution, cell): area
        for number, outline in enumerate(outlines)
        for resolution in RESOLUTIONS
        for cell, area in cell_areas(outline, resolution).items()
    }
    found = pieces(outlines)
    assert {key: area for key, (area, _) in found.items()} == pytest.approx(expected, abs=0.001)
    shares = {key: area / outlines[key[0]].area for key, area in expected.items()}
    assert {key: share for key, (_, share) in found.items()} == pytest.approx(shares, abs=0.001)
    assert pieces(outlines, tile_size=2) == found


def test_land_where_a_child_sticks_out_belongs_to_another_coarse_cell_than_its_parent(pieces):
    parent = cell_at(*ORIGIN, 7)
    outside = [hexagon(child).difference(hexagon(parent)) for child in h3.cell_to_children(parent, 8)]
    field = max(outside, key=shapely.area).representative_point().buffer(5)
    cells = {resolution: cell for _, resolution, cell in pieces([field])}
    assert h3.cell_to_parent(cells[8], 7) == parent != cells[7]


def test_a_sliver_without_measurable_area_keeps_its_whole_share(pieces):
    found = pieces([shapely.box(*ORIGIN, *ORIGIN + 0.001)])
    assert found == {(0, resolution, cell_at(*ORIGIN, resolution)): (0, 1) for resolution in RESOLUTIONS}


def test_a_spike_across_the_country_draws_only_the_cells_along_it(pieces, monkeypatch):
    drawn, draw = [], hexagons._outlines
    monkeypatch.setattr(hexagons, "_outlines", lambda cells: drawn.append(len(cells)) or draw(cells))
    spike = shapely.Polygon([(500_000, 6_100_000), (500_100, 6_100_000), (600_000, 6_200_000)])
    found = pieces([spike])
    assert sum(area for (_, resolution, _), (area, _) in found.items() if resolution == 10) == pytest.approx(spike.area)
    assert sum(drawn) < 60_000  # Its box holds 800,000.


def test_centres_and_areas_are_those_of_h3_anywhere_in_denmark():
    places = [(x, y) for x in np.linspace(WEST, EAST, 5) for y in np.linspace(SOUTH, NORTH, 5)]
    cells = [cell_at(x, y, resolution) for x, y in places for resolution in RESOLUTIONS]
    found = hexagons.centres(np.array([h3.str_to_int(cell) for cell in cells], np.uint64)).to_pydict()
    assert found["cell_m2"] == pytest.approx([h3.cell_area(cell, "m^2") for cell in cells], rel=1e-7, abs=0.01)
    assert np.allclose(np.transpose([found["latitude"], found["longitude"]]), list(map(h3.cell_to_latlng, cells)))


def test_no_fields_give_no_pieces(pieces):
    assert pieces([]) == {}
