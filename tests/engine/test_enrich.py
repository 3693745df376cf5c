import threading
from dataclasses import replace

import pytest

from landbruget.engine.enrich import enrich
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.errors import GateError, LandbrugetError
from landbruget.schema.columns import YEAR, Integer
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.results import Outcome
from landbruget.schema.tables import Agrees, Holds, Table
from tests.support.lakes import put, query
from tests.support.toy import load, plots, toy

N = Integer("n", doc="A count.")
PRICES = Table("silver.prices", "Prices.", (YEAR, N), ("year",), partition="year")
SOURCES = (toy(), replace(toy(PRICES), name="prices"))


@pytest.fixture
def model(tmp_path):
    def make(name, sql, *requires, optional=(), expect=()):
        (tmp_path / f"{name}.sql").write_text(sql)
        table = Table(f"gold.{name}", "Counts.", (YEAR, N), ("year",), partition="year", expect=expect)
        return Model(table, tmp_path / f"{name}.sql", requires, optional)

    return make


@pytest.fixture
def graph(model):
    value = "SELECT year, counts.n * prices.n AS n FROM gold.counts JOIN silver.prices USING (year)"
    return (
        model("value", value, "gold.counts", "silver.prices"),
        model("counts", "SELECT year, count(*) AS n FROM silver.plots GROUP BY year", "silver.plots"),
    )


def build(lake, *models, **options):
    return {r.label: r.outcome for r in enrich(Dataset("toy", SOURCES, models, {}), lake, **options)}


def test_models_run_in_the_order_of_their_inputs_and_are_committed_together(lake, graph):
    load(lake, plots(3))
    put(lake, PRICES, [{"n": 10}], partition="2024")
    before = lake.state().snapshot
    build(lake, *graph)
    assert query(lake, "FROM gold.value") == [{"year": 2024, "n": 30}]
    assert lake.state().snapshot == before + 1
    inputs = [("gold.counts", "2024", before + 1), ("silver.prices", "2024", before)]
    assert lake.state().of("gold.value")[0].inputs == inputs


def telling(event):
    def run_build(table, build):
        results = build()
        event.set()
        return results

    return run_build


def test_a_model_starts_when_its_own_sources_have_ended_and_all_are_committed_together(lake, graph):
    counted, seen = threading.Event(), []

    def load_prices():
        seen.append((counted.wait(30), lake.state().of("gold.counts")))
        put(lake, PRICES, [{"n": 10}], partition="2024")

    loading = {SOURCES[0].name: lambda: load(lake, plots(3)), "prices": load_prices}
    build(lake, *graph, loading=loading, run_build=telling(counted))
    assert seen == [(True, [])]
    assert query(lake, "FROM gold.value") == [{"year": 2024, "n": 30}]


def test_silver_that_moves_after_its_source_has_ended_is_read_again(lake, graph):
    load(lake, plots(3))
    counted = threading.Event()

    def load_both():
        if counted.wait(30) and not lake.state().of(PRICES.name):
            put(lake, PRICES, [{"n": 10}], partition="2024")
            load(lake, plots(5))

    build(lake, *graph, loading={"prices": load_both}, run_build=telling(counted))
    assert query(lake, "FROM gold.value") == [{"year": 2024, "n": 50}]


def test_a_missing_year_waits_and_no_other_year_stands_in(lake, graph):
    load(lake, plots(3))
    put(lake, PRICES, [{"n": 10}], partition="2023")
    reports = enrich(Dataset("toy", SOURCES, graph, {}), lake)
    assert {r.label: r.why for r in reports if r.outcome is Outcome.WAITING} == {
        "gold.value 2023": "needs gold.counts 2023",
        "gold.value 2024": "needs silver.prices 2024",
    }
    assert lake.state().of("gold.value") == []


def test_an_input_a_year_later_is_that_year_or_is_waited_for(lake, model):
    for year, count in (("2023", 2), ("2024", 3)):
        load(lake, plots(count), year=year)
        put(lake, PRICES, [{"n": 10}], partition=year)
    sql = "SELECT year, n * (SELECT count(*) FROM silver.plots) AS n FROM silver.prices"
    value = replace(model("value", sql, "silver.prices", "silver.plots"), years_later={"silver.plots": 1})
    reports = enrich(Dataset("toy", SOURCES, (value,), {}), lake)
    assert query(lake, "FROM gold.value") == [{"year": 2023, "n": 30}]
    assert [(r.label, r.why) for r in reports if r.outcome is Outcome.WAITING] == [
        ("gold.value 2024", "needs silver.plots 2025")
    ]


def test_gold_goes_when_what_it_needs_is_gone(lake, graph):
    for year in ("2023", "2024"):
        load(lake, plots(3), year=year)
        put(lake, PRICES, [{"n": 10}], partition=year)
    build(lake, *graph)
    with LakeTransaction(lake) as transaction:
        transaction.drop(PRICES, "2023")
        transaction.commit("test")
    build(lake, *graph)
    assert query(lake, "FROM gold.value") == [{"year": 2024, "n": 30}]
    assert len(query(lake, "FROM gold.counts")) == 2


def test_silver_that_moves_is_read_again_although_nothing_else_was_to_be_built(lake, graph):
    load(lake, plots(3))
    build(lake, graph[1])

    def load_another_source():
        if len(query(lake, "FROM silver.plots")) == 3:
            load(lake, plots(5))

    build(lake, graph[1], loading={"prices": load_another_source})
    assert query(lake, "FROM gold.counts") == [{"year": 2024, "n": 5}]


def test_forcing_a_source_rebuilds_only_the_models_that_read_it(lake, graph):
    load(lake, plots(3))
    put(lake, PRICES, [{"n": 10}], partition="2024")
    build(lake, *graph)
    assert build(lake, *graph, force=True, sources=["prices"]) == {
        "gold.counts 2024": Outcome.SKIPPED,
        "gold.value 2024": Outcome.UNCHANGED,
    }


def test_only_what_is_downstream_of_a_change_is_rebuilt(lake, graph):
    for year in ("2023", "2024"):
        load(lake, plots(3), year=year)
        put(lake, PRICES, [{"n": 10}], partition=year)
    build(lake, *graph)
    catalog = lake.catalog.read_bytes()
    assert set(build(lake, *graph).values()) == {Outcome.SKIPPED}
    assert lake.catalog.read_bytes() == catalog

    put(lake, PRICES, [{"n": 20}], partition="2024")
    assert [label for label, outcome in build(lake, *graph).items() if outcome != "skipped"] == ["gold.value 2024"]
    graph[1].sql_file.write_text("SELECT year, count(plot) AS n FROM silver.plots GROUP BY year; \n")
    assert list(build(lake, *graph).values()) == [Outcome.UNCHANGED] * 2 + [Outcome.SKIPPED] * 2
    assert set(build(lake, *graph, force=True).values()) == {Outcome.UNCHANGED}


@pytest.mark.parametrize(
    ("sql", "expect", "message"),
    [
        ("SELECT year, 1 AS n FROM silver.plots", (), "unique key"),
        ("SELECT 2024 AS year, 1 AS renamed", (), "declares n, but its query gives only year, renamed"),
        ("SELECT 2023 AS year, 1 AS n", (), "one year"),
        ("SELECT 2024 AS year, -1 AS n", (Holds("n >= 0", "no negative counts"),), "no negative counts"),
        ("SELECT 2024 AS year, 2 AS n", (Agrees("SELECT n FROM this", "SELECT 3", "totals"),), "2.0 against 3.0"),
        ("SELECT 2024 AS year, NULL AS n", (Agrees("SELECT n FROM this", "SELECT 3", "totals"),), "None against"),
    ],
)
def test_one_broken_model_stops_all_of_gold(lake, graph, model, sql, expect, message):
    load(lake, plots(3))
    with pytest.raises(GateError, match=message):
        build(lake, graph[1], model("broken", sql, "gold.counts", "silver.plots", expect=expect))
    assert not [name for name, _ in lake.state().versions if name.startswith("gold.")]


def test_an_input_that_nothing_builds_is_named_before_any_work(model):
    with pytest.raises(LandbrugetError, match=r"gold\.lost reads silver\.nowhere"):
        Dataset("toy", SOURCES, (model("lost", "SELECT 1", "silver.nowhere"),), {})


def test_gold_is_redone_if_silver_moves_while_it_is_built(lake, graph):
    class Intrusion:
        def run(self, con, scratch):
            if len(query(lake, "FROM silver.plots")) == 3:
                load(lake, plots(5))

    load(lake, plots(3))
    build(lake, replace(graph[1], steps=(Intrusion(),)))
    assert query(lake, "FROM gold.counts") == [{"year": 2024, "n": 5}]
