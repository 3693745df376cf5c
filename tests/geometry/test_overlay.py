"""The overlay against GEOS, which builds the outlines that the overlay never does."""

import numpy as np
import pyarrow as pa
import pytest
import shapely
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from landbruget.geometry import tiling
from landbruget.geometry.overlay import Areas, Coverage, Overlay, Zones
from landbruget.runtime.duck import connect
from landbruget.runtime.errors import ReadError

ORIGIN = np.array([712_345.67, 6_171_234.89])
BASE = Zones("base", "id")
WITHIN = Zones("projects", "id")
SPLIT = Zones("parcels", "id")
APART = Zones("zones", "id", by="kind")
RANKED = Zones("zones", "id", by="kind", precedence=("c", "a"))
EVERYTHING = (
    Areas("apart", APART),
    Areas("ranked", RANKED, within=WITHIN),
    Areas("pieces", RANKED, within=WITHIN, split=SPLIT),
    Coverage("coverage", SPLIT),
)
KINDS = ("a", "b", "c", None)


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    con, scratch = connect("spatial"), tmp_path_factory.mktemp("scratch")

    def run(measures, *, tile_size=8000, threads=2, shuffle=False, **layers):
        for name, outlines in layers.items():
            ids = np.arange(len(outlines))
            kinds = pa.array([KINDS[i % 4] for i in ids], pa.string())
            rows = pa.table({"id": ids, "kind": kinds, "wkb": pa.array([o.wkb for o in outlines], pa.binary())})
            con.register("given", rows.take(np.random.default_rng(1).permutation(ids)) if shuffle else rows)
            con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT *, ST_GeomFromWKB(wkb) geometry FROM given")
        con.execute(f"SET threads = {threads}")
        Overlay(BASE, measures, tile_size).run(con, scratch)
        assert not list(scratch.iterdir())
        return {m.name: con.execute(f"FROM {m.name} ORDER BY ALL").to_arrow_table().to_pylist() for m in measures}

    return run


def placed(outline):
    return shapely.transform(outline, lambda xy: xy + ORIGIN)


def polygonal(outline):
    parts = shapely.get_parts(shapely.get_parts(outline))
    return shapely.multipolygons(parts[shapely.get_type_id(parts) == 3])


# Corners on a coarse grid give shared edges and vertices; the others give slivers and steep edges.
ordinates = st.one_of(st.integers(0, 6).map(lambda i: i * 50.0), st.integers(0, 300_000).map(lambda i: i / 1000))
points = st.tuples(ordinates, ordinates)
tangles = st.lists(points, min_size=3, max_size=12).map(shapely.Polygon)
boxes = st.builds(lambda a, b: shapely.box(*a, *b), points, points)
rounds = st.builds(
    lambda p, r: shapely.Point(p).buffer(r).difference(shapely.Point(p).buffer(r / 2)),
    points,
    st.integers(1, 400),
)
polygons = (
    st.builds(lambda p, flip: p.reverse() if flip else p, st.one_of(tangles, boxes, rounds), st.booleans())
    .map(lambda outline: polygonal(shapely.make_valid(placed(outline))))
    .filter(lambda outline: outline.is_valid and outline.area > 0)
)


def layer(most):
    return st.lists(polygons, max_size=most)


def cut(a, b):
    return polygonal(a.intersection(b))


def expected(scope, zones, projects, ranked):
    """For each class: its area in the scope, and how much of that is in a project."""
    inside, left, result = shapely.union_all([shapely.Polygon(), *projects]), scope, {}
    for kind in ("c", "a", "b", None):
        union = shapely.union_all([shapely.Polygon(), *zones[KINDS.index(kind) :: 4]])
        part = cut(left, union)
        result[kind] = (part.area, cut(part, inside).area)
        left = polygonal(left.difference(union)) if ranked else left
    return result


def assert_matches(rows, scope, zones, projects, *, ranked):
    found = {row["class"]: row for row in rows}
    assert len(found) == len(rows)
    for kind, (area, within) in expected(scope, zones, projects, ranked).items():
        row = found.get(kind, {})
        assert float(row.get("area_m2", 0)) == pytest.approx(area, abs=0.01)
        assert float(row.get("within_m2", 0)) == pytest.approx(within, abs=0.01)
        if row:
            same = range(KINDS.index(kind), len(zones), 4)
            assert row["zones"] == [i for i in same if cut(scope, zones[i]).area > 0.01]


# The parcel crosses the top of the field's box twice, and runs wholly above it in between.
ARCHES = shapely.Polygon([(0, 0), (0, 100), (50, 0), (0, 150), (0.001, 0), (0.002, 100)])


@settings(phases=[Phase.explicit, Phase.generate])  # Shrinking a failure takes minutes.
@example([placed(shapely.box(0, 0, 50, 50))], [], [], [polygonal(shapely.make_valid(placed(ARCHES)))])
@given(base=layer(3), zones=layer(9), projects=layer(2), parcels=layer(3))
def test_areas_equal_those_of_geos(measure, base, zones, projects, parcels):
    zones = zones + base[:1]  # One zone shares every edge with a base feature.
    result = measure(EVERYTHING, base=base, zones=zones, projects=projects, parcels=parcels)
    for number, outline in enumerate(base):
        rows = {name: [row for row in table if row["base"] == number] for name, table in result.items()}
        assert_matches(rows["apart"], outline, zones, [], ranked=False)
        assert_matches(rows["ranked"], outline, zones, projects, ranked=True)
        for piece, parcel in enumerate(parcels):
            own = [row for row in rows["pieces"] if row["piece"] == piece]
            assert_matches(own, cut(outline, parcel), zones, projects, ranked=True)
        (coverage,) = rows["coverage"]
        covered = cut(outline, shapely.union_all([shapely.Polygon(), *parcels])).area
        repeated = sum(cut(outline, parcel).area for parcel in parcels) - covered
        assert float(coverage["uncovered_m2"]) == pytest.approx(outline.area - covered, abs=0.01)
        assert float(coverage["repeated_m2"]) == pytest.approx(repeated, abs=0.01)


def blobs(seed, count, radius):
    random = np.random.default_rng(seed)
    centres = shapely.points(random.uniform(0, 3000, (count, 2)) + ORIGIN)
    discs = shapely.buffer(centres, random.uniform(0.3, 1, count) * radius, quad_segs=12)
    # On a centimetre grid half of all areas are rounding ties, which the last bit of a sum decides.
    return list(shapely.set_precision(discs, 0.01))


def test_neither_tiles_nor_threads_nor_row_order_nor_spilling_change_the_result(measure, monkeypatch):
    layers = {
        "base": blobs(1, 700, 90),
        "zones": blobs(2, 300, 200),
        "projects": blobs(3, 9, 700),
        "parcels": blobs(4, 400, 150),
    }
    whole = measure(EVERYTHING, threads=1, **layers)
    monkeypatch.setattr(tiling, "MEMORY_BYTES", 100_000)
    assert measure(EVERYTHING, tile_size=37, threads=3, shuffle=True, **layers) == whole
    base, zones = np.array(layers["base"]), np.array(layers["zones"])
    a, b = shapely.STRtree(zones).query(base, "intersects")
    real = shapely.area(shapely.intersection(base[a], zones[b])) > 0.01
    assert {(row["base"], zone) for row in whole["apart"] for zone in row["zones"]} == set(
        zip(a[real], b[real], strict=True)
    )


def test_zones_that_only_touch_are_no_overlap(measure):
    field = shapely.box(0, 0, 100, 100)
    beside, corner, sliver = (
        shapely.box(100, 0, 200, 100),
        shapely.box(-9, -9, 0, 0),
        shapely.box(0, 99.99992, 100, 200),
    )
    around = shapely.box(-50, -50, 150, 150).difference(field)
    touching = [placed(zone) for zone in (beside, corner, sliver, around)]
    result = measure((Areas("apart", APART), Coverage("coverage", APART)), base=[placed(field)], zones=touching)
    assert result["apart"] == []
    (coverage,) = result["coverage"]
    assert (float(coverage["dropped_m2"]), float(coverage["uncovered_m2"])) == (0.008, 9999.992)


def test_slivers_that_add_up_to_an_overlap_in_a_piece_are_kept(measure):
    # Dropped, they would leave a piece with more area within projects than it has of projects.
    zones = [shapely.box(0, 0, 50.0002, 40), shapely.box(0, 60, 50.0002, 100)]
    layers = {"base": [shapely.box(0, 0, 100, 100)], "projects": zones, "parcels": [shapely.box(50, 0, 100, 100)]}
    (row,) = measure((Areas("pieces", WITHIN, split=SPLIT),), **layers)["pieces"]
    assert float(row["area_m2"]) == 0.016


def coast(vertices, phase=0.0):
    angle = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    radius = 10_000 + 900 * np.sin(angle * 37 + phase) + 20 * np.sin(angle * 2003)
    return placed(shapely.Polygon(np.column_stack([np.cos(angle), np.sin(angle)]) * radius[:, None]))


def test_a_zone_of_200_000_vertices_is_measured_in_bounded_memory(measure):
    zone, steps = coast(200_000), np.arange(-12_000, 12_000, 150)
    x, y = (axis.ravel() for axis in np.meshgrid(steps + ORIGIN[0], steps + ORIGIN[1]))
    rows = measure((Areas("apart", APART),), base=list(shapely.box(x, y, x + 150, y + 150)), zones=[zone])["apart"]
    assert float(sum(row["area_m2"] for row in rows)) == pytest.approx(zone.area, abs=0.05)


def test_two_huge_outlines_are_measured_against_each_other(measure):
    base, zones = coast(100_000), [coast(100_000, 1), coast(50_000, 2)]
    result = measure((Areas("apart", APART), Areas("merged", Zones("zones", "id"))), base=[base], zones=zones)
    areas = [float(row["area_m2"]) for row in result["apart"] + result["merged"]]
    assert areas == pytest.approx([base.intersection(z).area for z in [*zones, shapely.union_all(zones)]], abs=0.01)


def test_a_huge_base_is_measured_against_many_scattered_classes(measure):
    # Going round the whole base for each class would take minutes.
    base, steps = coast(200_000), np.arange(-12_000, 12_000, 200)
    x, y = (axis.ravel() for axis in np.meshgrid(steps + ORIGIN[0], steps + ORIGIN[1]))
    owners = Areas("owners", Zones("zones", "id", by="id % 4999"))
    rows = measure((owners,), base=[base], zones=list(shapely.box(x, y, x + 200, y + 200)))["owners"]
    assert float(sum(row["area_m2"] for row in rows)) == pytest.approx(base.area, abs=0.05)


def test_stacked_copies_of_a_zone_with_many_holes_count_once(measure):
    x, y = np.mgrid[5:100:10, 5:100:10].reshape(2, -1)
    sieve = shapely.box(0, 0, 100, 100).difference(shapely.multipolygons(shapely.box(x, y, x + 1, y + 2)))
    merged = (Areas("merged", Zones("zones", "id")),)
    (row,) = measure(merged, base=[shapely.box(0, 0, 50, 200)], zones=[sieve] * 300)["merged"]
    assert row["area_m2"] == 5000 - 50 * 2


def test_a_line_among_the_zones_is_refused(measure):
    with pytest.raises(ReadError, match="expected two-dimensional polygons"):
        measure(
            (Areas("apart", APART),),
            base=[shapely.box(0, 0, 1, 1)],
            zones=[shapely.LineString([(0, 0), (1, 1)])],
        )
