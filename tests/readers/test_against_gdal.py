"""Our readers against GDAL, on seeded variants of each format that they read themselves."""

import json
import random
from itertools import pairwise

import numpy as np
import pyogrio
import pytest
import shapely

from landbruget.readers.files import read_file
from tests.readers.writers import column, geojson_page, gml_page, named_crs, shapes, tag

WORDS = {"utf-8": "Vårbyg Ł Ж", "iso-8859-1": "Rødkløver", "iso-8859-2": "Łąka", "windows-1251": "Нива"}


def polygons(rng):
    """One to three polygons as lists of rings: stars, some with a hole, and some of those with an island."""

    def star(x, radius):
        angles = np.linspace(0, 2 * np.pi, rng.randint(7, 10))[:-1]
        reach = [radius * rng.uniform(0.8, 1) for _ in angles]
        points = np.round(np.column_stack([x + reach * np.cos(angles), 6_200_000 + reach * np.sin(angles)]), 2).tolist()
        return [*points, points[0]][:: rng.choice([1, -1])]

    found = []
    for x in rng.sample(range(500_000, 505_000, 500), rng.randint(1, 2)):
        depth = rng.randrange(3)
        found += [[star(x, 200), star(x, 100)][: depth + 1], *[[star(x, 40)]] * (depth == 2)]
    return found


def gml(rng, features, encoding):
    name, y_first = rng.choice([("EPSG:25832", False), ("urn:ogc:def:crs:EPSG::3044", True), ("EPSG:3044", False)])
    heights = rng.choice([[], [7.5]])

    def ring(points):
        points = [[*(point[::-1] if y_first else point), *heights] for point in points]
        spelled = [" ".join(map(str, point)) for point in points]
        stated = f'srsDimension="{2 + len(heights)}"'
        lists = [tag("gml:posList", " ".join(piece), stated) for piece in (spelled, spelled[:3], spelled[2:])]
        first = tag(rng.choice(["gml:LineStringSegment", "gml:Arc", "gml:ArcString"]), lists[1])
        curve = tag("gml:Curve", tag("gml:segments", first + tag("gml:LineStringSegment", lists[2])))
        return rng.choice(
            [
                tag("gml:LinearRing", lists[0]),
                tag("gml:LinearRing", "".join(tag("gml:pos", one) for one in spelled)),
                tag("gml:LinearRing", tag("gml:coordinates", " ".join(one.replace(" ", ",") for one in spelled))),
                tag("gml:Ring", tag("gml:curveMember", curve)),
            ]
        )

    def surface(rings):
        inside = tag("gml:exterior", ring(rings[0])) + "".join(tag("gml:interior", ring(one)) for one in rings[1:])
        patch = tag("gml:Surface", tag("gml:patches", tag("gml:PolygonPatch", inside)))
        return tag("gml:surfaceMember", rng.choice([tag("gml:Polygon", inside), patch]))

    members = (
        tag("a:navn", word) + tag("a:g", tag("gml:MultiSurface", "".join(map(surface, parts)), f'srsName="{name}"'))
        for parts, word in features
    )
    return gml_page(*members).decode().replace("UTF-8", encoding).encode(encoding)


def geojson(rng, features, _):
    more = rng.choice([[], [7.5], [7.5, 1]])

    def geometry(parts):
        parts = [[[point + more for point in ring] for ring in rings] for rings in parts]
        each = [{"type": "Polygon", "coordinates": rings} for rings in parts]
        several = [{"type": "MultiPolygon", "coordinates": parts}, {"type": "GeometryCollection", "geometries": each}]
        return rng.choice(several + each * (len(each) == 1))

    listed = ((geometry(parts), {"navn": word}) for parts, word in features)
    return geojson_page(*listed, indent=rng.choice([None, 1]), crs=named_crs())


def esri(rng, features, _):
    flags = {flag: True for flag in ("hasZ", "hasM") if rng.random() < 0.5}

    def geometry(parts):
        rings = [[point + [3.0] * len(flags) for point in ring] for rings in parts for ring in rings]
        return {"rings": rng.sample(rings, len(rings)), **flags}

    head = {"geometryType": "esriGeometryPolygon", "spatialReference": {"wkid": 25832}, **flags}
    fields = [{"name": "navn", "type": "esriFieldTypeString"}]
    listed = [{"attributes": {"navn": word}, "geometry": geometry(parts)} for parts, word in features]
    return json.dumps({**head, "fields": fields, "features": listed}).encode()


def topojson(rng, features, _):
    arcs, quantized = [], rng.random() < 0.7

    def arc(points):
        backwards = rng.random() < 0.5
        points = np.array(points[::-1] if backwards else points)
        steps = np.diff(((points - [500_000, 6_200_000]) / [0.01, 0.005]).round().astype(int), axis=0, prepend=0)
        arcs.append((steps if quantized else points).tolist())
        return ~(len(arcs) - 1) if backwards else len(arcs) - 1

    def ring(points):
        return [arc(points[start : end + 1]) for start, end in pairwise([0, rng.randint(1, 4), len(points) - 1])]

    geometries = [
        {"type": "MultiPolygon", "arcs": [list(map(ring, rings)) for rings in parts], "properties": {"navn": word}}
        for parts, word in features
    ]
    transform = {"transform": {"scale": [0.01, 0.005], "translate": [500_000, 6_200_000]}} if quantized else {}
    objects = {"a": {"type": "GeometryCollection", "geometries": geometries}}
    return json.dumps({"type": "Topology", "crs": named_crs(), **transform, "objects": objects, "arcs": arcs}).encode()


def outline(shape):
    return shapely.multipolygons(shapely.get_parts(shape)).normalize()


@pytest.mark.filterwarnings("ignore:Measured", "ignore:.*too many members")
@pytest.mark.parametrize(
    ("write", "driver"), [(gml, ""), (geojson, "GeoJSON:"), (esri, "ESRIJSON:"), (topojson, "TopoJSON:")]
)
def test_generated_variants_are_read_as_gdal_reads_them(tmp_path, write, driver):
    for seed in range(25):
        rng = random.Random(seed)
        encoding = rng.choice(list(WORDS))
        features = [(polygons(rng), f"{WORDS[encoding]} {n}") for n in range(3)]
        path = tmp_path / f"{seed}.{'json' if driver else 'gml'}"
        path.write_bytes(write(rng, features, encoding))
        # GDAL's own XML parser lacks most encodings, so it gets the same text in UTF-8.
        same = path.with_stem(f"{seed}-utf-8")
        same.write_bytes(path.read_bytes().decode("utf-8" if driver else encoding).replace(encoding, "utf-8").encode())
        options = {} if driver else {"DOWNLOAD_SCHEMA": "NO", "WRITE_GFS": "NO"}
        meta, _, theirs, (words,) = pyogrio.raw.read(f"{driver}{same}", columns=["navn"], force_2d=True, **options)
        (ours,) = read_file(path)
        assert (ours.crs, column(ours, "navn")) == (meta["crs"], list(words)), seed
        for one, other in zip(shapes(ours), shapely.from_wkb(theirs), strict=True):
            # GDAL places an arc's points by the axes as it sees them, so only the areas agree closely.
            assert one.area == pytest.approx(other.area, rel=1e-4), seed
            assert shapely.hausdorff_distance(outline(one), outline(other)) < (0.5 if write is gml else 1e-6), seed
            assert shapely.get_num_geometries(one) == shapely.get_num_geometries(other), seed
