"""Distances against GEOS."""

import numpy as np
import pyarrow as pa
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from landbruget.geometry.overlay import Zones
from landbruget.geometry.proximity import Falloff, Near, Reach
from landbruget.runtime.duck import connect
from tests.support.outlines import ORIGIN, blob, load

BASE, OTHERS = Zones("base", "id"), Zones("others", "id")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    con, scratch = connect("spatial"), tmp_path_factory.mktemp("scratch")

    def run(step, base, others):
        load(con, base=base, others=others)
        step.run(con, scratch)
        return con.execute(f"FROM {step.name} ORDER BY ALL").to_arrow_table().to_pylist()

    return run


def anything(random):
    centre, size = ORIGIN + random.uniform(0, 600, 2), random.lognormal(3.5, 1)
    polygon = blob(random, centre, size)
    walk = centre + random.normal(0, size, (random.choice([2, 5, 90]), 2)).cumsum(axis=0)
    return [
        shapely.Point(centre),
        shapely.multipoints(walk[:3]),
        shapely.LineString(walk),
        shapely.MultiLineString([walk, walk[:2] + 150]),
        polygon,
        polygon.difference(shapely.Point(centre).buffer(size / 2)),
        polygon.union(blob(random, centre + 3 * size, size)),
    ][random.integers(7)]


def assert_like_geos(found, base, others, radius):
    metres = shapely.distance(np.array(base)[:, None], np.array(others))
    expected = {(int(b), int(o)): metres[b, o] for b, o in np.argwhere(metres <= radius)}
    assert len(found) == len(expected)
    assert {(row["base"], row["other"]): row["distance_m"] for row in found} == pytest.approx(expected, abs=0.00501)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([0, 30, 100, 500]), st.sampled_from([7, 8000]))
def test_any_two_shapes_are_as_far_apart_as_geos_says(run, seed, radius, tile_size):
    random = np.random.default_rng(seed)
    base, others = ([anything(random) for _ in range(25)] for _ in range(2))
    assert_like_geos(run(Near("near", BASE, OTHERS, radius, tile_size), base, others), base, others, radius)


def test_a_field_on_an_island_is_measured_to_its_shore_and_one_in_the_sea_is_in_it(run):
    random = np.random.default_rng(1)
    island = blob(random, ORIGIN, 900, corners=20_000, roughness=0.002)
    sea = shapely.Point(ORIGIN).buffer(20_000).difference(island)
    fields = [blob(random, ORIGIN + random.uniform(-1200, 1200, 2), 40) for _ in range(60)]
    found = run(Near("near", BASE, OTHERS, 100), fields, [sea])
    assert_like_geos(found, fields, [sea], 100)
    assert 0 < sum(row["distance_m"] == 0 for row in found) < len(found) < len(fields)


def test_the_radius_is_included_and_is_round_at_a_corner(run):
    points = shapely.points([(110, 5), (110.001, 5), (70, 90), (90, 90)])
    found = run(Near("near", BASE, OTHERS, 100), [shapely.box(0, 0, 10, 10)], points)
    assert [(row["other"], row["distance_m"]) for row in found] == [(0, 100), (2, 100)]


def test_sums_follow_geos_whatever_the_tiles_and_pass_over_nulls(run):
    random = np.random.default_rng(2)
    points = shapely.points(ORIGIN + random.uniform(-300, 1300, (200, 2)))
    fields = np.array([blob(random, ORIGIN + random.uniform(0, 1000, 2), 60) for _ in range(40)])
    sources = Zones("others", "id", by="{'dose': id + 0.1::DOUBLE, 'rare': if(id = 3, 2, NULL)::DOUBLE}")
    found = run(Reach("reach", BASE, sources, 200, Falloff(0.5, -0.9)), points, fields)
    assert found == run(Reach("reach", BASE, sources, 200, Falloff(0.5, -0.9), tile_size=9), points, fields)

    metres = shapely.distance(points[:, None], fields)
    shares = np.where(metres <= 200, 0.5 / np.maximum(metres, 1) ** 0.9, 0)
    reached, found = np.flatnonzero(shares.any(axis=1)), pa.Table.from_pylist(found).to_pydict()
    assert found["base"] == reached.tolist()
    assert found["sources"] == [np.flatnonzero(shares[point]).tolist() for point in reached]
    assert found["dose"] == pytest.approx(shares[reached] @ (np.arange(40) + 0.1))
    assert found["rare"] == pytest.approx([2 * share or None for share in shares[reached, 3]])
    assert found["nearest_m"] == pytest.approx(metres[reached].min(axis=1), abs=0.00501)


@pytest.mark.parametrize(("base", "others"), [([], [shapely.Point(0, 0)]), ([shapely.Point(0, 0)], [])])
def test_an_empty_layer_gives_no_rows(run, base, others):
    assert run(Near("near", BASE, OTHERS, 100), base, others) == []
    assert (
        run(Reach("reach", BASE, Zones("others", "id", by="{'a': 1::DOUBLE}"), 9, Falloff(1, -1)), base, others) == []
    )
