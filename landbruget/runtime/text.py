"""Bytes to text. Danish servers label ISO-8859-1 as UTF-8, so a label is never trusted."""

from charset_normalizer import from_bytes

from landbruget.runtime.errors import ReadError


def decode(data: bytes) -> str:
    best = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, preemptive_behaviour=False
    ).best()
    if best is None:
        raise ReadError("Expected text in UTF-8, UTF-16 or Windows-1252, but the bytes are none of these.")
    return str(best)
