"""Describes a session's requests and replies without secrets or personal values, for a bug report."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from landbruget.clients.exchanges import Exchange
from landbruget.clients.masking import mask, mask_body, mask_identifiers, mask_message
from landbruget.clients.redaction import BLANK, CREDENTIAL, Secrets

LONGEST_BODY = 300_000
HEADERS = re.compile(
    r"content-(type|length|encoding|range)|accept(-encoding|-ranges)?|range|retry-after|soapaction|host|server|date"
)
"""Those whose values are kept. The others are only named."""
PARAMETERS = re.compile(
    r"service|version|request|typeNames?|srsName|outputFormat|resultType|sortBy|startIndex|count|f|lang|format"
    r"|result(Offset|RecordCount)|outFields|outSR|orderByFields|return\w+|limit|offset|page|parameterId|timeResolution",
    re.IGNORECASE,
)
PATH_WORD = re.compile(r"[A-Za-z_.]*\d{0,2}[A-Za-z_.]*")
QUOTED = re.compile(r'".*"|(said|reported): [^"].*')
"""A server's words in one of our messages. They may hold quotation marks of their own."""
URL = re.compile(r"(https?://[^\s\"\]]*[^\s\"\].,])")


class Transcript:
    """Masks what one source was asked and answered. `addresses` and `attributes` are those that it declares."""

    def __init__(
        self,
        addresses: Collection[str],
        attributes: Collection[str],
        secrets: Mapping[str, str],
        exchanges: Sequence[Exchange],
    ) -> None:
        self._steps = {step for address in addresses for step in urlsplit(address).path.split("/")}
        self._attributes, self._exchanges, self._secrets = attributes, exchanges, Secrets()
        for name, value in secrets.items():
            self._secrets.learn(name, value)

    def exchanges(self) -> list[dict[str, Any]]:
        """Return the exchanges as plain values."""
        return [self._describe(exchange) for exchange in self._exchanges]

    def _describe(self, exchange: Exchange) -> dict[str, Any]:
        asked = {"method": exchange.method, "url": self._url(exchange.url)}
        asked |= self._message(exchange.sent_headers, exchange.sent, is_error=False)
        reply = exchange.status and {
            "status": exchange.status,
            **self._message(exchange.headers, exchange.body, is_error=exchange.status >= 400),
        }
        problem = exchange.problem and self.sentence(exchange.problem)
        return {"request": asked, "reply": reply, "problem": problem, "seconds": round(exchange.seconds, 3)}

    def sentence(self, text: str) -> str:
        """Return one of our own messages, which may quote a server, an address or a path."""
        pieces = URL.split(self._secrets.hide(text).replace(f"{Path.home()}/", "~/"))
        masked = "".join(self._url(piece) if at % 2 else mask_identifiers(piece) for at, piece in enumerate(pieces))
        return QUOTED.sub(lambda found: mask_message(found[0]), masked)

    def _message(self, headers: Mapping[str, str], body: bytes, *, is_error: bool) -> dict[str, Any]:
        message: dict[str, Any] = {"headers": {n.lower(): self._header(n.lower(), v) for n, v in headers.items()}}
        if not body:
            return message
        blanked = self._secrets.blank(body, is_data=False)
        if "x-www-form-urlencoded" in message["headers"].get("content-type", ""):
            text: str | None = _query(blanked.decode(errors="replace"))
        else:
            text = mask_body(blanked, self._attributes, is_error=is_error)
        if text is None:
            return {**message, "bytes": len(body), "starts_with_hex": blanked[:4].hex()}
        return {**message, "bytes": len(body), "body": text[:LONGEST_BODY], "is_cut": len(text) > LONGEST_BODY}

    def _header(self, name: str, value: str) -> str:
        if name == "location":
            return self._url(value)
        return self._secrets.hide(value) if HEADERS.fullmatch(name) else BLANK

    def _url(self, url: str) -> str:
        try:
            parts = urlsplit(self._secrets.hide(url, is_data=True))
        except ValueError:
            return mask(url)
        steps = (s if s in self._steps or PATH_WORD.fullmatch(s) else mask(s) for s in parts.path.split("/"))
        server = parts.netloc.rpartition("@")[2]
        return parts._replace(netloc=server, path="/".join(steps), query=_query(parts.query), fragment="").geturl()


def _query(query: str) -> str:
    def shown(name: str, value: str) -> str:
        return BLANK if CREDENTIAL.fullmatch(name) else value if PARAMETERS.fullmatch(name) else mask(value)

    pairs = parse_qsl(query, keep_blank_values=True)
    return urlencode([(mask_identifiers(name), shown(name, value)) for name, value in pairs], safe=":,/")
