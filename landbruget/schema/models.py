"""A model: a gold table, the tables it reads, and the SQL that builds it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from landbruget.runtime.duck import Connection
from landbruget.schema.tables import Table


class Step(Protocol):
    """Work that SQL cannot do. It is a frozen dataclass of plain values, since its `repr` is fingerprinted."""

    def run(self, con: Connection, scratch: Path) -> None:
        """Read the model's inputs from `con`, and leave a temporary table or view there for its SQL."""


@dataclass(frozen=True)
class Sql:
    """A step of statements. It holds their text, so that is fingerprinted."""

    text: str

    @classmethod
    def read(cls, path: Path) -> "Sql":
        return cls(path.read_text(encoding="utf-8"))

    def run(self, con: Connection, scratch: Path) -> None:
        con.execute(self.text)


@dataclass(frozen=True)
class Model:
    """Built one partition at a time.

    The SQL is one query. It sees each input under its own name, such as `silver.fields`; an input with
    the model's partition column shows that partition only, and an absent optional input has no rows.
    `is_complete('silver.bnbo')` is true if that input is present and covers the whole country, and
    `is_complete('silver.fields', 2024)` says the same of one partition.
    """

    table: Table
    sql_file: Path
    requires: tuple[str, ...]
    optional: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    years_later: Mapping[str, int] = field(default_factory=dict)
    """Inputs of which one year is shown: the model's own plus this many, whatever their partition column is called."""
    uses: Mapping[str, str] = field(default_factory=dict)
    """For each input, SQL that is true where its row `that` went into the model's row `this`. `trace` follows it."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.requires + self.optional
