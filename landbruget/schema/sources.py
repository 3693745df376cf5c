"""A source: who publishes it, how it is fetched, and the silver tables that it fills."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from enum import Enum, StrEnum
from inspect import currentframe
from traceback import walk_stack

from landbruget.schema.columns import Column
from landbruget.schema.feeds import Feed
from landbruget.schema.tables import Table

UNIFIED = "unified"
DRIVE = "drive"


@dataclass(frozen=True)
class Licence:
    """The terms on which a publisher's data may be used."""

    name: str
    note: str


UNKNOWN_LICENCE = Licence("unknown", "The publisher states none that we have seen.")


class Evidence(StrEnum):
    """The best evidence for a source's wire format. No source has been checked against its live service."""

    REAL_FILE = "real file"
    DOCUMENTATION = "the publisher's guide"
    PROFILE = "profile of a real download"
    OTHER_CLIENTS = "other clients' code"


class Cadence(Enum):
    """How long a source stays fresh. It is a little short of the period, so that a weekly run never just misses it."""

    DAILY = timedelta(hours=23)
    WEEKLY = timedelta(days=6)
    MONTHLY = timedelta(days=27)
    STATIC = timedelta(days=90)
    """After that, fetched again only if the server's total has changed."""


@dataclass(frozen=True)
class Credential:
    """The login or key that a source needs, by name. It holds no secret."""

    name: str
    """As in `landbruget credentials set NAME`."""
    secrets: tuple[str, ...]
    """The fields of its block."""
    query: Mapping[str, str] = field(default_factory=dict)
    """Query parameters that every request carries, each with the secret that is its value."""


def _importing_module() -> str:
    """The name of the module whose top level is being run."""
    frames = (frame for frame, _ in walk_stack(currentframe()))
    return next((frame.f_globals.get("__name__", "") for frame in frames if frame.f_code.co_name == "<module>"), "")


@dataclass(frozen=True)
class Source:
    """The declaration of one publisher's data: how it is fetched, and the silver tables that it fills."""

    name: str
    title: str
    publisher: str
    licence: Licence
    evidence: Evidence
    cadence: Cadence
    feed: Feed
    tables: tuple[Table, ...]
    credential: Credential | None = None
    needs: tuple[str | Column, ...] = ()
    """What its feed reads from the lake: tables by name, or a column in every table that has it."""
    pipeline: str = UNIFIED
    """The flow that runs it. Those outside the unified flow have a schedule or trigger of their own."""
    unconfirmed: str = ""
    """What the first live run should check."""
    restricted: str = ""
    """A text that marks a response or file as one that must not be passed on. `trace` then does not save it."""
    spatial: bool = True
    """False spares loading that extension, to its silver and, if no source needs it, to gold."""
    is_small: bool = False
    """A run for an area fetches all of it. Other sources that cannot be filtered are skipped."""
    area_margin_m: int = 1000
    """How far beyond an area it is fetched, so that the fields across the edge, and their neighbours, are covered."""
    module: str = field(default_factory=_importing_module, repr=False, compare=False)
    """The module that declares it, from which its code is fingerprinted."""

    def filled_by(self, names: Collection[str]) -> list[Table]:
        """The tables that a part or bronze run fills, which are all unless it names some."""
        return [table for table in self.tables if not names or table.name in names]
