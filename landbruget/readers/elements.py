"""XML of plain nested elements, read by local name."""

from collections.abc import Collection
from functools import lru_cache

from lxml import etree

from landbruget.runtime.errors import ReadError

Element = etree._Element


def parse(body: bytes) -> Element:
    """Parse XML without resolving entities."""
    parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        # The parser's own words may quote the document.
        raise ReadError(f"Expected well-formed XML, but it is broken at line {error.lineno}.") from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise ReadError("Expected XML without a DOCTYPE, but it has one.")
    return root


def leaves(element: Element, skip: Collection[str] = ()) -> dict[str, str | None]:
    """Return the text of each innermost element under its path, such as `Ejendom/Adresse`. `skip` prunes paths."""
    row: dict[str, str | None] = {}
    _collect(element, "", skip, row)
    return row


def _collect(element: Element, parent: str, skip: Collection[str], row: dict[str, str | None]) -> None:
    for child in element:
        path = _path(parent, child.tag)
        if path in skip:
            continue
        if len(child):
            _collect(child, path, skip, row)
        elif text := child.text:
            row[path] = text


@lru_cache(4096)
def _path(parent: str, tag: str) -> str:
    name = tag.rpartition("}")[2]
    return f"{parent}/{name}" if parent else name
