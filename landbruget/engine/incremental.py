"""Builds only the rows of a partition that the changed rows of its inputs can reach, and keeps the rest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from landbruget.engine.model_inputs import Input
from landbruget.lake.changes import ChangedRows
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction, as_stored
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.schema.models import Incremental, Model
from landbruget.schema.tables import Table

MARGIN_M = 1
"""Added to each changed box, so that a point has an area and rounding decides nothing."""


@dataclass(frozen=True)
class Update:
    """The last version of a partition, and the partitions of its inputs that have changed since: then and now."""

    last: Version
    changed: Sequence[tuple[Version, Version]]


class Updates:
    """The incremental builds of one transaction. They share what they find out about each table's changes."""

    def __init__(self, transaction: LakeTransaction) -> None:
        self.transaction, self._lake = transaction, transaction.lake
        self._changes = ChangedRows(transaction.lake)

    @cached_property
    def _history(self) -> VersionHistory:
        return VersionHistory.of(self._lake)

    def plan(
        self, model: Model, last: Version, inputs: Mapping[str, Input], recipe: Callable[[Mapping[str, Input]], str]
    ) -> Update | None:
        """Return the update from `last`, or None if anything but the rows of the followed inputs has changed.

        That is so unless today's recipe, with the rows that were read then, is the one that made `last`.
        """
        if not model.incremental:
            return None
        read = {
            version.key: version
            for table, partition, snapshot in last.inputs
            if table in model.incremental.inputs and snapshot is not None
            for version in self._history.at(table, snapshot)
            if version.partition == partition
        }
        then = {
            name: replace(each, versions=[replace(v, content=read.get(v.key, v).content) for v in each.versions])
            for name, each in inputs.items()
        }
        if recipe(then) != last.recipe:
            return None
        pairs = ((read.get(v.key, v), v) for each in inputs.values() for v in each.versions)
        changed = [(old, new) for old, new in pairs if old.content != new.content]
        is_usable = all(old.columns == new.columns and self._lake.is_sound(old) for old, new in changed)
        return Update(last, changed) if is_usable and self.transaction.is_sound(last) else None

    def write(
        self,
        con: duck.Connection,
        model: Model,
        inputs: Mapping[str, Input],
        update: Update,
        query: Callable[[], str],
    ) -> Version | None:
        """Write the updated partition, or return None if so much has changed that it is better built whole.

        `query` runs the model's steps and returns its SQL. If no row comes out otherwise, the last file is kept.
        """
        assert model.incremental
        table, last, key = model.table, update.last, duck.quote(model.incremental.key)
        if not self._find_keys(con, model.incremental, inputs, update):
            return None
        with _narrowed(con, self._lake, model.incremental, inputs):
            con.execute(f"CREATE TEMP TABLE _built AS FROM ({as_stored(table, query())}) SEMI JOIN _keys USING ({key})")
        old = self._lake.rows(table, [last])
        changes = self._changes.between(con, table, f"(FROM {old} SEMI JOIN _keys USING ({key}))", "_built")
        if not len(changes):
            return last
        merged = model.ordered(f"FROM {old} ANTI JOIN _keys USING ({key}) UNION ALL FROM _built")
        version = self.transaction.write(con, table, last.partition, merged)
        self._changes.remember(table, last, version, changes)
        return version

    def _find_keys(self, con: duck.Connection, rule: Incremental, inputs: Mapping[str, Input], update: Update) -> bool:
        """Leave the keys to build again in the table `_keys`. False if they cannot be told, or are very many."""
        key, keyed, boxes = duck.quote(rule.key), list[pa.Table](), list[pa.Table]()
        for old, new in update.changed:
            rows = self._changes.of(con, _as_read(rule, inputs[new.table].table), old, new)
            is_nearby = new.table in rule.nearby
            if rows is None or (is_nearby and rows["box"].null_count):
                return False
            (boxes if is_nearby else keyed).append(rows.select(["box" if is_nearby else rule.key]))
        con.execute(f"CREATE TEMP TABLE _keys AS SELECT {key} FROM {rule.keyed[0]} LIMIT 0")
        if keyed:
            con.register("_keyed", pa.concat_tables(keyed))
            con.execute("INSERT INTO _keys FROM _keyed")
        if boxes:
            reach = rule.metres + MARGIN_M
            con.register("_boxes", pa.concat_tables(boxes))
            con.execute(f"""
                CREATE TEMP TABLE _places AS
                SELECT ST_MakeEnvelope(min_x - {reach}, min_y - {reach}, max_x + {reach}, max_y + {reach}) AS _place
                FROM (SELECT unnest(box) FROM _boxes);
                INSERT INTO _keys
                SELECT DISTINCT {key} FROM {rule.keyed[0]} JOIN _places ON ST_Intersects(geometry, _place)""")
        return True


def _as_read(rule: Incremental, table: Table) -> Table:
    """Return an input with only the columns that the model reads."""
    if table.name not in rule.columns:
        return table
    names = {*table.key, *rule.columns[table.name]}
    return replace(table, columns=tuple(column for column in table.columns if column.name in names))


@contextmanager
def _narrowed(con: duck.Connection, lake: Lake, rule: Incremental, inputs: Mapping[str, Input]) -> Iterator[None]:
    """Show only the rows of `_keys` in the keyed inputs. Afterwards the gates see them whole."""
    shown = [(inputs[name].table, inputs[name].versions) for name in rule.keyed]
    for table, versions in shown:
        read = ", ".join(column.quoted for column in _as_read(rule, table).stored_columns)
        rows = f"SELECT {read} FROM {lake.rows(table, versions)} SEMI JOIN _keys USING ({duck.quote(rule.key)})"
        # Outlines are slow to read, and a model that measures them reads them several times.
        if rule.nearby and table.geometry:
            con.execute(f"CREATE TEMP TABLE _{table.short_name} AS {rows}")
            rows = f"FROM _{table.short_name}"
        con.execute(f"CREATE OR REPLACE VIEW {table.name} AS {rows}")
    yield
    lake.show(con, shown)
