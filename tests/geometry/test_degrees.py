import numpy as np
import pyarrow as pa
import pyproj
import shapely

from landbruget.geometry.degrees import to_degrees

PROJ = pyproj.Transformer.from_crs(25832, 4326, always_xy=True)


def ours(shapes):
    return shapely.from_wkb(to_degrees(pa.array(shapely.to_wkb([None, *shapes]), pa.binary())[1:]))


def projs(shapes):
    return shapely.transform(shapes, PROJ.transform, interleaved=False)


def test_every_vertex_is_projs_within_denmark_and_far_beyond():
    random = np.random.default_rng(1)
    centres = shapely.points(random.uniform([-2e5, 55e5], [13e5, 69e5], (3000, 2)))
    rings = shapely.difference(shapely.buffer(centres, 300, quad_segs=3), shapely.buffer(centres, 90, quad_segs=1))
    shapes = [shapely.MultiPolygon([ring, shapely.affinity.translate(ring, 700)]) for ring in rings]
    large = shapely.MultiPolygon([shapely.Point(6e5, 62e5).buffer(5000, 400)])
    shapes += [large, None, shapely.MultiPolygon(), centres[0], shapely.MultiLineString([rings[0].exterior])]
    seen, expected = ours(shapes), projs(shapes)
    assert list(shapely.get_type_id(seen)) == list(shapely.get_type_id(expected))
    np.testing.assert_allclose(shapely.get_coordinates(seen), shapely.get_coordinates(expected), rtol=0, atol=1e-10)


def test_polygons_with_a_vertex_near_an_edge_stay_valid_whatever_its_length_and_heading():
    random, shapes = np.random.default_rng(2), []
    for _ in range(2000):
        length = 10 ** random.uniform(1, 4)
        gap = length**2 * 10 ** random.uniform(-9, -6)
        notched = shapely.Polygon([(0, 0), (length, 0), (length, length), (length / 2, gap), (0, length)])
        turned = shapely.affinity.rotate(notched, random.uniform(0, 360))
        shapes.append(shapely.MultiPolygon([shapely.affinity.translate(turned, 6e5, 64e5)]))
    assert shapely.is_valid(shapes).all() and (~shapely.is_valid(projs(shapes))).sum() > 100
    seen = ours(shapes)
    assert shapely.is_valid(seen).all() and {shape.geom_type for shape in seen} == {"MultiPolygon"}
    np.testing.assert_allclose(shapely.area(seen), shapely.area(projs(shapes)), rtol=1e-3)
