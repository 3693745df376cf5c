"""Employer identification numbers, and what a list says about the charity that has one."""

import re
from dataclasses import dataclass, replace

from landbruget.runtime.errors import UsageError


@dataclass(frozen=True)
class Entry:
    """One charity in the operator's list."""

    ein: str
    name: str | None = None
    website: str | None = None
    hidden: bool | None = None
    """It is kept off curated lists. None where the line does not say."""
    no_zakat: bool = False
    """The operator knows that what looks like a zakat claim is none."""

    def updated(self, newer: "Entry") -> "Entry":
        """Return the entry after a later list. A line with no website and no marks takes nothing away."""
        if newer == Entry(newer.ein, newer.name):
            return replace(self, name=newer.name or self.name)
        return newer


def normal(ein: str | int) -> str:
    """Return an EIN as nine digits. Only a number can have lost its leading zero."""
    digits = f"{ein:09}" if isinstance(ein, int) else re.sub(r"[\s.\-‐-―\"']", "", ein)
    if not re.fullmatch(r"(?!00)[0-9]{9}", digits):
        is_short = re.fullmatch(r"[0-9]{8}", str(ein))
        advice = " A spreadsheet drops a leading zero, unless the EIN has its hyphen." if is_short else ""
        raise UsageError(f"Expected an EIN of nine digits, such as 95-4453134, but saw {str(ein)[:40]!r}.{advice}")
    return digits


def dashed(ein: str) -> str:
    """Return nine digits as they are written: 95-4453134."""
    return f"{ein[:2]}-{ein[2:]}"
