"""A WFS 2.0 that behaves like GeoServer, alone or behind Datafordeler's gateway, or like MapServer."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import ClassVar
from urllib.parse import urlencode
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
from lxml import etree

from landbruget.demo import API_KEY, render
from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import Filter, Sort, View
from landbruget.demo.values import Array, text

XML = '<?xml version="1.0" encoding="UTF-8"?>'
WFS = "http://www.opengis.net/wfs/2.0"
GML = "http://www.opengis.net/gml/3.2"
FES = "{http://www.opengis.net/fes/2.0}"
OWS = "http://www.opengis.net/ows/1.1"
GML_FORMAT = "application/gml+xml; version=3.2"
GML_FORMATS = (GML_FORMAT, "text/xml; subtype=gml/3.2", "gml32")
JSON_FORMATS = ("application/json", "json")
ASKS = {"getcapabilities": "index", "describefeaturetype": "schema"}
NOT_REPLICATED = ("resourceid", "propertyname")
MEMBER = re.compile(rb'(.*?) gml:id="[^"]*">(.*)<ms:msGeometry>.*<gml:pos>(.*)</gml:pos>.*</ms:msGeometry>(.*)')
MAPSERVER_POINT = (
    f'%s><gml:boundedBy><gml:Envelope srsName="{render.CRS}"><gml:lowerCorner>%s</gml:lowerCorner>'
    "<gml:upperCorner>%s</gml:upperCorner></gml:Envelope></gml:boundedBy>"
    f'<ms:msGeometry><gml:Point srsName="{render.CRS}"><gml:pos>%s</gml:pos></gml:Point></ms:msGeometry>%s%s'
).encode()
XSD_TYPES = {
    pa.string(): "string",
    pa.bool_(): "boolean",
    pa.int32(): "int",
    pa.int64(): "long",
    pa.float64(): "double",
    pa.timestamp("ms", "UTC"): "dateTime",
}


@dataclass(frozen=True)
class Wfs(Service):
    formats: ClassVar[tuple[str, ...]] = GML_FORMATS

    def subject(self, request: Request) -> tuple[str, str | None]:
        hits = request.query.get("resulttype", "").lower() == "hits"
        asks = ASKS.get(request.query.get("request", "").lower(), "count" if hits else "page")
        return asks, request.query.get("typenames") or request.query.get("typename")

    def answer(self, request: Request, view: View) -> Response:
        operation = request.query.get("request", "")
        if operation.lower() == "getcapabilities":
            return self._capabilities(request, view)
        if operation.lower() not in ("describefeaturetype", "getfeature"):
            raise BadRequestError(f"No such operation: {operation}")
        asks, names = self.subject(request)
        known = view.layers
        wanted = (names or "").split(",") if asks == "schema" else [names or ""]
        if unknown := [name for name in wanted if name not in known]:
            raise BadRequestError(f"Feature type {unknown[0]} unknown", "typeName")
        if asks == "schema":
            return _schema([known[name] for name in wanted], view)
        self._check(request)
        return self.features(request, replace(view, filter=_filter(request)), known[wanted[0]], hits=asks == "count")

    def features(self, request: Request, view: View, layer: Layer, *, hits: bool) -> Response:
        raise NotImplementedError

    def error(self, error: BadRequestError) -> Response:
        report = (
            f'{XML}<ows:ExceptionReport xmlns:ows="{OWS}" version="2.0.0">'
            f'<ows:Exception exceptionCode="InvalidParameterValue" locator="{error.parameter}">'
            f"<ows:ExceptionText>{escape(str(error))}</ows:ExceptionText>"
            "</ows:Exception></ows:ExceptionReport>"
        )
        return Response(report.encode(), "application/xml", 400)

    def _check(self, request: Request) -> None:
        """Refuse options that the replica does not implement, so that no test passes because one was ignored."""
        query = request.query
        if query.get("outputformat", GML_FORMAT).lower() not in self.formats:
            raise BadRequestError(f"Failed to find response for output format {query['outputformat']}", "outputFormat")
        if not query.get("srsname", render.CRS).endswith((":25832", "/25832")):
            raise BadRequestError("This replica serves EPSG:25832 only", "srsName")
        if query.get("version", "2.0.0") != "2.0.0":
            raise BadRequestError("This replica speaks WFS 2.0.0 only", "version")
        for name in NOT_REPLICATED:
            if name in query:
                raise BadRequestError(f"This replica does not implement {name}", name)

    def _capabilities(self, request: Request, view: View) -> Response:
        def constraint(name: str, value: object) -> str:
            default = f"<ows:NoValues/><ows:DefaultValue>{value}</ows:DefaultValue>"
            return f'<ows:Constraint name="{name}">{default}</ows:Constraint>'

        def parameter(name: str, values: tuple[str, ...]) -> str:
            allowed = "".join(f"<ows:Value>{value}</ows:Value>" for value in values)
            allowed = f"<ows:AllowedValues>{allowed}</ows:AllowedValues>"
            return f'<ows:Parameter name="{name}">{allowed}</ows:Parameter>'

        def operation(name: str, details: str = "") -> str:
            get = f"<ows:DCP><ows:HTTP><ows:Get xlink:href={quoteattr(_link(request))}/></ows:HTTP></ows:DCP>"
            return f'<ows:Operation name="{name}">{get}{details}</ows:Operation>'

        get_feature = (
            parameter("resultType", ("results", "hits"))
            + parameter("outputFormat", self.formats)
            + constraint("PagingIsTransactionSafe", "FALSE")
            + constraint("CountDefault", view.store.cap)
        )
        types = "".join(
            f"<FeatureType {_xmlns(layer)}><Name>{name}</Name><Title>{name.partition(':')[2]}</Title>"
            f"<DefaultCRS>{render.CRS}</DefaultCRS><ows:WGS84BoundingBox>"
            "<ows:LowerCorner>8.07 54.56</ows:LowerCorner><ows:UpperCorner>15.2 57.75</ows:UpperCorner>"
            "</ows:WGS84BoundingBox></FeatureType>"
            for name, layer in view.layers.items()
        )
        document = (
            f'{XML}<wfs:WFS_Capabilities version="2.0.0" xmlns="{WFS}" xmlns:wfs="{WFS}" xmlns:ows="{OWS}" '
            'xmlns:xlink="http://www.w3.org/1999/xlink"><ows:ServiceIdentification>'
            "<ows:Title>Synthetic replica</ows:Title><ows:ServiceType>WFS</ows:ServiceType>"
            "<ows:ServiceTypeVersion>2.0.0</ows:ServiceTypeVersion></ows:ServiceIdentification>"
            f"<ows:OperationsMetadata>{operation('GetCapabilities')}{operation('DescribeFeatureType')}"
            f"{operation('GetFeature', get_feature)}{constraint('ImplementsResultPaging', 'TRUE')}"
            f"</ows:OperationsMetadata><FeatureTypeList>{types}</FeatureTypeList></wfs:WFS_Capabilities>"
        )
        return Response(document.encode(), "application/xml")


@dataclass(frozen=True)
class GeoServer(Wfs):
    """The replica of a GeoServer, which serves GML and GeoJSON."""

    formats: ClassVar[tuple[str, ...]] = GML_FORMATS + JSON_FORMATS

    def features(self, request: Request, view: View, layer: Layer, *, hits: bool) -> Response:
        (start, count), total = _window(request, view), view.count(layer)
        if not hits and request.query.get("outputformat", "").lower() in JSON_FORMATS:
            return _json_collection(view.page(layer, render.geojson, start, count, _sort(request)), total)
        page = [] if hits else view.page(layer, render.gml, start, count, _sort(request))
        return _gml_collection(request, layer, page, total, more=start + len(page) < total)


@dataclass(frozen=True)
class MapServer(Wfs):
    """The replica of a MapServer with point layers. Only the last page states the total, and counts stop at the cap."""

    def subject(self, request: Request) -> tuple[str, str | None]:
        asks, name = super().subject(request)
        return asks, name and f"ms:{name.removeprefix('ms:')}"

    def features(self, request: Request, view: View, layer: Layer, *, hits: bool) -> Response:
        if "sortby" in request.query:
            return replace(self.error(BadRequestError(f"Layer {layer.name} does not support sorting")), status=403)
        (start, count), total = _window(request, view), view.count(layer)
        page = [] if hits else view.page(layer, _mapserver_points, start, count)
        more = start + len(page) < total
        matched = min(total, view.store.cap) if hits else total if page and not more else "unknown"
        return _gml_collection(request, layer, page, matched, more=more)


@dataclass(frozen=True)
class Datafordeler(GeoServer):
    """The replica of a GeoServer behind Datafordeler's gateway, which needs an API key and serves only GML."""

    formats = GML_FORMATS

    def answer(self, request: Request, view: View) -> Response:
        if request.query.get("apikey") != API_KEY:
            return Response(b'{"message":"Unauthorized"}', status=401, headers={"WWW-Authenticate": "Bearer"})
        return super().answer(request, view)


def _link(request: Request, **parameters: object) -> str:
    """Return a URL on this service. It includes the caller's key, as Datafordeler's links do."""
    key = {"apiKey": request.query["apikey"]} if "apikey" in request.query else {}
    return f"{request.mirror}/{request.address}?{urlencode(key | parameters)}".removesuffix("?")


def _namespace(layer: Layer) -> str:
    return layer.namespace or layer.name.partition(":")[0]


def _xmlns(layer: Layer) -> str:
    return f'xmlns:{layer.name.partition(":")[0]}="{_namespace(layer)}"'


def _schema(layers: list[Layer], view: View) -> Response:
    def feature_type(layer: Layer) -> str:
        types = {name: f"xsd:{XSD_TYPES[kind]}" for name, kind in view.attributes(layer).items()}
        types[layer.geometry_name] = f"gml:{layer.geometry_type}PropertyType"
        elements = "".join(
            f'<xsd:element maxOccurs="1" minOccurs="0" name="{name}" nillable="true" type="{kind}"/>'
            for name, kind in types.items()
        )
        local = layer.name.partition(":")[2]
        return (
            f'<xsd:complexType name="{local}Type"><xsd:complexContent>'
            f'<xsd:extension base="gml:AbstractFeatureType"><xsd:sequence>{elements}</xsd:sequence>'
            "</xsd:extension></xsd:complexContent></xsd:complexType>"
            f'<xsd:element name="{local}" substitutionGroup="gml:AbstractFeature" type="{layer.name}Type"/>'
        )

    document = (
        f'{XML}<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:gml="{GML}" '
        f'{_xmlns(layers[0])} elementFormDefault="qualified" targetNamespace="{_namespace(layers[0])}">'
        f'<xsd:import namespace="{GML}"/>{"".join(map(feature_type, layers))}</xsd:schema>'
    )
    return Response(document.encode(), GML_FORMAT)


def _filter(request: Request) -> Filter:
    """Read `bbox`, a `filter` that lists values of one attribute, or a range in `cql_filter`. Only one may be given."""
    if cql := request.query.get("cql_filter"):
        if not (found := re.fullmatch(r"(\w+) >= (\d+) AND \1 < (\d+)", cql)):
            raise BadRequestError("This replica reads a range of one attribute only", "cql_filter")
        return Filter(attribute=found[1], span=range(int(found[2]), int(found[3])))
    box, xml = request.query.get("bbox"), request.query.get("filter")
    if box and xml:
        raise BadRequestError("bbox and filter both specified but are mutually exclusive", "filter")
    if box:
        *numbers, crs = box.split(",")
        if crs != render.CRS:
            raise BadRequestError(f"This replica takes a box in {render.CRS} only", "bbox")
        return Filter.of_box(numbers, "bbox")
    if not xml:
        return Filter()
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, recover=True))
    either = [] if root is None else root.findall(f"{FES}Or/*")
    tests = either if len(either) > 1 or root is None else list(root)
    kinds = {(test.tag, test.findtext(f"{FES}ValueReference")) for test in tests}
    match list(kinds):
        case [(tag, str(attribute))] if tag == f"{FES}PropertyIsEqualTo":
            return Filter((), attribute, tuple(test.findtext(f"{FES}Literal", "") for test in tests))
    raise BadRequestError("This replica filters on values of one attribute only", "filter")


def _sort(request: Request) -> Sort:
    keys = [key.split() for key in request.query.get("sortby", "").split(",") if key.strip()]
    return tuple(
        (key[0].rpartition(":")[2], "descending" if key[1:] in (["D"], ["DESC"]) else "ascending") for key in keys
    )


def _window(request: Request, view: View) -> tuple[int, int]:
    count = request.number("count", request.number("maxfeatures", view.store.cap))
    return request.number("startindex", 0), min(count, view.store.cap)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _json_collection(page: list[bytes], total: int) -> Response:
    end = (
        f'],"totalFeatures":{total},"numberMatched":{total},"numberReturned":{len(page)},'
        f'"timeStamp":"{_now()}","crs":{{"type":"name","properties":{{"name":"{render.CRS}"}}}}}}'
    )
    return Response(b"".join([b'{"type":"FeatureCollection","features":[', b",".join(page), end.encode()]))


def _gml_collection(request: Request, layer: Layer, page: list[bytes], matched: int | str, *, more: bool) -> Response:
    root = (
        f'{XML}<wfs:FeatureCollection xmlns:wfs="{WFS}" xmlns:gml="{GML}" {_xmlns(layer)} '
        f'numberMatched="{matched}" numberReturned="{len(page)}" timeStamp="{_now()}"'
    )
    if not page:
        return Response(f"{root}/>".encode(), GML_FORMAT)
    if more:
        same = {name.upper(): value for name, value in request.query.items() if name != "apikey"}
        following = request.number("startindex", 0) + len(page)
        root += f" next={quoteattr(_link(request, **same | {'STARTINDEX': following}))}"
    return Response(b"".join([f"{root}>".encode(), *page, b"</wfs:FeatureCollection>"]), GML_FORMAT)


def _mapserver_points(layer: Layer, rows: pa.Table, numbers: Array) -> list[bytes]:
    """Render points as MapServer does: no ids, an empty element for a null, and an envelope first."""
    attributes = {name: text(rows[name]).fill_null("") for name in rows.column_names if name != "geometry"}
    members = render.gml(layer, pa.table({**attributes, "geometry": rows["geometry"]}), numbers)

    def rearranged(member: bytes) -> bytes:
        found = MEMBER.fullmatch(member)
        assert found
        opening, elements, position, closing = found.groups()
        return MAPSERVER_POINT % (opening, *[position] * 3, elements, closing)

    return list(map(rearranged, members))
