"""Replicas of Fødevarestyrelsen's SOAP services, which check signatures and report errors in ordinary responses."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from html import escape
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from lxml import etree

from landbruget.demo import API_KEY, wsdl
from landbruget.demo.credentials import FVST_USER
from landbruget.demo.service import BadRequestError, Request, Response, Service
from landbruget.demo.signatures import SecurityError, verify
from landbruget.demo.store import Rows, View

XML = "text/xml;charset=UTF-8"
TROUBLE = "trouble"
"""A column that is not served. Set it in a row, and the request for that row fails with a system error."""

Row = dict[str, Any]
Fields = Mapping[str, str]


class MessageError(Exception):
    """An error sent in place of a `Response`. Only GLR0003 and VetStat's codes are real; the rest are made up."""

    def __init__(self, text: str, code: str = "DEMO", kind: str = "VALIDERINGSFEJL") -> None:
        super().__init__(text)
        self.code, self.kind = code, kind


class ServerError(Exception):
    """HTTP 500 with an empty body."""


@dataclass(frozen=True, eq=False)
class Operation:
    """A SOAP operation: its request fields, and the function that answers it."""

    name: str
    wrapper: str
    fields: Fields
    """Each field's type, with `?` if it is optional."""
    layer: str
    answer: Callable[[Fields, View], str]


@dataclass(frozen=True)
class Soap(Service):
    """The replica of one SOAP service."""

    operations: tuple[Operation, ...]

    @property
    def _vetstat(self) -> bool:
        return self.address.startswith("vetstat")

    def subject(self, request: Request) -> tuple[str, str | None]:
        operation = self._operation(request)
        return ("page", operation.layer) if operation else ("schema", None)

    def answer(self, request: Request, view: View) -> Response:
        url = f"https://{self.address}"
        if "xsd" in request.query:
            return Response(
                wsdl.schema(url, self.operations, request.query["xsd"], vetstat=self._vetstat).encode(), XML
            )
        if not request.body:
            return Response(wsdl.definitions(url, self.operations, vetstat=self._vetstat).encode(), XML)
        operation = self._operation(request)
        if operation is None:
            raise BadRequestError("Cannot find dispatch method")
        envelope = etree.fromstring(request.body, etree.XMLParser(resolve_entities=False))
        try:
            user, password = verify(envelope)
        except SecurityError as error:
            return _fault("wsse:FailedCheck", str(error))
        fields = {etree.QName(each).localname: each.text or "" for each in envelope.iterfind(".//{*}Request/*")}
        try:
            if (user, password, envelope.findtext(".//{*}BrugerNavn")) != (FVST_USER, API_KEY, FVST_USER):
                raise MessageError(f"Brugeren {user} eller password er forkert", "GLR0003", "SYSTEMFEJL")
            return self._wrapped(operation, user, "OK", "", operation.answer(fields, view))
        except ServerError:
            return Response(b"", XML, 500)
        except MessageError as message:
            if self._vetstat:
                return _fault("S:Server", f"{'VETWS999' if message.code == 'DEMO' else message.code}: {message}")
            said = {"MeddelelseType": message.kind, "MeddelelseKode": message.code, "MeddelelseTekst": str(message)}
            return self._wrapped(operation, user, message.kind, element("Meddelelse", said), "")

    def error(self, error: BadRequestError) -> Response:
        return _fault("S:Server", str(error))

    def _operation(self, request: Request) -> Operation | None:
        return next((each for each in self.operations if each.wrapper.encode() in request.body), None)

    def _wrapped(self, operation: Operation, user: str, outcome: str, messages: str, content: str) -> Response:
        header = children({"KlientId": "landbruget", "BrugerNavn": user, "SessionId": 1, "ReturSvar": outcome})
        content = tag("GLRCHRWSInfoOutbound", header + tag("GLRCHRSvarMeddelelser", messages)) + content
        content = tag(operation.wrapper.replace("Request", "Response"), content)
        if not self._vetstat:
            content = tag(f"{operation.name}Response", content)
        return _envelope(content, wsdl.EKS if self._vetstat else wsdl.GLR, 200)


def _fault(code: str, text: str) -> Response:
    content = f"<S:Fault><faultcode>{code}</faultcode><faultstring>{escape(text)}</faultstring></S:Fault>"
    return _envelope(content, wsdl.GLR, 500)


def _envelope(content: str, namespace: str, status: int) -> Response:
    head = f'<S:Envelope xmlns:S="http://schemas.xmlsoap.org/soap/envelope/" xmlns:ns2="{namespace}">'
    return Response(f"{head}<S:Body>{content}</S:Body></S:Envelope>".encode(), XML, status)


def tag(name: str, content: str, **attributes: object) -> str:
    """Return an XML element around `content`, which must already be escaped."""
    listed = "".join(f' {key}="{str(value).lower()}"' for key, value in attributes.items())
    return f"<ns2:{name}{listed}>{content}</ns2:{name}>"


def element(name: str, row: Row) -> str:
    """Return a row as an XML element."""
    return tag(name, children(row))


def elements(name: str, rows: Iterable[Row]) -> str:
    """Return one XML element for each row."""
    return "".join(element(name, row) for row in rows)


def children(row: Row) -> str:
    """Return a row as XML elements.

    A name such as `Ejer/Navn` nests. Nulls and internal, lower-case names are left out.
    """
    text, groups = [], dict[str, Row]()
    for name, value in row.items():
        if value is None or name[0].islower():
            continue
        parent, _, rest = name.partition("/")
        if rest:
            groups.setdefault(parent, {})[rest] = value
        else:
            text.append(f"<ns2:{name}>{escape(str(value), quote=False)}</ns2:{name}>")
    return "".join(text) + "".join(element(name, group) for name, group in groups.items())


def served(columns: Mapping[str, Any]) -> pa.Table:
    """Return a layer's table. A single string or None is repeated in every row."""
    count = len(next(iter(columns.values())))
    same = {name: value for name, value in {**columns, TROUBLE: None}.items() if isinstance(value, str | None)}
    filled = {name: pa.repeat(pa.scalar(value, pa.string()), count) for name, value in same.items()}
    return pa.table({**columns, **filled}).combine_chunks()


def matching(view: View, layer: str, column: str, value: str) -> list[Row]:
    """Return the rows whose column has this value. Raise a system error if one is marked with `TROUBLE`."""
    found = view.store.rows(layer).table.take(positions(view, layer, column, value)).to_pylist()
    if any(row.get(TROUBLE) for row in found):
        raise MessageError("Der er opstået en systemfejl", kind="SYSTEMFEJL")
    return found


def positions(view: View, layer: str, column: str, low: int | str, high: int | str | None = None) -> Any:
    """Return the positions of the rows whose column equals `low`, or lies between `low` and `high`."""
    rows = view.store.rows(layer)
    values = view.store.world.once(_sorted, rows, column)
    start, end = np.searchsorted(values, [int(low), int(high or low) + 1])
    return rows.order(((column, "ascending"),))[start:end]


def _sorted(_: object, rows: Rows, column: str) -> Any:
    return np.sort(rows.table[column].to_numpy())


def today() -> date:
    """Return today's date in Denmark. These services cover the days up to now, so their rows follow the calendar."""
    return datetime.now(ZoneInfo("Europe/Copenhagen")).date()


def days_ago(days: Any) -> Any:
    """Return the dates that lie these numbers of days before today."""
    return np.datetime64(today()) - np.asarray(days).astype("timedelta64[D]")
