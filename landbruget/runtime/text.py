"""Decodes and formats text."""

from contextlib import suppress
from math import inf

from charset_normalizer import from_bytes

from landbruget.runtime.errors import ReadError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of preference. The library's own ranking goes by looks, which misleads on a few bytes such as `§`."""
FORMULA = r"^(\s*[=+\-@]|[\t\r])"
"""The start of a cell that a spreadsheet would run."""


def decode(data: bytes) -> str:
    """Decode bytes by detecting their encoding. Danish servers label ISO-8859-1 as UTF-8, so no label is trusted."""
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not matches:
        raise ReadError("Expected text in UTF-8, UTF-16 or Windows-1252, but the bytes are none of these.")
    return str(min(matches, key=lambda match: ENCODINGS.index(match.encoding)))


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 row` or `2,000 rows`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
