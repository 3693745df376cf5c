"""A SOAP 1.1 service. zeep builds each request from the service's own WSDL, and a Session sends it."""

from collections.abc import Collection, Mapping
from typing import Any, Unpack

from lxml import etree
from zeep.exceptions import Error as ZeepError
from zeep.transports import Transport
from zeep.wsdl import Document
from zeep.wsdl.bindings import Soap11Binding

from landbruget.clients import addresses
from landbruget.clients.replies import BrokenError, describe
from landbruget.clients.wsse import Signer
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Options, Reply, Session

MAX_WSDL_BYTES = 8 * 2**20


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
            try:
                several = len(operation.input.body.type.elements) > 1
                envelope = (operation.create(**argument) if several else operation.create(argument)).content
            except (ZeepError, TypeError) as error:
                raise RefusedError(f"The WSDL no longer fits the request for {name}: {error}.") from None
            # zeep leaves out a nested field that it does not know, and the request would then mean something else.
            if lost := _names(argument) - {str(element.tag).rpartition("}")[2] for element in envelope.iter()}:
                raise RefusedError(f"The WSDL no longer fits the request for {name}: it lacks {', '.join(lost)}.")
            if self._signer:
                self._signer.sign(envelope)
            return etree.tostring(envelope, encoding="utf-8")

        options["headers"] = {"Content-Type": "text/xml;charset=UTF-8", "SOAPAction": f'"{operation.soapaction or ""}"'}
        return self._session.post(self._url, content=message, **options)


def _names(fields: Mapping[str, Any]) -> set[str]:
    return set(fields).union(*(_names(value) for value in fields.values() if isinstance(value, Mapping)))
