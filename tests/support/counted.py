"""The toy source with one gold model, and quick commits that need no source."""

from dataclasses import replace

from landbruget.engine.enrich import enrich
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime import duck
from landbruget.schema.columns import YEAR, Integer
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.tables import Table
from tests.support.lakes import query
from tests.support.toy import load, plots, toy

COUNTS = Table("gold.counts", "Counts.", (YEAR, Integer("n", doc="A number.")), ("year", "n"), partition="year")


def counting(folder, source=None, **changes):
    (folder / "counts.sql").write_text("SELECT year, count(*) AS n FROM silver.plots GROUP BY year")
    model = Model(replace(COUNTS, **changes), folder / "counts.sql", ("silver.plots",))
    return Dataset("denmark", (source or toy(),), (model,), {})


def load_and_count(dataset, lake, rows, **options):
    """Gives the snapshot that has the gold."""
    load(lake, plots(rows), source=dataset.sources[0], accept_loss=True, **options)
    enrich(dataset, lake)
    return lake.state().snapshot


def counts(lake, table=COUNTS):
    return sorted((row["year"], row["n"]) for row in query(lake, f"FROM {table.name}"))


def commit(lake, year, n, table=COUNTS):
    with LakeTransaction(lake) as transaction, duck.connect(preserve_insertion_order=False) as con:
        transaction.accept(transaction.write(con, table, str(year), f"SELECT {year} AS year, {n} AS n"))
        transaction.commit("test")
