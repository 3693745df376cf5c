"""A SOAP 1.1 service. zeep builds each request from the service's own WSDL, and a Session sends it."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Any, Unpack

from lxml import etree
from zeep.exceptions import Error as ZeepError
from zeep.transports import Transport
from zeep.wsdl import Document
from zeep.wsdl.bindings import Soap11Binding

from landbruget.clients import addresses
from landbruget.clients.replies import BrokenError, describe
from landbruget.clients.wsse import Signer, mark_body
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Options, Reply, Session

MAX_WSDL_BYTES = 8 * 2**20
PLAIN = (str, int, date)


class _Documents(Transport):
    """Loads a WSDL and its imports. zeep's own loader would also read local files and other hosts."""

    def __init__(self, session: Session, url: str) -> None:
        super().__init__()
        self._session, self._home = session, addresses.parse(url)

    def load(self, url: str) -> bytes:
        address = addresses.parse(url)
        if address.host != self._home.host:
            raise RefusedError(f"The WSDL on {self._home.host} imports from {address.host}, which is not followed.")
        # A server behind a proxy names its inner scheme and port.
        own = self._home.copy_with(raw_path=address.raw_path)
        return self._session.get(str(own), check=_is_whole, max_bytes=MAX_WSDL_BYTES).body


def _is_whole(reply: Reply) -> None:
    if not reply.body.rstrip().endswith((b"definitions>", b"schema>")):
        raise BrokenError(f"Expected a complete WSDL or schema, but got {describe(reply.body)}. Check the address.")


class Service:
    """Calls the operations of a SOAP service at `url`, whatever address its WSDL gives. It is thread-safe."""

    def __init__(self, session: Session, url: str, allowed: Collection[str], signer: Signer | None) -> None:
        """Only `allowed` operations can be called. They must only read, since a failed request is sent again."""
        address = addresses.parse(url)
        if signer and address.scheme != "https" and not addresses.is_loopback(address):
            raise RefusedError(f"A password is not sent unencrypted to {address.host}. Use an https:// address.")
        self._session, self._url, self._signer = session, url, signer
        self._built: dict[object, tuple[bytes, list[int]]] = {}
        try:
            bindings = Document(f"{url}?wsdl", _Documents(session, url)).bindings.values()  # type: ignore[arg-type]
        except ZeepError as error:
            raise RefusedError(f"The WSDL of {address.path} cannot be read: {error}. Check the address.") from None
        self._operations = {
            name: operation
            for binding in bindings
            if isinstance(binding, Soap11Binding)
            for name, operation in binding.all().items()
            if name in allowed
        }

    def call(self, name: str, argument: Mapping[str, Any], **options: Unpack[Options]) -> Reply:
        """Call an operation. `argument` is the operation's one argument, or its arguments by name if it has several."""
        if name not in self._operations:
            offered = ", ".join(self._operations) or "none"
            raise RefusedError(f"{name} is not an operation that may be called here. Those that may: {offered}.")
        operation = self._operations[name]

        def message() -> bytes:
            envelope = self._envelope(name, argument)
            return self._signer.sign(envelope) if self._signer else etree.tostring(envelope, encoding="utf-8")

        options["headers"] = {"Content-Type": "text/xml;charset=UTF-8", "SOAPAction": f'"{operation.soapaction or ""}"'}
        return self._session.post(self._url, content=message, **options)

    def _envelope(self, name: str, argument: Mapping[str, Any]) -> etree._Element:
        """Return a request's envelope. zeep is slow, so one that it built for the same fields is filled in anew.

        That is done only where zeep wrote every value as its plain text, in the one element of its name.
        """
        fields = dict(_leaves(argument))
        kind = name, frozenset(_names(argument)), tuple(fields), tuple(map(type, fields.values()))
        if kind in self._built:
            xml, places = self._built[kind]
            elements = list(etree.fromstring(xml).iter())
            for place, value in zip(places, fields.values(), strict=True):
                elements[place].text = str(value)
            return elements[0]
        envelope = self._build(name, argument)
        names, elements = _local_names(envelope), list(envelope.iter())
        places = [names.index(path[-1]) for path in fields if names.count(path[-1]) == 1]
        is_plain = all(type(value) in PLAIN for value in fields.values()) and len(set(places)) == len(fields)
        if is_plain and [elements[place].text for place in places] == list(map(str, fields.values())):
            self._built[kind] = etree.tostring(envelope), places
        return envelope

    def _build(self, name: str, argument: Mapping[str, Any]) -> etree._Element:
        operation = self._operations[name]
        try:
            several = len(operation.input.body.type.elements) > 1
            envelope: etree._Element = (operation.create(**argument) if several else operation.create(argument)).content
        except (ZeepError, TypeError) as error:
            raise RefusedError(f"The WSDL no longer fits the request for {name}: {error}.") from None
        # zeep leaves out a nested field that it does not know, and the request would then mean something else.
        if lost := _names(argument) - set(_local_names(envelope)):
            raise RefusedError(f"The WSDL no longer fits the request for {name}: it lacks {', '.join(lost)}.")
        if self._signer:
            mark_body(envelope)
        return envelope


def _local_names(envelope: etree._Element) -> list[str]:
    return [str(element.tag).rpartition("}")[2] for element in envelope.iter()]


def _leaves(fields: Mapping[str, Any], *parents: str) -> Iterator[tuple[tuple[str, ...], object]]:
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, *parents, name)
        else:
            yield (*parents, name), value


def _names(fields: Mapping[str, Any]) -> set[str]:
    return set(fields).union(*(_names(value) for value in fields.values() if isinstance(value, Mapping)))
