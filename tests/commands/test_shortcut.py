"""When a run may end without Prefect. A wrong yes would leave due work undone."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from cli.shortcut import check_for
from deployments.local import embedded
from flows import RUNNING
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.engine.stale import update_gold
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome, StepResult
from tests.support.lakes import put

NAMES = ["boreholes", "cadastre", "drive"]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory, _replicas):
    """A real home that has just run boreholes, and whose Prefect has only a block that these sources do not read."""
    lake, boreholes = Lake(Home(tmp_path_factory.mktemp("loaded") / "home")), DENMARK.source("boreholes")
    add_block(lake, "candid")
    lake.home.settings_file.write_text(f'[sources.boreholes]\nurl = "{_replicas.mirror(boreholes.feed.urls[0])}"\n')
    _replicas.reset()
    clean(boreholes, lake, fetch(DENMARK, boreholes, lake, Request()).runs)
    update_gold(DENMARK, lake)
    return lake.home


@pytest.fixture
def lake(loaded, tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    return Lake(Home(shutil.copytree(loaded.path, tmp_path / "home")))


def without_prefect(home, names):
    check = check_for(home, names)
    return check and check()


def add_block(lake, name):
    with closing(sqlite3.connect(lake.home.folder("prefect") / "prefect.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS block_document (name)")
        database.execute("INSERT INTO block_document VALUES (?)", [name])


def alter(lake, schema, change):
    with LakeTransaction(lake) as transaction:
        versions = [version for version in transaction.base.versions.values() if version.table.startswith(schema)]
        assert versions
        transaction.state = transaction.state.updated(map(change, versions))
        transaction.commit("altered")


def test_with_nothing_due_it_gives_the_flows_results_and_leaves_a_failure_on_record(lake):
    run_status.record(lake, "boreholes", [StepResult("boreholes", Outcome.FAILED, why="the forced fetch broke off")])
    results = without_prefect(lake.home, NAMES)
    assert results["boreholes"][0].why.startswith("fresh until")
    assert "credentials set datafordeler" in results["cadastre"][0].why
    assert results["upload"][0].why.startswith("no database")
    assert {report.outcome for report in results["gold"]} == {Outcome.SKIPPED, Outcome.WAITING}
    failures = {name: status.failure for name, status in run_status.latest(lake).items()}
    assert failures == {"boreholes": "the forced fetch broke off", "drive": None, "gold": None}


REASONS = {
    "a month has passed": lambda lake: alter(lake, "silver", lambda v: replace(v, as_of=v.as_of - timedelta(days=30))),
    "other code made silver": lambda lake: alter(lake, "silver", lambda v: replace(v, recipe="other")),
    "other code made gold": lambda lake: alter(lake, "gold", lambda v: replace(v, recipe="other")),
    "silver is newer than gold": lambda lake: put(lake, "silver.boreholes", [{}]),
    "a file was dropped": lambda lake: (lake.home.folder("inbox") / "new.csv").write_text("a,b\n1,2\n"),
    "the settings are wrong": lambda lake: lake.home.settings_file.write_text("[sources.boreholes]\nurll = 1\n"),
    "a key was set": lambda lake: add_block(lake, "datafordeler"),
    "a database was set": lambda lake: add_block(lake, "supabase"),
    "a bucket was set": lambda lake: add_block(lake, "s3"),
    "a Drive account was set": lambda lake: add_block(lake, "google"),
    "the blocks cannot be read": lambda lake: (lake.home.path / "prefect" / "prefect.db").unlink(),
    "a run was killed": lambda lake: (lake.home.folder(RUNNING) / "killed.run").touch(),
}


@pytest.mark.parametrize("reason", REASONS)
def test_the_flow_runs_and_finds_the_lake_untouched_if(lake, reason):
    REASONS[reason](lake)
    before = lake.state(), set(lake.path.glob("bronze/*/*/*"))
    assert without_prefect(lake.home, NAMES) is None
    assert (lake.state(), set(lake.path.glob("bronze/*/*/*"))) == before
    assert not run_status.latest(lake)


def test_a_server_that_is_in_use_gets_to_show_the_run(lake, monkeypatch):
    with embedded.presence_of(lake.home).new_lock("user"):
        assert without_prefect(lake.home, NAMES) is None
    monkeypatch.setenv("PREFECT_API_URL", "http://127.0.0.1:9/api")
    assert without_prefect(lake.home, NAMES) is None
