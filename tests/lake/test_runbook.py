"""The runbook's recipes for a failed gate and for a restore."""

import shutil

import pytest

from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError
from landbruget.schema.results import Outcome
from landbruget.schema.tables import History
from tests.support.counted import counting, counts, load_and_count
from tests.support.lakes import query
from tests.support.toy import load, plots, toy


def replayed(source, lake, **options):
    return {report.outcome for report in clean(source, lake, replay=True, **options)}


def test_an_older_backup_catches_up_from_the_bronze_that_came_since(lake, tmp_path):
    dataset = counting(tmp_path, toy(write=History()))
    load_and_count(dataset, lake, 3)
    backup = shutil.copytree(lake.path, tmp_path / "backup")
    load_and_count(dataset, lake, 5)
    rows = query(lake, "FROM silver.plots ORDER BY plot")
    shutil.rmtree(lake.data)
    shutil.copytree(backup, lake.path, dirs_exist_ok=True)
    assert counts(lake) == [(2024, 3)]
    replayed(dataset.sources[0], lake)
    enrich(dataset, lake)
    assert (counts(lake), query(lake, "FROM silver.plots ORDER BY plot")) == ([(2024, 5)], rows)


def test_an_accepted_shrink_outlasts_the_catalog_and_revives_no_broken_fetch(lake):
    source = toy(write=History())
    for good, refused in [(20, 2), (21, 10)]:
        load(lake, plots(good), source=source)
        with pytest.raises(GateError):
            load(lake, plots(refused), source=source)
    replayed(source, lake, accept_loss=True)
    states = "SELECT count(*) AS ever, count(*) - count(valid_to) AS now FROM silver.plots"
    assert query(lake, states) == [{"ever": 21, "now": 10}]
    lake.catalog.unlink()
    shutil.rmtree(lake.data)
    assert Outcome.FAILED not in replayed(source, lake)
    assert query(lake, states) == [{"ever": 21, "now": 10}]
