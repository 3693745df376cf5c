"""The base types of a replica: a service that speaks a protocol, and the layers that it serves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson
import pyarrow as pa

from landbruget.demo.world import World


@dataclass(frozen=True)
class Request:
    """An HTTP request to a replica."""

    mirror: str
    """The replicas' own address, for links."""
    address: str
    """The real host and path, such as `geodata.fvm.dk/geoserver/wfs`."""
    query: Mapping[str, str]
    """Names are in lower case. The fields of a posted form are included."""
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes = b""

    @property
    def host(self) -> str:
        return self.address.partition("/")[0]

    def number(self, name: str, default: int) -> int:
        value = self.query.get(name, str(default))
        if not value.isdecimal():
            raise BadRequestError(f"Invalid value for {name}: {value}", name)
        return int(value)


@dataclass(frozen=True)
class Response:
    """An HTTP response from a replica."""

    body: bytes
    content_type: str = "application/json;charset=UTF-8"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, document: Any, status: int = 200) -> "Response":
        return cls(orjson.dumps(document), status=status)


class BadRequestError(Exception):
    """An invalid request. The service's `error` method turns it into a response in its own protocol."""

    def __init__(self, message: str, parameter: str = "request") -> None:
        super().__init__(message)
        self.parameter = parameter


@dataclass(frozen=True)
class Service:
    """One endpoint. Sources that declare equal services share it."""

    address: str
    """The real host and path. Requests for paths below it come here too."""

    def subject(self, request: Request) -> tuple[str, str | None]:
        """Return the kind of request (`page`, `count`, `schema` or `index`) and its layer, for faults and the log."""
        return "page", None

    def answer(self, request: Request, view: Any) -> Response:
        """Return the response to a request. `view` is the `store.View` of this service's layers."""
        raise NotImplementedError

    def error(self, error: BadRequestError) -> Response:
        """Return the response to an invalid request."""
        return Response.json({"error": str(error)}, 400)


@dataclass(frozen=True, eq=False)
class Layer:
    """A table that a service serves, and how its geometry and text are encoded."""

    service: Service
    name: str
    """Unique among all the replicas."""
    rows: Callable[[World], pa.Table]
    """Attributes under their wire names, and any WKB under `geometry`."""
    geometry_name: str = "the_geom"
    geometry_type: str = "MultiSurface"
    """As GML calls it: `MultiSurface`, `Surface`, `MultiCurve` or `Point`."""
    dimensions: int = 2
    namespace: str | None = None
    latin1: tuple[str, ...] = ()
    """The formats, of `gml` and `json`, that are labelled UTF-8 and sent as ISO-8859-1."""


def wire(truth: pa.Table, names: Mapping[str, Any]) -> pa.Table:
    """Return a table under the service's attribute names. `names` maps each to a column of `truth` or to values."""
    columns = {name: truth[values] if isinstance(values, str) else values for name, values in names.items()}
    return pa.table({**columns, "geometry": truth["geometry"]})
