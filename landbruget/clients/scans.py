"""Checks that a page is complete and lists its features, without parsing any coordinates."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from landbruget.clients.ows import raise_if_report
from landbruget.clients.replies import BrokenError, CredentialError, describe, excerpt
from landbruget.runtime.errors import ReadError, RefusedError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import MADE_UP_ID

ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?P<prefix>[\w.-]+:|)FeatureCollection"
    rb"(?P<attributes>(?:\s+[^\s=]+\s*=\s*(?:\"[^\"]*\"|'[^']*'))*+)\s*(?P<empty>/?)>",
    re.DOTALL,
)
COUNTS = re.compile(rb"""\snumber(Matched|Returned)\s*=\s*["'](\d{1,18})["']""")
# Matches a member's start tag and the id, if there is one, of the feature in it.
MEMBER = rb"""<%smember(?:\s[^>]*)?>(?:\s*<[^>]*?\s[\w.-]+:id\s*=\s*["']([^"']+))?"""
XML_ID = re.compile(rb""":id\s*=\s*["'][^"']*["']""")
COORDINATES = re.compile(rb'"(?:coordinates|rings|paths|points)"\s*:\s*(?=\[)')
# Any byte above ASCII becomes a letter, so that the encoding, true or not, is of no consequence.
ASCII = bytes(range(128)) + bytes(ord("a") + byte % 26 for byte in range(128))


@dataclass(frozen=True)
class Scan:
    """The ids of a page's features, a way to hash each, and the total that the page states."""

    ids: Sequence[object]
    """One for each feature; None where it has none that lasts beyond this response."""
    content: Callable[[int], int]
    """A hash of the feature at a position, without its id. It holds within this process only."""
    matched: int | None = None
    """The total that the page states."""


def scan_gml(body: bytes) -> Scan:
    """Check that a GML page is whole, and return its features' ids and the stated total."""
    raise_if_report(body)
    root = ROOT.match(body)
    if root is None:
        raise _unexpected("a WFS FeatureCollection", body)
    prefix = root["prefix"]
    end = root.end() if root["empty"] else body.rfind(b"</%sFeatureCollection" % prefix)
    is_closed = end >= 0 and re.fullmatch(rb"(?s)(?:</[^>]+>)?(?:\s|<!--.*?-->)*+", body[end:])
    members = list(re.finditer(MEMBER % re.escape(prefix), body))
    counts = {name: int(number) for name, number in COUNTS.findall(root["attributes"])}
    closing = b"</%smember>" % prefix
    if not is_closed or body.count(closing) != len(members) or counts.get(b"Returned", 0) > len(members):
        raise _cut_short(body)
    if not members and b"featureMember" in body:
        raise RefusedError("Expected WFS 2.0, but the server answered in WFS 1. Use a WFS 2.0 address.")

    def content(position: int) -> int:
        start = members[position].start()
        return hash(XML_ID.sub(b"", body[start : body.find(closing, start)]))

    made_up = MADE_UP_ID.encode()
    ids = [member[1] if member[1] and made_up not in member[1] else None for member in members]
    return Scan(ids, content, counts.get(b"Matched"))


def scan_geojson(body: bytes) -> Scan:
    """Check that a GeoJSON page is whole, and return its features' ids and the stated total."""
    document, features = _features(body, "a GeoJSON FeatureCollection")
    returned, matched = document.get("numberReturned"), document.get("numberMatched")
    if isinstance(returned, int) and returned > len(features):
        raise _cut_short(body)
    matched = document.get("totalFeatures") if matched is None else matched
    ids = [feature.pop("id", None) for feature in features]
    return Scan(
        [None if id in (None, "") or MADE_UP_ID in str(id) else str(id) for id in ids],
        lambda position: hash(orjson.dumps(features[position])),
        matched if isinstance(matched, int) and matched >= 0 else None,
    )


def scan_esri(body: bytes, id_field: str | None) -> Scan:
    """Check that a page is Esri JSON, and return its features' ids."""
    _, features = _features(body, "Esri JSON features")
    attributes = [feature.get("attributes") or {} for feature in features]
    if not all(isinstance(each, dict) for each in attributes):
        raise _unexpected("Esri JSON features", body)
    ids = [each.pop(id_field, None) for each in attributes]
    return Scan(
        [None if id is None else str(id) for id in ids],
        lambda position: hash(orjson.dumps(features[position])),
    )


def esri_document(body: bytes, key: str) -> dict[str, Any]:
    """Parse a small ArcGIS answer that has `key`. An error comes with HTTP 200."""
    try:
        document = orjson.loads(decode(body))
    except (orjson.JSONDecodeError, ReadError):
        document = None
    error = document.get("error") if isinstance(document, dict) else None
    if isinstance(error, dict):
        said = excerpt(f"{error.get('code')} {error.get('message')} {error.get('details') or ''}")
        if error.get("code") in (401, 403, 498, 499):
            raise CredentialError(f'The server refused: "{said}". Check the token, or the layer\'s access.')
        if error.get("code") == 404:
            raise RefusedError(f'The server refused: "{said}". Check the address and the source\'s layer.')
        # ArcGIS gives code 400 to a query that timed out as well as to a wrong one.
        raise BrokenError(f'The server reported: "{said}". Run again later, or check the source\'s layer.')
    if not isinstance(document, dict) or key not in document:
        raise _unexpected(f'JSON with "{key}"', body)
    return document


def _features(body: bytes, expected: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    try:
        document = orjson.loads(_without_coordinates(body))
    except orjson.JSONDecodeError:
        raise_if_report(body)
        raise (_cut_short(body) if body.lstrip()[:1] == b"{" else _unexpected(expected, body)) from None
    if isinstance(document, dict) and document.get("error"):
        esri_document(body, "features")
    features = document.get("features") if isinstance(document, dict) else None
    if not isinstance(features, list) or not all(isinstance(feature, dict) for feature in features):
        raise _unexpected(expected, body)
    return document, features


def _without_coordinates(body: bytes) -> bytes:
    """Replace each array of coordinates with its hash. They are most of the bytes and nearly all of the work."""
    pieces = []
    done = 3 if body.startswith(b"\xef\xbb\xbf") else 0
    while found := COORDINATES.search(body, done):
        numbers = _numbers(body, found.end())
        pieces += [body[done : found.end()], b"%d" % hash(numbers) if numbers else b""]
        done = found.end() + len(numbers)
    return b"".join([*pieces, body[done:]]).translate(ASCII)


def _numbers(body: bytes, start: int) -> bytes:
    """Return the array that begins at `start`, or nothing if it holds strings or objects, as an attribute might."""
    quote = body.find(b'"', start)
    brace = body.find(b"}", start, len(body) if quote < 0 else quote)
    if brace >= 0:
        array = body[start:brace].rstrip()
        return array if array.endswith(b"]") else b""
    array = body[start:quote].rstrip(b", \t\r\n")
    return array if array.count(b"[") == array.count(b"]") else b""


def _cut_short(body: bytes) -> BrokenError:
    return BrokenError(f"The page stops partway or lacks features ({len(body):,} bytes). Run again later.")


def _unexpected(expected: str, body: bytes) -> BrokenError:
    return BrokenError(f"Expected {expected}, but got {describe(body)}. Check the address, or run again later.")
