"""Lakes filled directly, for tests of what comes after silver."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

import pyarrow as pa
import shapely

from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from landbruget.runtime.home import Home
from landbruget.schema.datasets import Dataset


def new_lake(tmp_path):
    return Lake(Home(tmp_path / "home"))


def put(lake, table, rows, *, partition="", complete=True, areas=()):
    """Publish dicts (or an Arrow table with WKB) as one partition. Columns left out are null."""
    with LakeTransaction(lake) as transaction:
        add(transaction, table, rows, partition=partition, complete=complete, areas=areas)
        transaction.commit("test")


def add(transaction, table, rows, *, partition="", complete=True, areas=()):
    """As `put`, for several tables in one commit, which is quicker."""
    table = DENMARK.tables[table] if isinstance(table, str) else table
    if isinstance(rows, list):
        names = {name for row in rows for name in row} or {table.key[-1]}
        columns = {name: [row.get(name) for row in rows] for name in names}
        if "geometry" in columns:
            columns["geometry"] = pa.array(shapely.to_wkb(columns["geometry"]), pa.binary())
        rows = pa.table(columns)

    def value(column):
        if column.name == table.partition:
            return f"'{partition}'"
        if column.name not in rows.column_names:
            return "NULL"
        return "ST_Multi(ST_GeomFromWKB(geometry))" if column.shape else column.quoted

    with workspace(transaction.lake.home, spatial=bool(table.geometry), rules=False) as (con, _):
        con.register("given", rows)
        query = f"SELECT {', '.join(f'{value(c)} AS {c.quoted}' for c in table.stored_columns)} FROM given"
        version = transaction.write(con, table, partition, query)
        transaction.accept(
            replace(version, complete=complete and not areas, areas=list(areas), as_of=datetime.now(UTC))
        )


def query(lake, sql):
    """Rows as dicts, read from the published catalog as a user would."""
    if lake.published.location or not lake.catalog.exists():
        con = lake.connect("spatial")
    else:
        con = _connected(lake, lake.catalog.read_bytes()).cursor().execute("USE lake")
    with con:
        return con.execute(sql).to_arrow_table().to_pylist()


@lru_cache(maxsize=1)
def _connected(lake, catalog):
    """Attaching takes ten times as long as a query, so it is done once for each content of the catalog."""
    return lake.connect("spatial")


def values(lake, sql):
    """Rows as tuples, with numbers to nine decimals."""
    return [tuple(round(v, 9) if isinstance(v, float) else v for v in each.values()) for each in query(lake, sql)]


def flip(lake, version):
    """Damage a version's file where it is stored, in a way that leaves it readable: in the name of its writer."""
    store, key = lake.published.store, f"{lake.data_key}/{version.file}"
    store.write(key, store.read(key).replace(b"DuckDB", b"DuckDC"))


class Only(Dataset):
    """Builds the named models, and reads other gold tables as they were put."""

    names = ()

    @property
    def build_order(self):
        return [model for model in super().build_order if model.table.name in self.names]


def only(*models):
    given = {model.table.name: model for model in models}
    dataset = Only(**vars(replace(DENMARK, models=tuple(given.get(m.table.name, m) for m in DENMARK.models))))
    dataset.names = set(given)
    return dataset
