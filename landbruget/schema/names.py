"""How the names of attributes and headers are compared."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

SPELT_OUT = str.maketrans({"æ": "ae", "ø": "oe", "å": "aa"})


def unescaped(text: str) -> str:
    """Undo Excel's `_xHHHH_` escapes, also where saving the text again has escaped the escape."""
    text = text.replace("_x005F_x", "_x")
    return re.sub(r"_[xX](?![dD][89a-fA-F])([0-9a-fA-F]{4})_", lambda found: chr(int(found[1], 16)), text)


@lru_cache(maxsize=10_000)
def plain(name: str) -> str:
    """Normalise a name for comparison: no letter case, punctuation or escapes, and æ, ø and å spelt out."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", unescaped(name)).casefold().translate(SPELT_OUT))


def without_cpr(text: str) -> str:
    """Mask all that looks like a CPR number. It is for file names and messages, where masking too much is harmless."""
    return re.sub(r"(?<!\d)\d{5,6}[- ._]?\d{4}(?!\d)", "[CPR]", text)


def listed(names: Sequence[str], most: int = 50) -> str:
    """Join the names of files or layers for a message, without CPR numbers."""
    return without_cpr(", ".join(names[:most])) + f" and {len(names) - most:,} more" * (len(names) > most)


def distinct(names: Iterable[str]) -> list[str]:
    """Return the names of columns, with underscores after each that repeats an earlier one."""
    taken: list[str] = []
    for name in names:
        while name in taken:
            name += "_"
        taken.append(name)
    return taken
