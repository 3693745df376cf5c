"""Plain readings of map documents by lxml and json. Each gives None for what it finds no single meaning in."""

import json
import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from itertools import accumulate
from unicodedata import normalize

import shapely
from lxml import etree

from tests.readers.writers import MULTI, UTM

DOUBLE = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
DEPTHS = {"Point": 0, "LineString": 1, "MultiPoint": 1, "Polygon": 2, "MultiLineString": 2, "MultiPolygon": 3}


@dataclass
class Feature:
    values: dict
    shape: shapely.Geometry | None
    """If it keeps to every rule."""
    points: set | None


def or_none(read):
    @wraps(read)
    def attempt(*arguments):
        irregular = (AssertionError, AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RuntimeError)
        with suppress(*irregular, etree.XMLSyntaxError, shapely.errors.ShapelyError):
            return read(*arguments)
        return None

    return attempt


def same(text, value):
    if isinstance(value, str):
        return (text or "") in (value, normalize("NFC", value), value.removeprefix("\ufeff"))
    if isinstance(value, float):
        return text is None if math.isnan(value) else float(text) == value
    composed = json.loads(normalize("NFC", json.dumps(value, ensure_ascii=False)))
    return text is None if value is None else json.loads(text) in (value, composed)


def _name(element):
    return element.tag.rpartition("}")[2]


@or_none
def gml(body):
    root = etree.fromstring(body, etree.XMLParser(remove_comments=True, remove_pis=True, encoding="utf-8"))
    assert all(_name(member) == "member" and _name(member[0]) == "Marker" and len(member) == 1 for member in root)
    assert set(root.xpath("//@srsName")) <= {UTM} and len(list(root.iter("{*}member"))) == len(root)
    features = [_gml_feature(member[0]) for member in root]
    # Markup among the coordinates may have the row rejected.
    return [replace(each, shape=None) for each in features] if re.search(rb".<[!?]|\d&#|&#49", body) else features


def _gml_feature(element):
    names = Counter(map(_name, element.iter()))
    plain = [each for each in element if not len(each) and names[_name(each)] == 1 and each.tag.startswith("{a}")]
    values = {_name(each): each.text if (each.text or "").strip(" \t\r\n") else None for each in plain}
    holders = [each for each in element if len(each)]
    if len(holders) != 1 or len(holders[0]) != 1 or _name(holders[0]) != "geom" or names["coordinates"]:
        return Feature(values, None, None)
    shape = holders[0][0]
    if any(each.get("srsDimension", "2") != "2" or each.get("href") is not None for each in element.xpath("//*")):
        return Feature(values, None, None)
    return Feature(values, or_none(_gml_shape)(shape), _gml_points(shape))


def _pairs(element):
    words = re.findall(r"[^ \t\r\n]+", element.text)
    assert _name(element) in ("pos", "posList") and not len(element) and all(map(DOUBLE.fullmatch, words))
    assert _name(element) == "posList" or len(words) == 2
    return [_point([float(x), float(y)]) for x, y in zip(words[::2], words[1::2], strict=True)]


@or_none
def _gml_points(shape):
    assert _name(shape) in ("MultiSurface", "MultiCurve", "MultiPoint", "MultiGeometry", *DEPTHS)
    return {point for each in shape.iter("{*}pos", "{*}posList") if each.text for point in _pairs(each)}


def _gml_shape(element):
    name, inner = _name(element), [_name(each) for each in element]
    assert inner
    if name in ("Point", "LineString"):
        (only,) = element
        return getattr(shapely, name)(_line(_pairs(only), 1 + (name == "LineString")))
    assert all(len(each) == 1 for each in element)
    if name == "Polygon":
        assert inner == ["exterior"] + ["interior"] * (len(inner) - 1)
        assert all(_name(ring) == "LinearRing" and len(ring) == 1 for (ring,) in element)
        shell, *holes = (_line(_pairs(ring[0]), 4) for (ring,) in element)
        return shapely.Polygon(shell, holes)
    (kind,) = (kind for kind, names in MULTI.items() if {names} == {(name, member) for member in inner})
    parts = [_gml_shape(part) for (part,) in element]
    assert all(kind in ("GeometryCollection", f"Multi{part.geom_type}") and part.geom_type in DEPTHS for part in parts)
    assert not any(part.geom_type in MULTI for part in parts)
    return getattr(shapely, kind)(parts)


def _line(points, least):
    assert len(points) >= least and (least < 4 or points[0] == points[-1])
    return points


def _point(numbers):
    assert all(type(number) in (int, float) and math.isfinite(number) for number in numbers)
    x, y = map(float, numbers[:2])
    assert not 54 < x < 59, "Danish degrees may be swapped"
    return x, y


def _document(body):
    def unique(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    return json.loads(body.decode(), object_pairs_hook=unique)


def _features(body):
    features = _document(body)["features"]
    assert isinstance(features, list) and features
    return features


def _values(holder):
    return {name: value for name, value in (holder or {}).items() if not name.startswith("_")}


@or_none
def geojson(body):
    return list(map(_geojson_feature, _features(body)))


def _geojson_feature(feature):
    geometry = feature.get("geometry")
    return Feature(_values(feature.get("properties")), or_none(_shape)(geometry), or_none(_geojson_points)(geometry))


def _geojson_points(geometry):
    if geometry["type"].lower() == "geometrycollection":
        return set().union(*map(_geojson_points, _members(geometry["geometries"])))
    return _points(geometry["coordinates"])


def _members(value):
    return value.values() if isinstance(value, dict) else value


def _points(value):
    if not value:
        return set()
    if isinstance(value, list) and type(value[0]) in (int, float):
        return {_point(value[:2])}
    assert not isinstance(value, str)
    return set().union(*map(_points, _members(value)))


def _shape(geometry):
    def nested(value, depth):
        assert isinstance(value, list) and value
        if depth == 0:
            return _point(value)
        inner = [nested(each, depth - 1) for each in value]
        return _line(inner, 4 if "Polygon" in kind else 1 + ("Line" in kind)) if depth == 1 else inner

    kind = geometry["type"]
    return shapely.geometry.shape({"type": kind, "coordinates": nested(geometry["coordinates"], DEPTHS[kind])})


@or_none
def esri(body):
    def points(geometry):
        lists = [geometry.get(name) for name in ("rings", "paths", "points")]
        return _points([*lists, [geometry["x"], geometry["y"]] if geometry.get("x") is not None else None])

    return [
        Feature(_values(each.get("attributes")), None, or_none(points)(each.get("geometry")))
        for each in _features(body)
    ]


@or_none
def topojson(body):
    document = _document(body)
    (item,), transform = document["objects"].values(), document["transform"]
    assert document["type"] == "Topology" and len(transform["scale"]) == len(transform["translate"]) == 2

    def placed(point):
        return [n * a + b for n, a, b in zip(_point(point), *map(_point, map(transform.get, names)), strict=True)]

    def line(numbers):
        if isinstance(numbers[0], list):
            return list(map(line, numbers))
        parts = [arcs[number] if number >= 0 else arcs[~number][::-1] for number in numbers]
        return parts[0] + [point for part in parts[1:] for point in part[1:]]

    def feature(one):
        assert "geometries" not in one
        coordinates = list(map(placed, one["coordinates"])) if "coordinates" in one else line(one["arcs"])
        return _geojson_feature({**one, "geometry": {"type": one["type"], "coordinates": coordinates}})

    names = ("scale", "translate")
    sums = (accumulate(map(_point, arc), lambda a, b: (a[0] + b[0], a[1] + b[1])) for arc in document["arcs"])
    arcs = [list(map(placed, arc)) for arc in sums]
    return list(map(feature, item["geometries"]))
