"""How the names of attributes and headers are compared."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

SPELT_OUT = str.maketrans({"æ": "ae", "ø": "oe", "å": "aa"})


def unescaped(text: str) -> str:
    """Excel writes a character that XML would not take as `_xHHHH_`. Saving such text again escapes the escape."""
    text = text.replace("_x005F_x", "_x")
    return re.sub(r"_[xX](?![dD][89a-fA-F])([0-9a-fA-F]{4})_", lambda found: chr(int(found[1], 16)), text)


@lru_cache(maxsize=10_000)
def plain(name: str) -> str:
    """Without letter case, punctuation and escapes, and with æ, ø and å spelt out."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", unescaped(name)).casefold().translate(SPELT_OUT))


def without_cpr(text: str) -> str:
    """For file names and messages, where masking a number too many does no harm."""
    return re.sub(r"(?<!\d)\d{5,6}[- ._]?\d{4}(?!\d)", "[CPR]", text)


def listed(names: Sequence[str], most: int = 50) -> str:
    """Join the names of files or layers for a message, without CPR numbers."""
    return without_cpr(", ".join(names[:most])) + f" and {len(names) - most:,} more" * (len(names) > most)
