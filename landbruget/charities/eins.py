"""Employer identification numbers, and the list files that name charities by them."""

import re
from dataclasses import dataclass, replace

from landbruget.runtime.errors import ReadError, UsageError
from landbruget.runtime.text import decode

MAX_LIST_BYTES = 16 * 2**20
MARK = re.compile(r"\b(?:(HIDE)\s*:\s*TRUE|(ZAKAT)\s*:\s*FALSE)\b", re.IGNORECASE)
ADDRESS = re.compile(r"\w\.\w|://")


@dataclass(frozen=True)
class Entry:
    ein: str
    name: str | None = None
    website: str | None = None
    hidden: bool = False
    no_zakat: bool = False
    """The operator knows that what looks like a zakat claim is none."""

    def updated(self, newer: "Entry") -> "Entry":
        """A line with no website and no marks, such as a bare EIN, takes nothing from what an earlier list said."""
        if newer == Entry(newer.ein, newer.name):
            return replace(self, name=newer.name or self.name)
        return newer


def normal(ein: str | int) -> str:
    """Nine digits. Only a number can have lost its leading zero."""
    digits = f"{ein:09}" if isinstance(ein, int) else re.sub(r"[\s.\-‐-―\"']", "", ein)
    if not re.fullmatch(r"(?!00)[0-9]{9}", digits):
        raise UsageError(f"Expected an EIN of nine digits, such as 95-4453134, but saw {str(ein)[:40]!r}.")
    return digits


def dashed(ein: str) -> str:
    return f"{ein[:2]}-{ein[2:]}"


def read_list(body: bytes, name: str) -> list[Entry]:
    """Of entries with the same EIN, the first counts."""
    if len(body) > MAX_LIST_BYTES:
        raise UsageError(f"{name} is over {MAX_LIST_BYTES >> 20} MB, which no list of charities is. Check the path.")
    try:
        lines = decode(body).lstrip("\ufeff").splitlines()
    except ReadError as error:
        raise UsageError(f"{name}: {error} Save the list as plain text.") from None
    entries: dict[str, Entry] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            # A line of punctuation is a rule between groups.
            if re.search(r"[^\W_]", line) and not line.startswith("#") and (entry := _entry(line)):
                entries.setdefault(entry.ein, entry)
        except UsageError as error:
            raise UsageError(
                f"{name}, line {number}: {error} A line is `Name | EIN | URL | comments`, `EIN  # name` or an EIN."
            ) from None
    if not entries:
        raise UsageError(f"{name} names no charity. Write one EIN on each line.")
    return list(entries.values())


def _entry(line: str) -> Entry | None:
    """A mark counts wherever it stands, since one that was passed over would publish what was to be hidden."""
    if len(line) > 1 and line[0] == line[-1] == '"':
        # A spreadsheet quotes a line that has a comma.
        line = line[1:-1].replace('""', '"')
    marks, line = {(mark[1] or mark[2]).upper() for mark in MARK.finditer(line)}, MARK.sub("", line)
    if "|" in line and not re.match(r"[\d\s‐-―-]+#", line):
        name, ein, website = [*map(str.strip, line.split("|")), ""][:3]
    else:
        (ein, _, name), website = map(str.strip, line.partition("#")), ""
    if ein.upper() == "N/A":
        return None
    # "N/A" or a remark in its place would keep the website in the return from being read.
    return Entry(
        normal(ein), name or None, website if ADDRESS.search(website) else None, "HIDE" in marks, "ZAKAT" in marks
    )
