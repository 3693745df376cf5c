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
class Incremental:
    """Says which input rows can affect a model's rows for one key, so that a change rebuilds only those.

    A change in any other input, in the rejects or in the code rebuilds the whole partition. The gates always judge
    the whole, so they must not read a table that a step has filled.
    """

    key: str
    """A column of the model's key, such as `field_id`."""
    keyed: tuple[str, ...]
    """Inputs that have this column, and whose rows affect only the model's rows with the same value in it."""
    nearby: tuple[str, ...] = ()
    """Maps whose rows affect only the keys whose shapes, in the first of `keyed`, they touch."""
    metres: float = 0
    """Or come this near to."""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For some of `keyed`: all that the model reads of it beside its key, so that other changes rebuild nothing."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.keyed + self.nearby


@dataclass(frozen=True)
class Model:
    """The declaration of a gold table: its inputs, and the SQL that builds it one partition at a time.

    The SQL is one query. It sees each input under its own name, such as `silver.fields`; an input with
    the model's partition column shows that partition only, and an absent optional input has no rows.
    The required inputs decide which partitions there are, or the optional ones if none is required.

    Whatever is missing must make the figures that depend on it null, never 0. The SQL and the steps can ask:

    - `is_complete('silver.bnbo')`: the input is present and is no extract. It may still have rejected rows.
      `is_complete('silver.fields', 2024)` says the same of one partition.
    - `may_lack('silver.catch_crops', 'cvr', cvr, in_year := year)`: a rejected row may be about this firm in this
      year. The second argument is one of `Table.subjects`, and without `in_year` any year counts. A row whose
      cells could not be told apart may be about anyone. One that names nobody is nobody's, as if it were loaded.
    - `LEFT JOIN gaps_near('silver.fields', 'field_id', metres := 0) USING (field_id)` adds a column `gaps` to the
      shapes of any table with that key and a `geometry`. Then `may_lack_at('silver.bnbo', gaps)` says that a
      rejected row may lie that near to the shape, and `is_known_at('silver.bnbo', gaps)` that the layer is complete
      and none does. A row lies within its bounding box, or anywhere if its place cannot be told.
    - A layer that was fetched by area is an extract, but `has_known_extent('silver.bnbo')` is true of it, as of a
      complete one. All beyond its areas is a gap, and inside them `is_known_at` holds. `may_lack` is true for every
      `cvr`, except in `silver.fields`, where `may_lie_beyond_area('silver.fields', cvr)` tells the firms apart.
      The table `fetched_areas` has each such `source`, its `year` if it has one, and the `area`'s name.
    - A layer that could not be fetched counts as a rejected row that may lie anywhere, and be about anyone.
    - `lost.catch_crops`: the rejected rows themselves, as in `Table.rejects`, without the harmless ones.

    Rejects are known for the model's own silver inputs only. A change in them rebuilds the model.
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
    incremental: Incremental | None = None
    order_by: str = ""
    """How the rows are sorted in the file, so that a search by that reads little of it."""

    def ordered(self, query: str) -> str:
        """Return a query for another's rows, in the order in which they are stored."""
        return f"FROM ({query}\n)" + f" ORDER BY {self.order_by}" * bool(self.order_by)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.requires + self.optional
