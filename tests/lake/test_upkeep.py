import os
import time
from datetime import timedelta

import pytest

from cli.maintain import maintain
from landbruget.engine.rollback import roll_back
from landbruget.lake import maintenance, run_status
from landbruget.lake.history import VersionHistory
from landbruget.lake.transaction import LakeTransaction
from landbruget.query.sql import open_lake
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from tests.commands.calling import call
from tests.support.buckets import lake_in
from tests.support.counted import COUNTS, commit, counting, counts, load_and_count
from tests.support.toy import PLOTS, load, plots

STRAY = f"data/gold/counts/year=2024/{'a' * 32}.parquet"


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr(maintenance, "GRACE", timedelta(seconds=-5))


def age(lake, days):
    for path in lake.home.path.rglob("*"):
        os.utime(path, (time.time() - days * 86400,) * 2)


def keys(lake):
    return {file.key for file in lake.private.store.files()}


def tidy(lake, oldest=None):
    return maintenance.carry_out(lake, maintenance.plan(lake, oldest))


def test_only_old_strays_go_and_only_after_they_were_shown(lake):
    load(lake, plots(3))
    load(lake, plots(4))
    for key in (STRAY, "data/notes.txt", "draft/catalog.ducklake", "bronze/plots/2020-01-01/x/.0.parquet.1.draft"):
        lake.private.store.write(key, b"left")
    before = keys(lake)
    age(lake, 6.9)
    assert not maintenance.plan(lake).removals
    age(lake, 7.1)
    assert STRAY in call(maintain, lake.home, "--format", "csv").stdout
    assert keys(lake) == before
    call(maintain, lake.home, "--yes")
    assert before - keys(lake) == {STRAY, "draft/catalog.ducklake"}


def test_a_lake_that_has_lost_its_catalog_loses_no_file(lake, no_grace):
    commit(lake, 2024, 1)
    lake.catalog.unlink()
    with pytest.raises(LandbrugetError, match="Nothing is published"):
        tidy(lake)


def test_expiry_keeps_what_later_snapshots_and_the_upload_need(gcs_bucket, tmp_path, no_grace):
    lake, files = lake_in(gcs_bucket, tmp_path / "a"), []
    for year, n in [(2023, 1), (2024, 2), (2024, 3), (2024, 4), (2024, 5)]:
        commit(lake, year, n)
        files.append(lake.state().versions["gold.counts", str(year)].file)
    run_status.note_uploaded(lake, {"counts": [files[2]]})
    assert tidy(lake) == []
    assert [removal.file.key for removal in tidy(lake, oldest=4)] == [f"data/{files[1]}"]
    reader = lake_in(gcs_bucket, tmp_path / "b")
    with open_lake(reader.home, "denmark", 4) as con:
        assert con.execute("SELECT n FROM gold.counts ORDER BY 1").fetchall() == [(1,), (4,)]
    for when in (3, "2020-01-01"):
        with pytest.raises(UsageError, match="expired"):
            open_lake(reader.home, "denmark", when)
    history = VersionHistory.of(reader)
    assert [(edition.snapshot, edition.rows) for edition in history.table_versions("gold.counts")] == [(4, 2), (5, 2)]
    assert history.span("gold.counts", None, None) == (4, 5)
    with pytest.raises(LandbrugetError, match="expired"):
        history.span("gold.counts", None, "4")


def test_expiry_keeps_the_silver_that_gold_was_built_from(lake, tmp_path, no_grace):
    load_and_count(counting(tmp_path), lake, 3)
    for rows in (4, 5):
        load(lake, plots(rows))
    tidy(lake, oldest=lake.state().snapshot)
    (read,) = VersionHistory.of(lake).at("silver.plots", 1)
    assert (read.rows, lake.is_sound(read)) == (3, True)
    assert len(list(lake.data.glob("silver/**/*.parquet"))) == 2


def test_a_reader_a_writer_and_a_rollback_outlast_an_expiry(lake, tmp_path, monkeypatch):
    dataset = counting(tmp_path)
    good = load_and_count(dataset, lake, 3)
    bad = load_and_count(dataset, lake, 9)
    age(lake, 30)
    with open_lake(lake.home, "denmark", good) as reader, LakeTransaction(lake) as transaction:
        with duck.connect(preserve_insertion_order=False) as con:
            transaction.accept(transaction.write(con, COUNTS, "2020", "SELECT 2020 AS year, 1 AS n"))
        shown = maintenance.plan(lake, bad)
        assert (shown.versions, shown.waiting, maintenance.carry_out(lake, maintenance.plan(lake))) == (2, 2, [])
        transaction.commit("late")
        roll_back(dataset, lake, [PLOTS], good)
        maintenance.carry_out(lake, shown)
        assert tidy(lake) == []
        assert reader.execute("SELECT sum(yield_t) FROM silver.plots").fetchall() == [(4.5,)]
    monkeypatch.setattr(maintenance, "GRACE", timedelta(seconds=-5))
    assert len(tidy(lake)) == 2
    assert counts(lake) == [(2024, 3)]
    with lake.connect() as con:
        assert duck.row(con, "SELECT sum(yield_t) FROM silver.plots") == (4.5,)
    with pytest.raises(UsageError, match="expired"):
        roll_back(dataset, lake, [PLOTS], good)
