"""A small dataset with public tables, and ways to fill its lake."""

from dataclasses import replace
from pathlib import Path

import shapely

from landbruget.denmark.sources.fields import SOURCE
from landbruget.lake.transaction import LakeTransaction
from landbruget.schema.columns import POLYGON, YEAR, Code, Number, Text
from landbruget.schema.datasets import Dataset
from landbruget.schema.identifiers import CVR
from landbruget.schema.models import Model
from landbruget.schema.tables import Table
from tests.support.lakes import add

PLOTS = Table(
    "gold.plots",
    "The farmers' plots.",
    (
        YEAR,
        Code("plot_id", doc="The plot."),
        CVR,
        Text("crop", doc="What's grown, 100% \\ true."),
        Text("owner", doc="A person.", personal=True),
        Text("_working", doc="Internal."),
        POLYGON,
    ),
    key=("year", "plot_id"),
    partition="year",
    public=True,
)
TOTALS = Table("gold.totals", "Per firm.", (CVR, Number("area_ha", doc="Area.", unit="ha")), key=("cvr",), public=True)


def dataset(*tables, name="denmark"):
    models = tuple(Model(table, Path("unused.sql"), ("silver.fields",)) for table in tables or (PLOTS, TOTALS))
    return Dataset(name, (SOURCE,), models, {})


def plots(count, crop="Vårbyg"):
    return [
        {
            "plot_id": f"p{n}",
            "cvr": "25052943",
            "crop": crop,
            "owner": "private",
            "geometry": shapely.box(500_000 + n * 10, 6_200_000, 500_009 + n * 10, 6_200_100),
        }
        for n in range(count)
    ]


def fill(lake, count=5, crop="Vårbyg"):
    with LakeTransaction(lake) as transaction:
        add(transaction, PLOTS, plots(count, crop), partition="2024")
        add(transaction, TOTALS, [{"cvr": "25052943", "area_ha": float(count)}])
        transaction.commit("test")


def cover(lake, table, partition, covers):
    with LakeTransaction(lake) as transaction:
        transaction.accept(replace(transaction.base.versions[table.name, partition], covers=covers))
        transaction.commit("test")


def contents(database):
    """The number of plots and the total, which `fill` makes equal, in one statement."""
    (only,) = database.sql("SELECT (SELECT count(*) FROM plots), (SELECT area_ha FROM totals)", role="anon")
    return only
