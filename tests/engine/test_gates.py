import pytest

from landbruget.demo.replicas import serving
from landbruget.demo.world import World
from landbruget.runtime.errors import GateError
from landbruget.schema.tables import Filled
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.toy import load, plot, plots, square, toy

SOURCE = toy(expect=(Filled("cvr", 0.8),))
DRIFTING = {
    "row drift": plots(89),
    "fill drift": [plot(n, Udbytte=None) for n in range(100)],
}
BROKEN = {
    "not empty": [],
    "cvr filled": [plot(n, CVR="" if n < 21 else "12345674") for n in range(100)],
    "extent": [plot(n, wkt=square(9000 + n)) if n < 4 else plot(n) for n in range(100)],
    "rejects": [plot(n, wkt=None) if n < 6 else plot(n) for n in range(100)],
    "types": [plot(n, Udbytte="høj") if n < 6 else plot(n) for n in range(100)],
}


@pytest.fixture
def filled(lake):
    load(lake, plots(100), source=SOURCE)
    return lake


@pytest.mark.parametrize("gate", BROKEN)
def test_a_broken_table_is_not_published_even_by_force(filled, gate):
    before = filled.catalog.read_bytes()
    with pytest.raises(GateError, match=f"silver.plots 2024: .*gate '{gate}' failed") as caught:
        load(filled, BROKEN[gate], source=SOURCE, accept_loss=True)
    assert not caught.value.retryable
    assert filled.catalog.read_bytes() == before


@pytest.mark.parametrize("gate", DRIFTING)
def test_drift_stops_a_load_until_it_is_forced_and_that_is_recorded(filled, gate):
    with pytest.raises(GateError, match=f"gate '{gate}' failed.*--accept-loss"):
        load(filled, DRIFTING[gate], source=SOURCE)
    report = load(filled, DRIFTING[gate], source=SOURCE, accept_loss=True)
    assert [verdict.gate for verdict in report.gates if verdict.overridden] == [gate]
    assert filled.state().of("silver.plots")[0].forced


def test_drift_within_bounds_passes_and_is_judged_by_partition(filled):
    assert load(filled, plots(90), source=SOURCE).rows == 90
    assert load(filled, plots(2), source=SOURCE, year="2025").rows == 2


def test_an_extract_loads_but_replaces_complete_data_only_by_force(filled):
    assert load(filled, [plot(1, CVR="")], source=SOURCE, complete=False, year="2023").rows == 1
    with pytest.raises(GateError, match="an extract of 99 rows would replace 100 complete rows"):
        load(filled, plots(99), source=SOURCE, complete=False)
    load(filled, plots(3), source=SOURCE, complete=False, accept_loss=True)
    assert len(query(filled, "FROM silver.plots WHERE year = 2024")) == 3
    assert not any(version.complete for version in filled.state().of("silver.plots"))


def test_one_stray_value_does_not_stop_a_small_layer(lake):
    assert load(lake, [*plots(8), plot(8, Udbytte="ukendt"), plot(9, wkt=square(9000))]).rows == 9


def test_a_layer_that_may_be_empty_does_not_become_so_unnoticed(lake):
    source = toy(may_be_empty=True)
    assert load(lake, [], source=source).rows == 0
    load(lake, plots(2), source=source)
    with pytest.raises(GateError, match="row drift"):
        load(lake, [], source=source)


def test_an_extract_of_other_rows_does_not_silently_replace_the_last(lake):
    load(lake, plots(10), complete=False)
    with pytest.raises(GateError, match="give all the files to one import"):
        load(lake, plots(30)[10:], complete=False)
    assert load(lake, plots(30), complete=False).rows == 30


def test_fetching_again_accepts_no_loss(tmp_path, replicas):
    lake = demo_lake(tmp_path)
    run(lake, "wetlands", replicas)
    before = lake.state().of("silver.wetlands")[0].rows
    with serving(World(fields=40, seed=7)) as fewer:
        with pytest.raises(GateError, match=r"row drift.*--accept-loss"):
            run(lake, "wetlands", fewer, force=True)
        assert lake.state().of("silver.wetlands")[0].rows == before
        (report,) = run(lake, "wetlands", fewer, force=True, accept_loss=True)
    assert report.rows < before
