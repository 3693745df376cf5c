"""A table: its columns, its key, how it is written and what must hold before it is published."""

from dataclasses import dataclass

from landbruget.runtime.duck import literal, quote
from landbruget.schema.columns import Column

Extent = tuple[float, float, float, float]


@dataclass(frozen=True)
class Filled:
    """A gate: at least this share of a complete partition's rows have a value in the column."""

    column: str
    share: float
    where: str = "true"


@dataclass(frozen=True)
class Holds:
    """A gate: `sql` is true or null in every row."""

    sql: str
    says: str


@dataclass(frozen=True)
class Remark:
    """Rows where `sql` is false are still loaded, and the run reports them as rows with what it `says`."""

    sql: str
    says: str


def unrepeated(column: str) -> Remark:
    """Return the remark for a numbered key that the publisher is expected to keep unique."""
    return Remark(f"NOT contains({column}, '~')", f"the {column} of a different row, numbered ~2, ~3")


@dataclass(frozen=True)
class Within:
    """A gate: the shapes lie in this box, in place of Denmark's land."""

    extent: Extent


@dataclass(frozen=True)
class MaxShrink:
    """A complete partition may lose this share of its rows from one version to the next, in place of a tenth."""

    share: float


@dataclass(frozen=True)
class Agrees:
    """A gate: two queries give the same single number. In them `this` is the partition, beside a model's inputs."""

    left: str
    right: str
    says: str
    tolerance: float = 0.0


@dataclass(frozen=True)
class Patch:
    """For a merge whose requests each ask for some columns of some rows. An answer replaces just those values.

    What was asked for and not sent has been withdrawn. A row stays only while it has a value.
    """

    requests: "Table"
    """An earlier table of the source, with a row for each request."""
    asked: str
    """A query over `requests` that gives the `scope`, and the `name` of each column that was asked for."""
    columns: tuple[str, ...]
    scope: tuple[str, ...]
    """The columns that say which rows one request is about."""


@dataclass(frozen=True)
class Replace:
    """A load replaces each partition that it holds."""


@dataclass(frozen=True)
class Merge:
    """A load updates rows by key. `adds_up`, `supersedes` and `deletions` need a `Table.version`."""

    deleted: str = "false"
    """SQL that is true for a row that removes its key."""
    removes: str | None = None
    """SQL over `old` and `new` that says which further rows a deleting row takes with it."""
    adds_up: tuple[str, ...] = ()
    """The columns that are summed over the rows of one file that share a key."""
    supersedes: str | None = None
    """SQL that is true where the row `new` shows that its file replaces the row `old` of an earlier file."""
    deletions: "Table | None" = None
    """An earlier table of the source, which remembers each deleted key and its version."""
    patch: Patch | None = None


@dataclass(frozen=True)
class History:
    """Every state of a row is kept, with `valid_from` and `valid_to`."""

    scope: tuple[str, ...] = ()
    """The columns that one answer is about, if not the whole key. A rejected row ends no state that shares them."""


@dataclass(frozen=True)
class Reading:
    """How a table's rows are read from bronze, where that is unusual."""

    partition_hint: str | None = None
    """SQL that tells from a row of an imported file which partition it belongs to."""
    forbidden_attributes: tuple[str, ...] = ()
    """Refuse a layer that has any of these attributes: it belongs to another source."""
    in_pieces: bool = False
    """Rows with one key and equal attributes become one shape first, before `version` or `number_repeats` applies."""
    related_by: str | None = None
    """A column that rows with one key share. A fetch of an area also reads the rows elsewhere that share its values,
    so that repeats are numbered as in the whole layer."""
    of_requests: bool = False
    """The rows say what was asked, so the feed is given the pages without their bodies."""


Gate = Filled | Holds | Agrees
Expectation = Gate | Remark | Within | MaxShrink

DENMARK: Extent = (435_000, 6_040_000, 900_000, 6_410_000)
"""The land, Bornholm and Christiansø included: west, south, east and north in EPSG:25832."""
DANISH_WATERS: Extent = (100_000, 5_990_000, 1_020_000, 6_500_000)

LINEAGE = (
    Column("_bronze_run", "VARCHAR", "The bronze run that this row was read from."),
    Column("_bronze_page", "VARCHAR", "The response or file in that run."),
    Column("_bronze_row", "BIGINT", "The row's position in it, from 1."),
)
SUBJECTS = ("cvr", "chr", "sender_chr", "receiver_chr", "other_chr", "p_number", "herd_number")
"""The columns that say which firm, site or herd a row is about."""
BOX = tuple(
    Column(side, "DOUBLE", "A side of its shape's bounding box. Null if its place cannot be told.", unit="m")
    for side in ("west", "south", "east", "north")
)
VALIDITY = (
    Column("valid_from", "TIMESTAMP", "When this state was first fetched."),
    Column("valid_to", "TIMESTAMP", "When it was found changed or gone; null while it is current."),
)


@dataclass(frozen=True)
class Table:
    """The declaration of a silver or gold table. Its storage, gates and dictionary page all follow from it."""

    name: str
    """With its schema: `silver.fields`."""
    doc: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    partition: str | None = None
    """The column whose values are loaded, gated and versioned apart: `year` or `layer`."""
    dated_by: str | None = None
    """In a series without a column `year`: the date that tells which year a row is about."""
    read: Reading = Reading()
    write: Replace | Merge | History = Replace()
    version: str | None = None
    """Of rows that share a key, the one with the highest value in this column wins, in whatever order they come."""
    number_repeats: bool = False
    """Rows that share a key all stay: the last key column gets `~2`, `~3` and so on, in geometry order."""
    ignore: tuple[str, ...] = ()
    """Wire attributes that are left out on purpose. Any other unmapped attribute is reported."""
    expect: tuple[Expectation, ...] = ()
    uncounted: str = "false"
    """SQL that is true for a row that no figure counts, such as a cancelled zone. To reject one loses nothing."""
    national_rows: int | None = None
    """About how many rows the whole table has, or one year of it, for `doctor` to compare with."""
    may_be_empty: bool = False
    looked_up: bool = False
    """It grows with the keys that other tables name. New rows may be unlike the old, so only lost values are drift."""
    public: bool = False
    """Only public tables leave the lake, and never their personal or underscored columns."""
    views: tuple[tuple[str, str], ...] = ()
    """Each is a name in the catalog's schema `main`, and the columns of this table that it selects."""

    @property
    def schema(self) -> str:
        return self.name.partition(".")[0]

    @property
    def short_name(self) -> str:
        return self.name.partition(".")[2]

    @property
    def is_replaced(self) -> bool:
        return isinstance(self.write, Replace)

    @property
    def is_merged(self) -> bool:
        return isinstance(self.write, Merge)

    @property
    def keeps_history(self) -> bool:
        return isinstance(self.write, History)

    @property
    def merge(self) -> Merge:
        """The rules of its merge. A table that is written in another way gets the defaults, which delete nothing."""
        return self.write if isinstance(self.write, Merge) else Merge()

    @property
    def gates(self) -> list[Gate]:
        return [each for each in self.expect if isinstance(each, Gate)]

    @property
    def remarks(self) -> list[Remark]:
        return [each for each in self.expect if isinstance(each, Remark)]

    @property
    def extent(self) -> Extent:
        return next((each.extent for each in self.expect if isinstance(each, Within)), DENMARK)

    @property
    def max_shrink(self) -> float:
        return next((each.share for each in self.expect if isinstance(each, MaxShrink)), 0.1)

    @property
    def stored_columns(self) -> tuple[Column, ...]:
        validity = VALIDITY if self.keeps_history else ()
        return self.columns + validity + (LINEAGE if self.schema != "gold" else ())

    @property
    def stored_key(self) -> tuple[str, ...]:
        return (*self.key, "valid_from") if self.keeps_history else self.key

    @property
    def public_columns(self) -> tuple[Column, ...]:
        """The columns that may leave the lake: a public table's, except those that are personal or start with `_`."""
        return tuple(c for c in self.columns if self.public and not c.personal and not c.name.startswith("_"))

    @property
    def geometry(self) -> Column | None:
        return next((column for column in self.columns if column.shape), None)

    @property
    def subjects(self) -> tuple[str, ...]:
        """The identifiers that a rejected row keeps. Outside a key, a product's number is whatever someone typed."""
        return tuple(
            c.name for c in self.columns if c.name in SUBJECTS or (c.name == "product_id" and c.name in self.key)
        )

    @property
    def year_column(self) -> str | None:
        return next((column.name for column in self.columns if column.name in ("year", "plan_year")), None)

    @property
    def dates(self) -> list[Column]:
        return [column for column in self.columns if column.type in ("DATE", "TIMESTAMP")]

    @property
    def rejects(self) -> "Table":
        subject = "The number that it names. Empty if it names none, and null if that cannot be told."
        columns = (
            Column("partition", "VARCHAR", "The year or layer, if the table has one."),
            Column("reason", "VARCHAR", "Why the row was left out."),
            Column("row_key", "VARCHAR", "As much of its key as could be read."),
            Column("is_lost", "BOOLEAN", "False if nothing is missing without it, as for a repeat or a row of sums."),
            *(Column(name, "VARCHAR", subject) for name in self.subjects),
            *([Column(self.year_column, "BIGINT", "Null if it cannot be told.")] if self.year_column else []),
            *(BOX if self.geometry else ()),
        )
        doc = f"The rows left out of {self.name}."
        return Table(f"rejects.{self.short_name}", doc, columns, key=(), partition="partition")

    @property
    def no_rows(self) -> str:
        """A table expression with the stored columns and no rows."""
        return f"(SELECT {', '.join(f'NULL::{c.type} AS {c.quoted}' for c in self.stored_columns)} WHERE false)"

    def with_all_columns(self, rows: str) -> str:
        """Return the table expression `rows`, with nulls for the stored columns that it lacks."""
        return f"(FROM {self.no_rows} UNION ALL BY NAME FROM {rows})"

    def holding(self, partition: str) -> str:
        """SQL that is true for the rows of a partition."""
        return f"{quote(self.partition)} = {literal(partition)}" if self.partition else "true"

    def column(self, name: str) -> Column:
        return next(column for column in self.stored_columns if column.name == name)
