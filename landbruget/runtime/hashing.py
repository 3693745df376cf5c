"""Short hashes of text. Stored keys and ids are made of them, so the result must never change."""

import hashlib


def short_hash(text: str, length: int = 16) -> str:
    """Return the first hexadecimal digits of a text's SHA-256. The text may be a file name that is not UTF-8."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:length]
