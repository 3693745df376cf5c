"""The marks in a list's comments. Each is obeyed or refused, since one that was passed over would publish too much."""

import re
from difflib import get_close_matches

from landbruget.runtime.errors import UsageError

NAMES = {"hide": "hide", "hidden": "hide", "zakat": "zakat"}
VALUES = dict.fromkeys(("true", "yes", "y", "1", "x"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
PAIR = re.compile(r"\b([a-z]+)(?:\s*[:=]+\s*['\"]?(\w*)['\"]?|[ _-]+(true|false)\b)", re.IGNORECASE)
BARE = re.compile(r"\bHIDE\w*\s*$|\bNO[ _-]?ZAKAT\b|(?i:^\W*(?:hide|hidden|hide ?true|no[ _-]?zakat)\W*$)")
UNJOINED = re.compile(r"(?:\b(?:HIDE|ZAKAT)|(?:^|(?<=[,;] ))(?i:hide|zakat)(?=\W*\w+$))[\W_]*([A-Za-z01]+)\b")
"""A mark's name with something other than a colon before the next word, which may be its value."""
ADVICE = "The marks are HIDE:TRUE, HIDE:FALSE and ZAKAT:FALSE."


def take(text: str, marks: dict[str, bool], *, is_name: bool = False) -> str:
    """Add the marks in a cell to `marks`, and return the rest of it. A name may hold a colon without being one."""

    def one(pair: re.Match[str]) -> str:
        key, value = pair[1].lower(), (pair[2] or pair[3] or "").lower()
        if key in NAMES and (value in VALUES or not is_name):
            add(marks, key, value)
            return ""
        is_like_a_mark = get_close_matches(key, NAMES, cutoff=0.75) and (_is_like_a_value(value) or pair[1].isupper())
        if not is_name and (is_like_a_mark or (pair[2] and value in ("true", "false"))):
            raise UsageError(f"{pair[0][:40]!r} is not a mark. {ADVICE}")
        return pair[0]

    rest = PAIR.sub(one, text).strip()
    unjoined = (each for each in UNJOINED.finditer(rest) if _is_like_a_value(each[1].lower()))
    if not is_name and (bare := next(unjoined, None) or BARE.search(rest)):
        raise UsageError(f"{bare[0].strip()[:40]!r} is not a mark. {ADVICE}")
    return rest


def _is_like_a_value(word: str) -> bool:
    """Only the long values may be misspelt, since "now" and "not" are as near to "no"."""
    return word in VALUES or bool(get_close_matches(word, ("true", "false"), cutoff=0.75))


def add(marks: dict[str, bool], key: str, value: str) -> None:
    """Add one mark, such as `hide` with `yes`."""
    name, meant = NAMES[key], VALUES.get(value.lower())
    if meant is None:
        raise UsageError(f"Expected TRUE or FALSE after {key.upper()}, but saw {value[:40]!r}. {ADVICE}")
    if name == "zakat" and meant:
        raise UsageError(f"Only a charity's own words can claim zakat, so the list cannot. {ADVICE}")
    if marks.setdefault(name, meant) != meant:
        raise UsageError(f"It has both {key.upper()}:TRUE and {key.upper()}:FALSE. Keep one.")
