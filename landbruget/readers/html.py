"""Labelled text in web pages."""

from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode

Element = Any
"""lxml's stubs do not say what an XPath gives."""


def parse(body: bytes) -> Element:
    """Parse a web page in any encoding."""
    root = etree.HTML(decode(body).encode(), etree.HTMLParser(encoding="utf-8", remove_comments=True))
    if root is None:
        raise ReadError("Expected a web page, but saw an empty body.")
    etree.strip_elements(root, "script", "style", with_tail=False)
    return root


def with_class(name: str) -> str:
    """Return an XPath predicate for elements of this CSS class."""
    return f"[contains(concat(' ', normalize-space(@class), ' '), ' {name} ')]"


def text(element: Element) -> str:
    """Return an element's text, with a space wherever an element begins or ends."""
    return " ".join(" ".join(element.itertext()).split())


def labelled(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return texts by label.

    Without a label's closing colon and without empty texts. The texts of a repeated label are joined.
    """
    found: dict[str, list[str]] = {}
    for label, value in pairs:
        if value:
            found.setdefault(label.rstrip(": "), []).append(value)
    return {label: "; ".join(values) for label, values in found.items()}


def definitions(element: Element) -> Iterator[tuple[str, str]]:
    """Yield each `dd` with the `dt` before it."""
    label = ""
    for each in element.iter("dt", "dd"):
        if each.tag == "dt":
            label = text(each)
        else:
            yield label, text(each)


def table_rows(table: Element) -> Iterator[list[tuple[str, Element]]]:
    """Yield each row's cells under their headers, or under their positions if they are not as many."""
    headers: list[str] = []
    for row in table.iter("tr"):
        cells = list(row.iterchildren("td", "th"))
        if not headers and (row.getparent().tag == "thead" or row.find("td") is None):
            headers = [text(cell) for cell in cells]
        # One cell across the whole table is a notice, such as that there are no rows.
        elif row.find("td") is not None and (len(cells) > 1 or not cells[0].get("colspan")):
            names = headers if len(cells) == len(headers) else [str(n + 1) for n in range(len(cells))]
            yield list(zip(names, cells, strict=True))
