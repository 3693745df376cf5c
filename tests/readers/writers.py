"""Small writers of the three wire formats, and shapes to feed them."""

import json

import shapely
from hypothesis import strategies as st
from shapely.geometry import mapping

UTM = "urn:ogc:def:crs:EPSG::25832"
NAMESPACES = 'xmlns:wfs="http://www.opengis.net/wfs/2.0" xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:a="a"'
SQUARE = "500000 6200000 500010 6200000 500010 6200010 500000 6200010 500000 6200000"
MULTI = {
    "MultiPoint": ("MultiPoint", "pointMember"),
    "MultiLineString": ("MultiCurve", "curveMember"),
    "MultiPolygon": ("MultiSurface", "surfaceMember"),
    "GeometryCollection": ("MultiGeometry", "geometryMember"),
}

ordinates = st.one_of(st.floats(1e3, 1e7), st.integers(10**6, 10**10).map(lambda n: n / 1000), st.floats(-1e300, -1e3))
positions = st.tuples(ordinates, ordinates)
rings = st.lists(positions, min_size=3, max_size=6).map(lambda points: [*points, points[0]])
points = positions.map(shapely.Point)
lines = st.lists(positions, min_size=2, max_size=5).map(shapely.LineString)
polygons = st.builds(shapely.Polygon, rings, st.lists(rings, max_size=2))
geometries = st.one_of(
    points,
    lines,
    polygons,
    st.lists(points, min_size=1, max_size=3).map(shapely.MultiPoint),
    st.lists(lines, min_size=1, max_size=3).map(shapely.MultiLineString),
    st.lists(polygons, min_size=1, max_size=3).map(shapely.MultiPolygon),
    st.lists(points | lines | polygons, min_size=1, max_size=3).map(shapely.GeometryCollection),
)


def shapes(records):
    return list(shapely.from_wkb(records.rows["_geometry"].to_pylist()))


def column(records, name):
    return records.rows[name].to_pylist()


def tag(name, content="", attributes=""):
    return f"<{name} {attributes}>{content}</{name}>" if attributes else f"<{name}>{content}</{name}>"


def ring(numbers, role="exterior", attributes=""):
    return tag(f"gml:{role}", tag("gml:LinearRing", tag("gml:posList", numbers, attributes)))


def gml_geometry(shape, attributes=""):
    def numbers(part):
        return " ".join(repr(value) for point in part.coords for value in point)

    if shape.geom_type in MULTI:
        name, member = MULTI[shape.geom_type]
        members = "".join(tag(f"gml:{member}", gml_geometry(part)) for part in shape.geoms)
        return tag(f"gml:{name}", members, attributes)
    if shape.geom_type == "Polygon":
        holes = "".join(ring(numbers(hole), "interior") for hole in shape.interiors)
        return tag("gml:Polygon", ring(numbers(shape.exterior)) + holes, attributes)
    holder = "gml:pos" if shape.geom_type == "Point" else "gml:posList"
    return tag(f"gml:{shape.geom_type}", tag(holder, numbers(shape)), attributes)


def gml_page(*features, layer="Marker"):
    """Each feature is the XML inside its element."""
    members = "".join(
        tag("wfs:member", tag(f"a:{layer}", content, f'gml:id="{layer}.{number}"'))
        for number, content in enumerate(features)
    )
    return ('<?xml version="1.0" encoding="UTF-8"?>' + tag("wfs:FeatureCollection", members, NAMESPACES)).encode()


def geojson_page(*features, indent=None, **members):
    """Each feature is a shape or a geometry object, and its properties."""
    listed = [
        {
            "type": "Feature",
            "id": f"Marker.{number}",
            "geometry": mapping(shape) if isinstance(shape, shapely.Geometry) else shape,
            "properties": properties,
        }
        for number, (shape, properties) in enumerate(features)
    ]
    document = {"type": "FeatureCollection", "features": listed, **members}
    return json.dumps(document, indent=indent, ensure_ascii=False).encode()


def esri_page(*geometries, **members):
    features = [{"attributes": {"OBJECTID": number}, "geometry": one} for number, one in enumerate(geometries)]
    return json.dumps({"features": features, **members}).encode()


def named_crs(name=UTM):
    return {"type": "name", "properties": {"name": name}}
