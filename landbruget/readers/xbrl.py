"""The facts of an XBRL instance, each with its context and unit. Names go by namespace, since prefixes vary."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from lxml import etree

from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode

INSTANCE = "{http://www.xbrl.org/2003/instance}"


@dataclass(frozen=True)
class Context:
    """The entity, period and dimensions that a fact is about."""

    entity: str
    start: str
    """An ISO date, or empty for an instant."""
    end: str
    members: tuple[str, ...]
    """What its dimensions narrow it to, by local name."""


@dataclass(frozen=True)
class Fact:
    """One reported value."""

    name: str
    """As `{namespace}Name`."""
    value: str
    context: Context
    unit: str
    """The local name of its measure, such as `DKK`."""
    decimals: float
    """How exact it is: -3 is to the nearest thousand."""


def parse(body: bytes) -> etree._Element:
    """Parse an XBRL instance.

    An instance has no use for a DTD, so one is refused, and no entity is ever expanded or fetched.
    """
    text = decode(body)
    if "<!DOCTYPE" in text:
        raise ReadError("Expected XBRL, but the document has a DOCTYPE, as a web page or an entity bomb does.")
    # A comment or an instruction that stayed would cut the text round it in two.
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise ReadError(f"Expected XBRL, but the XML is damaged at line {error.lineno}. Get a new copy.") from None
    if root.tag != f"{INSTANCE}xbrl":
        raise ReadError("Expected XBRL, but saw other XML. Use the report's .xml form, not its .xhtml.")
    return root


def facts(body: bytes, names: Collection[str]) -> list[Fact]:
    """Return the facts of these names that have a value and a context."""
    root = parse(body)
    contexts = {each.get("id"): each for each in root.iterchildren(f"{INSTANCE}context")}
    units = {each.get("id"): _local(each.findtext("{*}measure", "")) for each in root.iterchildren(f"{INSTANCE}unit")}
    context = cache(lambda name: _context(contexts[name]))
    return [
        Fact(str(each.tag), value, context(name), units.get(each.get("unitRef"), ""), _decimals(each))
        for each in root.iter(*names)
        if (value := (each.text or "").strip()) and (name := each.get("contextRef")) in contexts
    ]


def _context(element: etree._Element) -> Context:
    narrowing = element.iter(f"{INSTANCE}scenario", f"{INSTANCE}segment")
    members = tuple(_local(member.text or "") for group in narrowing for member in group)
    texts = {str(each.tag).removeprefix(INSTANCE): (each.text or "").strip() for each in element.iter()}
    end = texts.get("endDate") or texts.get("instant", "")
    return Context(texts.get("identifier", ""), texts.get("startDate", "")[:10], end[:10], members)


def _local(name: str) -> str:
    return name.strip().rpartition(":")[2]


def _decimals(fact: etree._Element) -> float:
    stated = fact.get("decimals", "").strip()
    return float(stated) if stated.removeprefix("-").isdecimal() else float("inf")
