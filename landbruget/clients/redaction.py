"""Keeps credentials out of everything that is stored, logged or raised."""

import logging
import re
from html import escape
from urllib.parse import unquote_plus

BLANK = "REDACTED"
CREDENTIAL = re.compile(
    r"(?!.*(page|continuation|sort))"  # A paging token is no credential.
    r"((.*[-_])?(api)?key|.*(token|secret|password|signature|authkey|accesskey)"
    r"|user(name)?|login|pass(wd)?|pwd|sig|auth(orization)?)",
    re.IGNORECASE,
)
USERINFO = re.compile(r"^([^/]*//)?[^/?]*@")
PARAMETER = re.compile(r"(?<=[?&;])([^=&?]+)=[^&]*")
LONGEST_SPELLING, LONGEST_GAP = 32, 1024
"""In bytes: of one escaped letter, and of what stands between a name and its value."""


def redact(url: str) -> str:
    """Return the URL without its user, password and the values of parameters that are named like credentials."""
    return PARAMETER.sub(
        lambda pair: f"{pair[1]}={BLANK}" if CREDENTIAL.fullmatch(unquote_plus(pair[1])) else pair[0],
        USERINFO.sub(r"\1", url),
    )


def _spellings(letter: str) -> bytes:
    """Return a pattern for one character: as it is, or escaped for a URL (once or twice), XML or JSON."""
    if letter.isascii() and letter.isalnum():
        return letter.encode()
    code = ord(letter)
    plain = {letter.encode(), escape(letter).encode(), b"\\" + letter.encode()}
    plain |= {b"+", b"%2B"} if letter == " " else {b"&apos;"} if letter == "'" else set()
    plain |= {bytes([code])} if code < 256 else set()
    percent = b"".join(b"%%(?:25)?%02x" % byte for byte in letter.encode())
    escaped = rb"(?i:%s|&#0*%d;|&#x0*%x;|\\u%04x)" % (percent, code, code, code)
    return b"(?:%s)" % b"|".join([escaped, *map(re.escape, sorted(plain, key=len, reverse=True))])


class Secret:
    """One credential, and the patterns that find it in any encoding."""

    def __init__(self, name: str, value: str) -> None:
        spelled = b"".join(map(_spellings, value))
        self._anywhere = re.compile(b"()" + spelled)
        self._labelled = re.compile(rb"((?i:%s)(?:=|%%3[dD]|\"\s*:\s*\"))%s" % (re.escape(name.encode()), spelled))
        self._clue = max(re.findall(rb"[A-Za-z0-9]+", value.encode()), key=len, default=b"")
        self._reach = len(name) + LONGEST_SPELLING * len(value) + LONGEST_GAP
        # A short word or number also occurs in honest data, which blanking would corrupt.
        self._distinctive = len(value) >= 16 or (len(value) >= 8 and not (value.isalpha() or value.isdigit()))
        self._legible = len(value) >= 4

    def blank(self, data: bytes, *, is_data: bool) -> bytes:
        """Return the data with the credential blanked.

        The patterns are slow, so they are tried only near the clue, which has one spelling.
        """
        everywhere = self._distinctive if is_data else self._legible
        pattern, view = self._anywhere if everywhere else self._labelled, memoryview(data)
        pieces: list[bytes | memoryview] = []
        done = position = 0
        while (clue := data.find(self._clue, position)) >= 0:
            found = pattern.search(data, max(done, clue - self._reach), clue + 2 * self._reach)
            position = clue + self._reach
            if found and found.start() <= position:
                pieces += [view[done : found.end(1)], BLANK.encode()]
                done = position = found.end()
        return b"".join([*pieces, view[done:]]) if pieces else data


class Secrets(logging.Filter):
    """The credentials that a session has used. As a filter, it blanks them in log records."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[tuple[str, str], Secret] = {}

    def learn(self, name: str, value: str) -> None:
        if value and (name, value) not in self._known:
            self._known[name, value] = Secret(name, value)

    def blank(self, data: bytes, *, is_data: bool = True) -> bytes:
        # Longest first, because a password may contain the user name.
        for _, secret in sorted(self._known.copy().items(), key=lambda known: -len(known[0][1])):
            data = secret.blank(data, is_data=is_data)
        return data

    def hide(self, text: str, *, is_data: bool = False) -> str:
        return self.blank(text.encode(errors="replace"), is_data=is_data).decode(errors="replace")

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.hide(record.getMessage()), ()
        return True
