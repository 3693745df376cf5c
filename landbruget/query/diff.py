"""Compares two versions of a table by key, to find the rows that were added, removed and changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.lake.workspace import workspace
from landbruget.runtime import duck
from landbruget.runtime.duck import quote, row_hash
from landbruget.runtime.errors import UsageError
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Changes, Outcome, StepResult
from landbruget.schema.tables import VALIDITY, Table

BOOKKEEPING = {column.name for column in VALIDITY}


@dataclass(frozen=True)
class Comparison:
    """Two versions of one table. Lineage columns are ignored, and so are a history table's closed rows."""

    con: duck.Connection
    lake: Lake
    table: Table
    before: Sequence[Version]
    after: Sequence[Version]
    cvr: str | None = None
    """Only rows that name this company, before or after."""

    @cached_property
    def columns(self) -> list[str]:
        """The columns that both versions have."""
        old, new = (self._names(side or self.before or self.after) for side in (self.before, self.after))
        return [name for name in new if name in old]

    @property
    def uncompared(self) -> list[str]:
        """The columns that only one version has."""
        return sorted({*self._names(self.before), *self._names(self.after)} - set(self.columns))

    @property
    def comparable(self) -> bool:
        """Whether both versions have the table's key columns."""
        return set(self.table.key) <= set(self.columns)

    @property
    def id_columns(self) -> list[str]:
        """The columns that identify a row in `details`: its key, and its CVR if it has one."""
        return list(dict.fromkeys([*self.table.key, *["cvr"] * ("cvr" in self.columns)]))

    @property
    def company_columns(self) -> list[str]:
        """The columns that hold a CVR."""
        return [name for name in self.columns if name == "cvr" or name.endswith("_cvr")]

    def count(self) -> Changes:
        """Return the number of rows added, removed and changed."""
        old, new = self._changed_partitions
        if not self.cvr and not (old and new):
            return Changes(sum(v.current_rows for v in new), sum(v.current_rows for v in old), 0)
        counts = dict(self.con.execute(f"SELECT change, count(*) FROM {self._differing} GROUP BY 1").fetchall())
        return Changes(*(counts.get(change, 0) for change in Changes._fields))

    def details(self, limit: int | None = None) -> str:
        """Return a query with a line for each changed value, and one for each added or removed row.

        `limit` is the number of rows to describe.
        """
        key = ", ".join(map(quote, self.table.key))
        plain = [name for name in self.columns if name not in self.table.key and name != self._shape]
        old, new = (
            f"(SELECT {', '.join(map(quote, [*self.table.key, *plain]))} FROM {self._rows(side)} "
            f"SEMI JOIN chosen USING ({key}))"
            for side in self._changed_partitions
        )
        values = [(name, f"a.{quote(name)}::VARCHAR", f"b.{quote(name)}::VARCHAR") for name in plain]
        values += [(self._shape, "'shape ' || hex(_old_shape)", "'shape ' || hex(_new_shape)")] if self._shape else []
        cells = ", ".join(f"{{'name': {duck.literal(name)}, 'old': {a}, 'new': {b}}}" for name, a, b in values)
        old_row, new_row = (
            "json_merge_patch('{}', json_object("
            + ", ".join(f"{duck.literal(name)}, {side}.{quote(name)}" for name in plain)
            + "))::VARCHAR"
            for side in "ab"
        )
        labels = (f"coalesce(b.{name}, a.{name}) AS {name}" for name in map(quote, self.id_columns))
        return f"""
            WITH chosen AS (FROM {self._differing}{f" ORDER BY {key} LIMIT {limit}" if limit else ""})
            SELECT * EXCLUDE (_cell), _cell.name AS "column", _cell.old AS "before", _cell.new AS "after" FROM (
                SELECT chosen.change, {", ".join(labels)}, unnest(CASE chosen.change
                    WHEN 'added' THEN [{{'name': NULL, 'old': NULL, 'new': {new_row}}}]
                    WHEN 'removed' THEN [{{'name': NULL, 'old': {old_row}, 'new': NULL}}]
                    ELSE list_filter(
                        [{cells}]::STRUCT(name VARCHAR, old VARCHAR, new VARCHAR)[],
                        lambda cell: cell.old IS DISTINCT FROM cell.new)
                END) AS _cell
                FROM chosen LEFT JOIN {old} a USING ({key}) LEFT JOIN {new} b USING ({key}))
            ORDER BY {key}, "column"
        """

    @cached_property
    def _differing(self) -> str:
        """The name of a temporary table of the keys that differ. It compares hashes, to keep geometry out of memory."""
        key = ", ".join(map(quote, self.table.key))
        kinds = {name: {v.columns[name] for v in (*self.before, *self.after)} for name in self.columns}
        values = dict(
            (quote(name), min(seen)) if len(seen) == 1 else (f"{quote(name)}::VARCHAR", "VARCHAR")
            for name, seen in kinds.items()
            if name != self._shape
        )
        hashes = f"{row_hash(values)} AS _values, hash({quote(self._shape) if self._shape else 0}) AS _shape"
        of_company = self._of_company()
        old, new = (
            f"(SELECT {key}, {hashes} FROM {self._rows(side)}{of_company})" for side in self._changed_partitions
        )
        self.con.execute(f"""
            CREATE OR REPLACE TEMP TABLE differing AS
            SELECT {key}, a._shape AS _old_shape, b._shape AS _new_shape, CASE
                WHEN a._values IS NULL THEN 'added' WHEN b._values IS NULL THEN 'removed' ELSE 'changed' END AS change
            FROM {old} a FULL JOIN {new} b USING ({key})
            WHERE a._values IS DISTINCT FROM b._values OR a._shape <> b._shape""")
        return "differing"

    def _of_company(self) -> str:
        """Return a join that keeps one firm's rows. It matches by key, so a row that changes firm shows for both."""
        if not self.cvr:
            return ""
        named = [quote(name) for name in self.company_columns]
        if not named:
            raise UsageError(f"{self.table.name} names no company. Leave out --cvr, or choose a table with a `cvr`.")
        key, its = ", ".join(map(quote, self.table.key)), f"{duck.literal(self.cvr)} IN ({', '.join(named)})"
        keys = " UNION ".join(f"SELECT {key} FROM {self._rows(side)} WHERE {its}" for side in self._changed_partitions)
        return f" SEMI JOIN ({keys}) USING ({key})"

    @cached_property
    def _changed_partitions(self) -> tuple[list[Version], list[Version]]:
        """The partitions that differ, before and after."""
        same = {(v.partition, v.content) for v in self.before} & {(v.partition, v.content) for v in self.after}
        old, new = ([v for v in side if (v.partition, v.content) not in same] for side in (self.before, self.after))
        return old, new

    @property
    def _shape(self) -> str | None:
        column = self.table.geometry
        return column.name if column and column.name in self.columns else None

    def _rows(self, versions: Sequence[Version]) -> str:
        rows = self.lake.rows(self.table, versions or [*self.after, *self.before][:1])
        current = "valid_to IS NULL" if self.table.keeps_history else "true"
        return f"(FROM {rows} WHERE {current if versions else 'false'})"

    def _names(self, versions: Sequence[Version]) -> list[str]:
        names = versions[0].columns if versions else ()
        hidden = BOOKKEEPING if self.table.keeps_history else ()
        return [name for name in names if not name.startswith("_") and name not in hidden]


def with_changes(dataset: Dataset, lake: Lake, before: State, results: Sequence[StepResult]) -> list[StepResult]:
    """Return a step's results, with the counts of changed rows on the first result for each replaced table."""
    tables = dataset.tables
    replaced = {r.subject for r in results if r.outcome is Outcome.PUBLISHED and before.of(r.subject)} & tables.keys()
    if not replaced:
        return list(results)
    after = lake.state()
    with workspace(lake.home, rules=False) as (con, _):
        comparisons = (Comparison(con, lake, tables[name], before.of(name), after.of(name)) for name in replaced)
        counts = {each.table.name: each.count() for each in comparisons if each.comparable}
    return [replace(result, changes=counts.pop(result.subject, None)) for result in results]
