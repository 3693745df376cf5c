"""Public forms: which text in a column may leave the lake.

A form is a regular expression. A public table keeps the values that match it in full, and has null for the rest.
"""

import re

OWN = ""
"""Nobody typed it: this program wrote it, or made it of digits or of values that have a form."""
REGISTERED = ""
"""A public register publishes it as it stands, as it does a company's name."""

_NUMBER = r"(?:\d{1,3}(?:-\d{1,3})?|2000)"


def known(*values: str) -> str:
    """Return the form of exactly these values, in any letter case."""
    return f"(?i:{'|'.join(map(re.escape, values))})"


def label(words: str, endings: str = "") -> str:
    """Return the form of an entry in an agency's list whose wording drifts, such as `Græs uden kløver (omdrift)`.

    Each of its words is one of `words` or has one of the `endings`, and it has no run of numbers.
    """
    word = "|".join([*words.split(), *([rf"\pL*(?:{'|'.join(endings.split())})"] if endings else [])])
    further = rf"[ ,.:;/()%+*?–-]+(?:{_NUMBER}[ ,./()%-]*)?(?:{word})\d?"
    return rf"(?i:(?:\d\d?-)?(?:{word})(?:{further})*(?:[ ,(]+{_NUMBER})?[ ,./()%*-]*)"


def joined(form: str) -> str:
    """Return the form of one or more such values, joined by `; `."""
    return f"(?:{form})(?:; (?:{form}))*"
