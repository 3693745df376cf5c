"""What the operator says about single files, in `files.toml` in the home."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home
from landbruget.runtime.text import decode
from landbruget.schema.names import without_cpr

FILE = "files.toml"
KINDS = {str: "text", int: "a year", bool: "true or false", dict: "a table of texts", list: "a list of texts"}
SETTINGS = {
    **dict.fromkeys(("source", "sheet", "decimal", "dates"), str),
    **dict.fromkeys(("keep_both", "withdrawn", "accept_loss"), bool),
    **{"year": int, "headers": dict, "replaces": list},
}
CHOICES = {"decimal": (",", "."), "dates": ("day first", "month first"), "year": range(2000, 2100)}


@dataclass(frozen=True)
class Rule:
    """The operator's settings for one file."""

    source: str | None = None
    sheet: str | None = None
    year: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    """The file's headers, each with the column that it stands for, or with "" to leave it out."""
    decimal: str | None = None
    dates: str | None = None
    replaces: Sequence[str] = ()
    keep_both: bool = False
    withdrawn: bool = False
    accept_loss: bool = False


@dataclass(frozen=True)
class Rules:
    """All sections of `files.toml`."""

    sections: Mapping[str, Mapping[str, Any]]

    def about(self, name: str, file_id: str) -> dict[str, Mapping[str, Any]]:
        """Return the sections that name a file."""
        return {pattern: section for pattern, section in self.sections.items() if names(pattern, name, file_id)}

    def of(self, name: str, file_id: str) -> Rule:
        """Return a file's rule. Where several sections name a file, the later one wins."""
        return Rule(**{key: value for each in self.about(name, file_id).values() for key, value in each.items()})


def shown(name: str) -> str:
    """Return a file's name as it may leave bronze, and the same on every system."""
    return without_cpr(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", unicodedata.normalize("NFC", name)))


def names(pattern: str, name: str, file_id: str) -> bool:
    """True if a section's pattern matches the file's name or id."""
    expression = ".*".join(map(re.escape, shown(pattern).split("*")))
    return pattern == file_id or bool(re.fullmatch(expression, name, re.IGNORECASE))


def load(home: Home) -> Rules:
    """Read and validate `files.toml`."""
    path = home.path / FILE
    try:
        sections = tomllib.loads(decode(path.read_bytes())) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise UsageError(without_cpr(f"{path} is not valid TOML: {error}. Correct it.")) from None
    for pattern, section in sections.items():
        if isinstance(section, dict) and "force" in section:  # as homes of format 1 may have it stored
            section["accept_loss"] = section.pop("force")
        if problem := _problem(section):
            raise UsageError(f'{path}: in ["{shown(pattern)}"], {problem}. Correct it.')
    return Rules(sections)


def _problem(section: object) -> str | None:
    if not isinstance(section, dict):
        return "expected a section named after a file, but saw a value"
    for key, value in section.items():
        if key not in SETTINGS:
            return f"there is no setting {shown(key)!r}. Put the file's name in quotes, and use {', '.join(SETTINGS)}"
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if type(value) is not SETTINGS[key] or not all(isinstance(member, str) for member in members):
            return f"expected {KINDS[SETTINGS[key]]} for {key}"
        if key in CHOICES and value not in CHOICES[key]:
            return f"expected {' or '.join(map(repr, CHOICES[key])) if key != 'year' else 'a year'} for {key}"
    return "headers need the source that they belong to" if "headers" in section and "source" not in section else None
