"""The short cut for plain outlines against GEOS, byte for byte."""

import numpy as np
import pyarrow as pa
import pytest
import shapely

from landbruget.geometry.simple import simple_polygons


def by_geos(multipolygons):
    rounded = shapely.transform(multipolygons, lambda xy: xy.round(6) + 0.0)
    return np.where(shapely.is_valid(rounded), shapely.to_wkb(shapely.normalize(rounded)), None)


def scribbles(rng, points):
    """On a small grid, so that they often touch and retrace themselves."""
    return rng.integers(-2, 4, (6000, points, 2)).astype(float)


def stars(rng, points):
    """Simple until one point is moved onto another, onto an edge or anywhere."""
    angles = np.sort(rng.uniform(0, 2 * np.pi, (1500, points)))
    rings = np.stack([np.cos(angles), np.sin(angles)], axis=2) * rng.uniform(50, 100, (1500, points, 1))
    for ring in rings[500:]:
        moved, other = rng.integers(points, size=2)
        ring[moved] = ring[other] + (ring[other - 1] - ring[other]) * rng.choice([0, 0.5, 3])
    return rings[:, :: rng.choice([1, -1])]


@pytest.mark.parametrize(("scale", "origin"), [(1, 0), (0.1, 6_200_000.3)])
@pytest.mark.parametrize(
    ("make", "points"), [*((scribbles, n) for n in (3, 4, 5, 7)), *((stars, n) for n in (8, 9, 10, 17, 18, 70))]
)
def test_what_is_taken_is_valid_and_normal_as_geos_has_it(make, points, scale, origin):
    polygons = shapely.polygons(make(np.random.default_rng(points), points) * scale + origin)
    polygons = polygons[shapely.get_num_coordinates(polygons) > 3]
    multiple = shapely.multipolygons(polygons[:, None])
    given = np.where(np.arange(len(polygons)) % 2, polygons, multiple)
    ours = simple_polygons(pa.array(shapely.to_wkb(given)), 6, 1e12).to_numpy(zero_copy_only=False)
    theirs, taken = by_geos(multiple), ours.astype(bool)
    assert list(ours[taken]) == list(theirs[taken])
    assert taken.sum() > theirs.astype(bool).sum() / 3


@pytest.mark.parametrize(("scale", "origin"), [(1, 0), (0.1, 6_200_000.3)])
@pytest.mark.parametrize("sizes", [(2,), (4,), (1, 1), (1, 1, 1), (2, 1), (3, 2)])
def test_holes_and_parts_are_taken_only_if_valid_and_in_the_order_of_geos(sizes, scale, origin):
    """On a small grid rings touch, cross, and lie inside the wrong one."""
    rng = np.random.default_rng(sizes)

    def ring(centre, reach):
        corners = rng.choice([4, 4, 5, 8, 9])
        angles = (np.arange(corners) + rng.random()) * rng.choice([2, -2]) * np.pi / corners
        return (centre + reach * np.c_[np.cos(angles), np.sin(angles)]).round() * scale + origin

    def polygon(size):
        centre = rng.integers(0, 4, 2) * 20
        holes = [ring(centre + rng.integers(-4, 5, 2) * 3, rng.choice([2, 2, 3, 7])) for _ in range(size - 1)]
        return shapely.Polygon(ring(centre, rng.choice([3, 10, 20, 20, 20])), holes)

    given = np.array([shapely.MultiPolygon(map(polygon, sizes)) for _ in range(600)])
    ours = simple_polygons(pa.array(shapely.to_wkb(given)), 6, 1e12).to_numpy(zero_copy_only=False)
    theirs, taken = by_geos(given), ours.astype(bool)
    assert list(ours[taken]) == list(theirs[taken])
    assert theirs.astype(bool).sum() / 3 < taken.sum() < len(given)


def test_all_else_is_left_to_geos():
    square = shapely.box(0, 0, 9, 9)
    others = [
        square - shapely.Polygon([(0, 1), (2, 1), (2, 2)]),
        shapely.force_3d(square),
        square.exterior,
        shapely.box(0, 0, 1e13, 1),
    ]
    rows = [b"", None, square.wkb[:-1], shapely.to_wkb(square, byte_order=0), *shapely.to_wkb(others), square.wkb]
    assert simple_polygons(pa.array(rows)[1:], 6, 1e12).is_valid().to_pylist() == [False] * 7 + [True]


def test_a_row_does_not_depend_on_the_one_before():
    centre = shapely.Point(0, 0)
    holed = centre.buffer(100, quad_segs=2) - centre.buffer(10, quad_segs=1)
    assert simple_polygons(pa.array([centre.buffer(10, quad_segs=4).wkb, holed.wkb]), 6, 1e12).null_count == 0
