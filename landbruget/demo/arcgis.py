"""An ArcGIS REST service of polygon layers, each of which has an `OBJECTID`."""

import re
from dataclasses import dataclass, replace
from typing import Any

import orjson
import pyarrow as pa

from landbruget.demo import render
from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import Filter, View

FIELD_TYPES = {
    pa.string(): "String",
    pa.int32(): "Integer",
    pa.int64(): "Integer",
    pa.float64(): "Double",
    pa.timestamp("ms", "UTC"): "Date",
}
SHAPE = {"geometryType": "esriGeometryPolygon", "spatialReference": {"wkid": 25832, "latestWkid": 25832}}


@dataclass(frozen=True)
class ArcGis(Service):
    """The replica of an ArcGIS REST service."""

    titles: tuple[tuple[int, str], ...]
    """Each layer's id and name. Faults, edits and the log know a layer by its name."""
    large: bool = False
    """Its layers are the size of the field map, so their pages must not be tiny."""

    def cap(self, view: View) -> int:
        """Return the page limit: 2,000 at national size, and so low by default that a few rows take two pages."""
        return min(view.store.cap, 2000) if self.large else max(3, view.store.cap**2 // 450_000)

    def subject(self, request: Request) -> tuple[str, str | None]:
        number, _, operation = request.address.removeprefix(self.address).strip("/").partition("/")
        if not number:
            return "index", None
        name = {str(key): title for key, title in self.titles}.get(number)
        if operation != "query":
            return "schema", name
        return "count" if "true" in map(request.query.get, ("returncountonly", "returnidsonly")) else "page", name

    def answer(self, request: Request, view: View) -> Response:
        if request.query.get("f") not in ("json", "pjson"):
            raise BadRequestError("This replica answers f=json only")
        asks, name = self.subject(request)
        if asks == "index":
            layers = [{"id": key, "name": title} for key, title in self.titles if title in view.layers]
            return Response.json({"maxRecordCount": self.cap(view), "layers": layers})
        if name not in view.layers:
            raise BadRequestError("Invalid URL")
        layer = view.layers[name]
        if asks != "schema":
            return _query(request, replace(view, filter=_filter(request)), layer, self.cap(view))
        return Response.json(
            {
                "id": next(key for key, title in self.titles if title == name),
                "name": name,
                "type": "Feature Layer",
                "geometryType": SHAPE["geometryType"],
                "objectIdField": "OBJECTID",
                "fields": _fields(view, layer),
                "maxRecordCount": self.cap(view),
                "supportedQueryFormats": "JSON",
                "advancedQueryCapabilities": {"supportsPagination": True, "supportsOrderBy": True},
            }
        )

    def error(self, error: BadRequestError) -> Response:
        return Response.json({"error": {"code": 400, "message": str(error), "details": []}})


def _fields(view: View, layer: Layer) -> list[dict[str, str]]:
    special = {"OBJECTID": "OID", "GlobalID": "GlobalID"}
    return [
        {"name": name, "type": f"esriFieldType{special.get(name) or FIELD_TYPES[kind]}", "alias": name}
        for name, kind in view.attributes(layer).items()
    ]


def _filter(request: Request) -> Filter:
    """Read an envelope, and a `where` that is `1=1` or lists values of one attribute."""
    query, wanted = request.query, Filter()
    if "geometry" in query:
        how = query.get("geometrytype"), query.get("insr"), query.get("spatialrel")
        if how != ("esriGeometryEnvelope", "25832", "esriSpatialRelIntersects"):
            raise BadRequestError("This replica takes an envelope in EPSG:25832 only")
        wanted = Filter.of_box(query["geometry"].split(","), "geometry")
    if listed := re.fullmatch(r"(\w+) IN \((.*)\)", where := query.get("where", "")):
        values = (value.replace("''", "'") for value in re.findall(r"'((?:[^']|'')*)'", listed[2]))
        return replace(wanted, attribute=listed[1], values=tuple(values))
    if where.replace(" ", "") != "1=1":
        raise BadRequestError("This replica answers where=1=1, or a list of values, only")
    return wanted


def _query(request: Request, view: View, layer: Layer, cap: int) -> Response:
    query = request.query
    if query.get("outsr", "25832") != "25832":
        raise BadRequestError("This replica answers in EPSG:25832 only")
    total = view.count(layer)
    if query.get("returncountonly") == "true":
        return Response.json({"count": total})
    if query.get("returnidsonly") == "true":
        ids = view.rows(layer).table["OBJECTID"].to_pylist()
        return Response.json({"objectIdFieldName": "OBJECTID", "objectIds": ids})

    keys = [key.split() for key in query.get("orderbyfields", "").split(",") if key.strip()]
    sort = tuple((key[0], "descending" if key[-1].upper() == "DESC" else "ascending") for key in keys)
    start = request.number("resultoffset", 0)
    count = min(request.number("resultrecordcount", cap), cap)
    page = view.page(layer, render.esri, start, count, sort)
    head: dict[str, Any] = {"objectIdFieldName": "OBJECTID", **SHAPE, "fields": _fields(view, layer)}
    if start + len(page) < total:
        head["exceededTransferLimit"] = True
    return Response(orjson.dumps(head)[:-1] + b',"features":[' + b",".join(page) + b"]}")
