import contextlib
import json
import random
from xml.sax.saxutils import escape

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from landbruget.readers.esri import read_esri
from landbruget.readers.geojson import read_geojson
from landbruget.readers.gml import read_gml
from landbruget.runtime.errors import ReadError
from tests.readers import writers
from tests.readers.writers import column, esri_page, geojson_page, gml_geometry, gml_page, shapes, tag

ROUNDS = 250

texts = st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn", "Mn")), max_size=8).filter(str.strip)
features = st.lists(
    st.tuples(st.none() | writers.geometries, st.dictionaries(st.sampled_from(["a", "b.c", "æ"]), texts)),
    max_size=4,
)


def as_gml(listed):
    return gml_page(
        *(
            "".join(tag(f"a:{name}", escape(value)) for name, value in values.items())
            + (tag("a:geom", gml_geometry(shape, f'srsName="{writers.UTM}"')) if shape else "")
            for shape, values in listed
        )
    )


@given(features, st.booleans())
def test_features_come_back_bit_for_bit(listed, heights):
    written = [(shapely.force_3d(shape, 7) if heights else shape, values) for shape, values in listed]
    gml = as_gml(written).replace(b"srsName", b'srsDimension="3" srsName' if heights else b"srsName")
    for records in (read_gml(gml), read_geojson(geojson_page(*written, indent=1 if heights else None))):
        assert column(records, "_geometry") == [shapely.to_wkb(shape, byte_order=1) for shape, _ in listed]
        rows = records.rows.drop(["_id", "_geometry", "_problem"]).to_pylist() or [{}] * len(listed)
        assert [{k: v for k, v in row.items() if v} for row in rows] == [values for _, values in listed]


def test_coordinates_are_the_doubles_that_float_gives():
    rng = random.Random(1)
    numbers = ["9007199254740993", "9007199254740992.5", "-0.0", "2.2250738585072011e-308", "0." + "0" * 30 + "1"]
    while len(numbers) < 40_000:
        digits = str(rng.randrange(10 ** rng.randint(1, 22)))
        point = rng.randint(1, len(digits))
        numbers.append(f"{rng.choice(['', '-'])}{digits[:point]}.{digits[point:] or 0}{rng.choice(['', '', 'E-3'])}")
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    expected = [shapely.LineString([(float(x), float(y)) for x, y in pairs]).wkb]
    gml = gml_page(tag("a:geom", tag("gml:LineString", tag("gml:posList", " ".join(numbers)))))
    geojson = geojson_page(({"type": "LineString", "coordinates": "@"}, {})).replace(
        b'"@"', json.dumps(pairs).replace('"', "").encode()
    )
    assert column(read_gml(gml), "_geometry") == column(read_geojson(geojson), "_geometry") == expected


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=12), st.randoms())
def test_shuffled_esri_rings_make_the_same_shape(missing, rng):
    frames = [shapely.box(-n, -n, 7 + n, 7 + n) for n in (3, 2, 1)]
    holes = shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in missing])
    shape = shapely.orient_polygons((frames[0] - frames[1]) | (frames[2] - holes), exterior_cw=True)
    rings = [list(ring.coords) for ring in shapely.get_rings(shapely.get_parts(shape))]
    rng.shuffle(rings)
    (read,) = shapes(read_esri(esri_page({"rings": rings})))
    assert read.normalize() == shape.normalize()


DONUT = shapely.box(1000, 0, 1009.5, 9).difference(shapely.box(1001, 1, 1002, 2))
SAMPLE = [
    (shapely.MultiPolygon([DONUT]), {"navn": 'Vår & "byg"'}),
    (shapely.GeometryCollection([shapely.Point(1e22, 1 / 3), DONUT]), {}),
    (shapely.MultiPoint([(1, 2), (3, 4)]), {"n": "1"}),
    (shapely.MultiLineString([[(1, 2), (3, 4)]]), {"n": "2"}),
]
RINGS = [list(ring.coords) for ring in shapely.get_rings(DONUT)]
BODIES = {
    read_gml: as_gml(SAMPLE),
    read_geojson: geojson_page(*SAMPLE, crs=writers.named_crs()),
    read_esri: esri_page(
        {"rings": RINGS}, {"x": 1, "y": 2}, {"paths": RINGS}, {"points": RINGS[0]}, spatialReference={"wkid": 25832}
    ),
}


@pytest.mark.parametrize("read", BODIES)
def test_a_body_cut_anywhere_is_refused(read):
    for length in range(len(BODIES[read])):
        with pytest.raises(ReadError):
            read(BODIES[read][:length])


def flipped(body, rng):
    damaged = bytearray(body)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(damaged))
        damaged[at : at + rng.randint(0, 2)] = rng.choice([rng.randbytes(1), body[at - 9 : at - 7], b""])
    return bytes(damaged)


def regrafted(body, rng):
    """Still well-formed, but with parts moved, renamed or removed."""
    if body.startswith(b"<"):
        root = etree.fromstring(body)
        for _ in range(rng.randint(1, 3)):
            one, other = rng.sample(list(root.iter())[1:], 2)
            if rng.random() < 0.5:
                one.tag = other.tag
            else:
                other.insert(0, etree.fromstring(etree.tostring(one)))
        return etree.tostring(root)

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    document = json.loads(body)
    for _ in range(rng.randint(1, 3)):
        spots = [spot for spot in places(document) if not isinstance(spot[0][spot[1]], float)]
        (holder, key), (other, other_key) = rng.choices(spots, k=2)
        holder[key] = json.loads(json.dumps(rng.choice([other[other_key]] * 4 + [None, [], {}, 1])))
    return json.dumps(document).encode()


@pytest.mark.parametrize("damage", [flipped, regrafted])
@pytest.mark.parametrize("read", BODIES)
def test_a_damaged_body_gives_an_error_or_sound_rows(read, damage):
    rng, readable = random.Random(2), 0
    for _ in range(ROUNDS):
        with contextlib.suppress(ReadError):
            rows = read(damage(BODIES[read], rng)).rows
            rows.validate(full=True)
            geometries = rows["_geometry"].drop_null().to_pylist()
            assert not shapely.is_missing(shapely.from_wkb(geometries, on_invalid="fix")).any()
            readable += 1
    assert readable > 10
