"""Public forms: which text in a column may leave the lake.

A form is a regular expression. A public table keeps the values that match it in full, and has null for the rest.
"""

import re

OWN = ""
"""Nobody typed it: this program wrote it, or made it of digits or of values that have a form."""
REGISTERED = ""
"""A public register publishes it as it stands, as it does a company's name."""

_FURTHER_WORDS = r"(?:[ ,.:;/()%+*–-]+(?:\d{1,4}(?:-\d{1,3})?[ ,./()%-]*)?(?:[a-zæøåé]+\d?|[A-Z]{1,4}))*"
_END = r"(?:[ ,(]+\d{1,4}(?:-\d{1,3})?)?[ ,./()%*-]*"


def known(*values: str) -> str:
    """Return the form of exactly these values, in any letter case."""
    return f"(?i:{'|'.join(map(re.escape, values))})"


def label(first_word: str = r"\pL+") -> str:
    """Return the form of an entry in an agency's list whose wording drifts, such as `Græs uden kløver (omdrift)`.

    After the first word it has no capitalised word and no run of numbers, so it holds no name or telephone number.
    """
    return f"(?i:{first_word}){_FURTHER_WORDS}{_END}"


def joined(form: str) -> str:
    """Return the form of one or more such values, joined by `; `."""
    return f"(?:{form})(?:; (?:{form}))*"
