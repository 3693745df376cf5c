import pytest

from cli import maintain
from cli import query as commands
from landbruget import datasets
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.engine.rollback import release, roll_back, tables_named
from landbruget.lake.history import VersionHistory
from landbruget.query.sql import open_lake
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.results import Outcome
from landbruget.schema.tables import History
from tests.commands.calling import call
from tests.support.buckets import lake_in
from tests.support.counted import counting, counts, load_and_count
from tests.support.files import drop
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.toy import land, load, plots, toy


def back(dataset, lake, snapshot, name="plots"):
    return roll_back(dataset, lake, tables_named(dataset, [name]), snapshot)


def test_a_bad_load_leaves_in_one_commit_and_no_replay_brings_it_back(lake, tmp_path):
    dataset = counting(tmp_path, toy(write=History()))
    good = load_and_count(dataset, lake, 3)
    bad = load_and_count(dataset, lake, 9)
    back(dataset, lake, good)
    assert (counts(lake), lake.state().snapshot) == ([(2024, 3)], bad + 1)
    clean(dataset.sources[0], lake, replay=True)
    enrich(dataset, lake)
    assert (len(query(lake, "FROM silver.plots")), lake.state().snapshot) == (3, bad + 1)


def test_a_rollback_and_its_release_outlive_the_catalog(lake, tmp_path):
    dataset = counting(tmp_path)
    good = load_and_count(dataset, lake, 3)
    load_and_count(dataset, lake, 9)
    back(dataset, lake, good)
    for held in ({"plots"}, set()):
        lake.catalog.unlink()
        for _ in range(2):
            clean(dataset.sources[0], lake, replay=True)
            assert (len(query(lake, "FROM silver.plots")), lake.state().held) == (3, held)
        release(lake, dataset.sources)


def test_a_load_that_was_fetched_before_the_snapshot_and_published_after_it_stays_out(lake, tmp_path):
    dataset = counting(tmp_path)
    load(lake, plots(3))
    slow = land(lake, plots(9))
    enrich(dataset, lake)
    good = lake.state().snapshot
    clean(toy(), lake, [slow])
    load(lake, plots(9))
    back(dataset, lake, good)
    clean(toy(), lake, replay=True)
    assert len(query(lake, "FROM silver.plots")) == 3


def test_another_machine_removes_a_year_that_came_later_and_undoes_that(gcs_bucket, tmp_path):
    dataset, (one, other) = counting(tmp_path), (lake_in(gcs_bucket, tmp_path / name) for name in "ab")
    good = load_and_count(dataset, one, 3, year="2023")
    bad = load_and_count(dataset, one, 9)
    back(dataset, other, good)
    assert counts(one) == [(2023, 3)]
    assert [len(VersionHistory.of(one).at("silver.plots", at)) for at in (good, bad, bad + 1)] == [1, 2, 1]
    with open_lake(one.home, "denmark", bad) as con:
        assert con.execute("SELECT count(plot) FROM silver.plots").fetchall() == [(12,)]
    back(dataset, other, bad)
    assert counts(one) == [(2023, 3), (2024, 9)]
    assert not one.state().withdrawn


def test_gold_that_cannot_be_built_leaves_the_lake_as_it_was(lake, tmp_path):
    dataset = counting(tmp_path)
    good = load_and_count(dataset, lake, 3)
    load_and_count(dataset, lake, 9)
    before = lake.state()
    (tmp_path / "counts.sql").write_text("SELECT year, error('broken') AS n FROM silver.plots")
    with pytest.raises(LandbrugetError, match="broken"):
        back(dataset, lake, good)
    assert lake.state() == before


def test_a_source_is_not_fetched_until_it_is_released_and_then_anew(tmp_path, replicas):
    lake = demo_lake(tmp_path)
    load(lake, plots(1))
    run(lake, "soil_types", replicas)
    rows = query(lake, "SELECT DISTINCT _bronze_run FROM silver.soil_types")
    back(DENMARK, lake, 1, "soil_types")
    replicas.reset()
    (report,) = run(lake, "soil_types", replicas, force=True)
    assert (report.outcome, replicas.requests()) == (Outcome.SKIPPED, [])
    assert "rollback soil_types --release" in report.why
    assert [row["name"] for row in query(lake, "SHOW ALL TABLES") if row["schema"] == "silver"] == ["plots"]
    assert release(lake, [DENMARK.source("soil_types")]) == ["soil_types"]
    run(lake, "soil_types", replicas)
    assert query(lake, "SELECT DISTINCT _bronze_run FROM silver.soil_types") not in ([], rows)


def test_a_withdrawn_file_stays_out_when_the_next_one_comes(lake):
    header = "PROD_AAR;CVR;MARKNUMMER;A19_INDBERETEFTERAFGALTERNATIV;A20_FAKTISKHAUDLAGTEAALTERNATIV"
    files = {name: {f"{name}.csv": f"{header}\n2023;30124200;{n}-0;Brak;1"} for n, name in enumerate("abc")}
    drop(lake, files["a"])
    drop(lake, files["b"])
    back(DENMARK, lake, 1, "catch_crops")
    drop(lake, files["c"])
    for _ in range(2):
        assert sorted(row["file_name"] for row in query(lake, "FROM silver.catch_crops")) == ["a.csv", "c.csv"]
        clean(DENMARK.source("catch_crops"), lake, replay=True)


@pytest.mark.parametrize(("name", "says"), [("gold.field_soil", "fields, soil_types"), ("chr_coverage", "back chr")])
def test_a_table_that_cannot_go_back_alone_names_what_can(name, says):
    with pytest.raises(UsageError, match=says):
        tables_named(DENMARK, [name])


def test_the_command_shows_first_and_status_shows_the_hold(lake, tmp_path, monkeypatch):
    dataset = counting(tmp_path)
    monkeypatch.setattr(datasets, "load", lambda name: dataset)
    good = load_and_count(dataset, lake, 3)
    load_and_count(dataset, lake, 9)
    call(maintain.rollback, lake.home, "--all", "--to", str(good))
    assert counts(lake) == [(2024, 9)]
    call(maintain.rollback, lake.home, "--all", "--to", str(good), "--yes")
    assert counts(lake) == [(2024, 3)]
    assert "held" in call(commands.status, lake.home).stdout
    call(maintain.rollback, lake.home, "plots", "--release")
    assert "held" not in call(commands.status, lake.home).stdout
