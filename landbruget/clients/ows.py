"""The documents that a WFS sends besides features: errors, capabilities and schemas."""

import re

from lxml import etree

from landbruget.clients.replies import BrokenError, DoubtfulError, describe, excerpt
from landbruget.runtime.errors import ReadError, RefusedError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Reply

REPORT = re.compile(rb"<(?:[\w.-]+:)?(?:Service)?ExceptionReport[\s>]")
# Servers also use their catch-all codes for requests that can never work.
LASTING = re.compile(
    r"(Invalid|Missing)ParameterValue|NotSupported|ParsingFailed|VersionNegotiation"
    r"|not support|natural order|primary key|illegal property",
    re.IGNORECASE,
)


def raise_if_report(body: bytes, refusal: type[RefusedError] = DoubtfulError) -> None:
    """Raise the error that an exception report states, wherever in the body it starts."""
    mention = body.find(b"ExceptionReport")
    report = REPORT.search(body, max(mention - 100, 0)) if mention >= 0 else None
    if report is None:
        return
    document = body[report.start() : report.start() + 8000]
    labels = re.findall(rb"""\b(?:exceptionCode|code|locator)=["']([^"']*)""", document)
    try:
        said = excerpt(decode(b" ".join(labels) + b": " + re.sub(rb"<[^>]*>?", b" ", document).strip()))
    except ReadError:
        said = "an unreadable error"
    if LASTING.search(said):
        raise refusal(f'The server refused: "{said}". Check the address and the source\'s layer.')
    raise BrokenError(f'The server reported: "{said}". Run again later.')


def explain(reply: Reply) -> None:
    """Raise the refusal in a reply with an error status, so that it is not retried."""
    raise_if_report(reply.body, RefusedError)


def layer_names(capabilities: bytes) -> list[str]:
    """Return the names of the layers in a capabilities document."""
    names = _parse(capabilities, "WFS_Capabilities").iterfind(".//{*}FeatureType/{*}Name")
    return [name.text.strip() for name in names if name.text]


def attribute_names(schema: bytes) -> list[str]:
    """Return the attributes that can be sorted on: all but geometry and binary ones."""
    return [
        element.attrib["name"]  # type: ignore[misc]
        for element in _parse(schema, "schema").iterfind(".//{*}sequence/{*}element[@name]")
        if not element.get("type", "").endswith(("PropertyType", "Binary"))
    ]


def _parse(body: bytes, root_name: str) -> etree._Element:
    raise_if_report(body)
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(decode(body).encode(), parser)
    except (etree.XMLSyntaxError, ReadError):
        root = None
    if root is None or root.tag.rpartition("}")[2] != root_name:
        seen = "one that stops partway" if root_name.encode() in body[:2000] else describe(body)
        raise BrokenError(f"Expected a {root_name} document, but got {seen}. Check the address.")
    return root
