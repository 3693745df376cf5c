"""Traces one row through the rows that its model used, table by table, down to silver."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.versions import PartitionKey, Version
from landbruget.runtime import duck
from landbruget.runtime.duck import literal, quote
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.names import without_cpr
from landbruget.schema.tables import LINEAGE, Table

EXAMPLES = 5
IN_LIST = re.compile(r"list_contains\(this\.(\w+),")


class Used(NamedTuple):
    """A row that the traced row was built from."""

    key: str
    place: tuple[str, str] | None
    """For silver, the bronze run and page."""
    number: int | None
    """The row's position in that page."""


@dataclass
class Lineage:
    """A trace in progress. The rows found in each table are kept in a temporary table of the same full name."""

    con: duck.Connection
    dataset: Dataset
    lake: Lake
    history: VersionHistory
    snapshot: int
    used_by: dict[str, list[str]] = field(default_factory=dict)
    """The tables that have rows in the trace, each with those that used them."""
    _read: dict[PartitionKey, Version] = field(default_factory=dict)

    def start(self, table: Table, key: Sequence[str]) -> dict[str, str | None]:
        """Find the one row with this key, and return its values as text."""
        versions = self.history.at(table.name, self.snapshot)
        if not versions:
            raise LandbrugetError(f"{table.name} had no rows at snapshot {self.snapshot}. See `landbruget status`.")
        _require(versions, table.key)
        rows = self.lake.rows(table, versions, check=False)
        wanted = _matching(table, key)
        self.con.execute(f"""
            CREATE TEMP TABLE chosen AS SELECT COLUMNS(lambda name: name <> 'geometry') FROM {rows}
            WHERE {wanted} LIMIT {EXAMPLES + 1}""")
        if (found := duck.row(self.con, "SELECT count(*) FROM chosen")[0]) != 1:
            raise self._no_single_row(table, key, "chosen" if found else rows, several=bool(found))
        self._keep(table, versions, "chosen that")
        values = self.con.execute("SELECT COLUMNS('^[^_].*')::VARCHAR FROM chosen")
        return dict(zip((name for name, *_ in values.description), values.fetchall()[0], strict=True))

    def follow(self) -> dict[str, list[Used]]:
        """Return the rows used in each table.

        Models go last to first, so a table is complete before its inputs are read.
        """
        self.con.execute("CREATE TEMP MACRO equal(a, b) AS a = b")
        tables = self.dataset.tables
        for model in reversed(self.dataset.build_order):
            if model.table.name in self.used_by:
                for version in self._traced_versions(model.table):
                    for name in model.inputs:
                        self._follow(model, version, tables[name])
        return {name: self._used(tables[name]) for name in self.used_by}

    def _used(self, table: Table) -> list[Used]:
        place = "NULL, NULL" if table.schema == "gold" else "(_bronze_run, _bronze_page), _bronze_row"
        rows = self.con.execute(f"SELECT DISTINCT {_key_text(table)}, {place} FROM {quote(table.name)} ORDER BY 1")
        return list(map(Used._make, rows.fetchall()))

    def _follow(self, model: Model, version: Version, source: Table) -> None:
        if not (versions := list(self._inputs(version, source.name))):
            return
        condition, mine = model.uses[source.name], quote(model.table.name)
        _require(versions, _columns_of("that", condition))
        lists = set(IN_LIST.findall(condition))
        # As an equality with each member, a list is looked up by hash instead of against every row.
        condition = IN_LIST.sub(r'equal(this."\1 member",', condition)
        columns = ", ".join(["1", *map(quote, _columns_of("this", model.uses[source.name]))])
        this = f"SELECT DISTINCT {columns} FROM {mine} WHERE {model.table.holding(version.partition)}"
        for name in lists:
            this = f'SELECT *, unnest(list_append({name}, NULL)) AS "{name} member" FROM ({this})'
        rows = f"{self.lake.rows(source, versions, check=False)} that SEMI JOIN ({this}) this ON {condition}"
        if self._keep(source, versions, rows) and model.table.name not in self.used_by[source.name]:
            self.used_by[source.name].append(model.table.name)

    def _keep(self, table: Table, versions: Sequence[Version], rows: str) -> bool:
        """Add the rows called `that` to the trace, with only the columns needed later. False if there are none."""
        uses = next((model.uses.values() for model in self.dataset.models if model.table is table), ())
        needed = {*table.stored_key, table.partition, *(c.name for c in LINEAGE), *_columns_of("this", " ".join(uses))}
        columns = [column for column in table.stored_columns if column.name in needed]
        _require(versions, [column.name for column in columns])
        query = f"SELECT {', '.join(f'that.{column.quoted}' for column in columns)} FROM {rows}"
        kept = quote(table.name)
        made = table.name in {name for name, _ in self._read}
        self._read |= {version.key: version for version in versions}
        (count,) = duck.row(self.con, f"INSERT INTO {kept} {query}" if made else f"CREATE TEMP TABLE {kept} AS {query}")
        if count:
            self.used_by.setdefault(table.name, [])
        return bool(count)

    def _traced_versions(self, table: Table) -> list[Version]:
        column = f"{quote(table.partition)}::VARCHAR" if table.partition else "''"
        partitions = self.con.execute(f"SELECT DISTINCT {column} FROM {quote(table.name)}").fetchall()
        return [self._read[table.name, partition] for (partition,) in partitions]

    def _inputs(self, version: Version, table: str) -> Iterator[Version]:
        """Yield the versions of an input table that `version` was built from.

        A rebuild that gave the same rows records newer inputs, which a trace at an earlier snapshot must not use.
        """
        then: dict[int, dict[str, Version]] = {}
        for name, partition, read in version.inputs:
            if name == table:
                at = self.snapshot if read is None else min(read, self.snapshot)
                if at not in then:
                    then[at] = {each.partition: each for each in self.history.at(table, at)}
                if partition in then[at]:
                    yield then[at][partition]

    def _no_single_row(self, table: Table, key: Sequence[str], rows: str, *, several: bool) -> LandbrugetError:
        examples = self.con.execute(f"SELECT {_key_text(table)} FROM {rows} LIMIT {EXAMPLES}").fetchall()
        return LandbrugetError(
            f"{table.name} has {'several rows' if several else 'no row'} for {without_cpr(' '.join(key))!r}. Give its "
            f"{', '.join(table.key)}{', as in: ' * bool(examples)}{' | '.join(sorted(text for (text,) in examples))}"
        )


def _require(versions: Sequence[Version], columns: Sequence[str]) -> None:
    for version in versions:
        if missing := [name for name in columns if name not in version.columns]:
            raise LandbrugetError(
                f"This version of {version.table} is from an earlier release, and lacks {', '.join(missing)}, which a "
                "trace follows. Rebuild it with `landbruget run`, and trace the new version."
            )


def _columns_of(row: str, condition: str) -> list[str]:
    return sorted(set(re.findall(rf'\b{row}\."?(\w+)', condition)))


def _key_text(table: Table) -> str:
    return f"concat_ws(',', {', '.join(map(quote, table.key))})"


def _matching(table: Table, key: Sequence[str]) -> str:
    """Return the SQL condition for a key, or part of one, given as values in order or as `column=value`."""
    given = [value.strip() for value in (key[0].split(",", len(table.key) - 1) if len(key) == 1 else key)]
    pairs = {value: value.partition("=") for value in given}
    named = {name: value for name, equals, value in pairs.values() if equals and name in table.stored_key}
    bare = [value for value in given if not (pairs[value][1] and pairs[value][0] in named)]
    free = [name for name in table.key if name not in named]
    if len(bare) > len(free):
        raise UsageError(f"The key of {table.name} is {', '.join(table.key)}, but {len(given)} values were given.")

    def equal(name: str, value: str) -> str:
        kind = table.column(name).type
        if kind in ("INTEGER", "BIGINT") and not re.fullmatch("-?[0-9]+", value):
            return "false"  # a cast would round it to another row's key
        # A site's number is stored with six digits, and mostly written with five.
        return f"{quote(name)} = try_cast({literal(value.zfill(6) if name == 'chr' else value)} AS {kind})"

    ways = (" AND ".join(["true", *map(equal, names, bare)]) for names in combinations(free, len(bare)))
    current = ["valid_to IS NULL"] * (table.keeps_history and "valid_from" not in named)
    return " AND ".join([f"({' OR '.join(ways)})", *map(equal, named, named.values()), *current])
