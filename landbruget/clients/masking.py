"""Masks the values in a request or a reply, and keeps its layout.

Nobody knows which attribute of an unknown reply is personal, so every value is masked unless it is listed here as
part of a protocol. A masked value keeps its form: `Søren 2024-05-17` becomes `Xøxxx 1111-11-11`, which is still a date.
"""

import json
import re
from collections.abc import Collection
from html import escape, unescape
from typing import Any

from landbruget.clients.redaction import BLANK, CREDENTIAL
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode

LONGEST_VALUE = 200
# Each pattern is for the end of a value's path, such as `/FeatureCollection/member/Point/@srsName`.
PROTOCOL = re.compile(
    r"/(@xmlns(:.*)?|@(srsName|srsDimension|numberMatched|numberReturned|numberOfFeatures|version|encoding|nil|class)"
    r"|@exceptionCode|faultcode|(element|complexType|input)/@(name|type)|FeatureType/(Name|DefaultCRS)"
    r"|(features|geometry|crs)/type|crs/properties/name|(fields|layers|services)/(name|type|id)|error/code"
    r"|spatialReference/(latestW|w)kid|hits/total(/value|/relation)?|files/(key|size|checksum))$"
    r"|^/(type|count|totalFeatures|numberMatched|numberReturned|maxRecordCount|geometryType|objectIdField(Name)?)$"
)
PROSE = re.compile(
    r"/(ExceptionText|ServiceException|faultstring|Reason/Text|errors?/(message|reason|details|type))$"
    r"|^/(error|message|detail)$"
)
"""A server's error message. Only identifiers and names are masked in these."""
GRAPHQL_QUERY = "/query"
COORDINATES = re.compile(r"/(pos|posList|lowerCorner|upperCorner|coordinates|rings|paths|bbox|geometry/[xy])$")
SECURITY = re.compile(r"/Security/")
ATTRIBUTE = re.compile(r"""([\w:.-]+)(\s*=\s*)("[^"<]*"|'[^'<]*')""")
MARKUP = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)]]>|<!--.*?-->|(?P<doctype><!doctype html>)"
    rf"|<(?P<kind>[/?]?)(?P<tag>[A-Za-z_][\w:.-]*)(?P<attributes>(?:\s+{ATTRIBUTE.pattern})*)(?P<end>\s*[/?]?>)"
    r"|<?[^<]+|<",
    re.DOTALL | re.IGNORECASE,
)
IDENTIFIER = re.compile(r"[\w.+-]{1,64}@[\w.-]+|(?<!EPSG:)(?<!\d)\d(?:[ .-]?\d){4,}")
"""An e-mail address, or a number long enough to be that of a person, firm, herd or telephone."""
FULL_NAME = re.compile(r"\b[A-ZÆØÅ][a-zæøåäöüé]+(?:[ -][A-ZÆØÅ][a-zæøåäöüé]+)+")
LONE_NAME = re.compile(r"(?<=[\w,:;=])[ '\"(]+[A-ZÆØÅ][a-zæøåäöüé]+(?![\w]|:\w)")
"""A capitalised word inside a sentence, unless it is part of a name such as `Marker:Marker_2026`."""
STREET = re.compile(
    r"\b\w*(vej|gade|allé|stræde|vænge|boulevard|plads|torv)(en|et)?\b(?: \d+\w?)?"
    r"|\b[A-ZÆØÅ]{2,}(?: [A-ZÆØÅ]{2,})+\b"
)
"""A street with its house number, or several words in capitals, as registers write names."""


def mask(value: str) -> str:
    """Return a value with every digit as 1 and every letter as x, or as ø if it is not in ASCII."""

    def masked(found: re.Match[str]) -> str:
        if found[0] == BLANK:
            return BLANK
        letter = "1" if found[0].isdigit() else "x" if found[0].isascii() else "ø"
        return letter.upper() if found[0].isupper() else letter

    return re.sub(rf"{BLANK}|[^\W_]", masked, value)


def mask_identifiers(text: str) -> str:
    """Return a message with its long numbers, e-mail addresses and what looks like a full name masked."""
    for pattern in (IDENTIFIER, FULL_NAME):
        text = pattern.sub(lambda found: mask(found[0]), text)
    return text


def mask_message(text: str) -> str:
    """Return a server's message with its identifiers masked, and every word that may be a name or a street."""
    text = mask_identifiers(text[:2000])
    for pattern in (STREET, LONE_NAME):
        text = pattern.sub(lambda found: mask(found[0]), text)
    return text


def mask_body(body: bytes, attributes: Collection[str] = (), *, is_error: bool = False) -> str | None:
    """Return a masked body, or None if it is not text.

    Args:
        body: JSON, XML, HTML, CSV or any other text, whole or cut short.
        attributes: The names that the source declares. A first line that has one of them is a header, and is kept.
        is_error: The reply has an error status, so plain text is the server's message.
    """
    try:
        text = decode(body)
    except ReadError:
        return None
    if re.search(r"[\x00-\x08]", text):
        return None
    if text.lstrip().startswith("<"):
        return _markup(text)
    if text.lstrip().startswith(("{", "[")):
        try:
            return json.dumps(_json(json.loads(text), ""), ensure_ascii=False)
        except (ValueError, RecursionError):
            return mask(text)
    first, newline, rest = text.partition("\n")
    is_header = any(cell.strip('" \r') in attributes for cell in re.split(r"[;,\t]", first))
    masked = mask_identifiers if is_header else mask_message if is_error else mask
    return masked(first[:2000] if is_header else first) + newline + mask(rest)


def _value(value: str, path: str) -> str:
    if not value.strip() or value in ("true", "false"):
        return value
    if PROTOCOL.search(path):
        return value
    if SECURITY.search(path) or CREDENTIAL.fullmatch(path.rpartition("/")[2].lstrip("@")):
        return BLANK
    if PROSE.search(path):
        return mask_message(value)
    if path == GRAPHQL_QUERY:
        return mask_identifiers(value[:2000])
    if COORDINATES.search(path):
        # Two digits tell the coordinate system and the order of the axes, and no place within 10 km.
        return re.sub(r"(\d{1,2})([\d.]*)|[^\W\d]+", _coarse, value)
    return mask(value[:LONGEST_VALUE])


def _coarse(found: re.Match[str]) -> str:
    return found[1] + re.sub(r"\d", "0", found[2]) if found[1] else mask(found[0])


def _json(value: Any, path: str) -> Any:
    if isinstance(value, dict):
        return {mask_identifiers(key): _json(item, f"{path}/{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item, path) for item in value]
    if isinstance(value, str):
        return _value(value, path)
    if value is None or isinstance(value, bool):
        return value
    try:
        return json.loads(_value(repr(value), path))
    except ValueError:
        return type(value)(1)


def _markup(text: str) -> str:
    """Mask XML or HTML without parsing it, since a reply that no parser takes is the one to report."""
    path: list[str] = []

    def masked(raw: str, *inner: str) -> str:
        return escape(_value(unescape(raw), "/".join(["", *path, *inner])))

    def attribute(found: re.Match[str]) -> str:
        name, equals, quoted = found.groups()
        local = name if name.startswith("xmlns") else name.rpartition(":")[2]
        return f'{name}{equals}"{masked(quoted[1:-1], f"@{local}")}"'

    def piece(found: re.Match[str]) -> str:
        if found["doctype"]:
            return found[0]
        if not found["tag"]:
            # What starts like a tag and is none must not pass for the text of a listed element.
            is_stray = found["cdata"] is None and found[0].startswith("<")
            return mask(found[0][:LONGEST_VALUE]) if is_stray else masked(found["cdata"] or found[0])
        name = found["tag"].rpartition(":")[2]
        if found["kind"] == "/":
            if name in path:
                del path[len(path) - 1 - path[::-1].index(name) :]
            return f"</{found['tag']}>"
        path.append(name)
        attributes = ATTRIBUTE.sub(attribute, found["attributes"])
        if found["end"].strip() != ">":
            path.pop()
        return f"<{found['kind']}{found['tag']}{attributes}{found['end']}"

    return MARKUP.sub(piece, text)
