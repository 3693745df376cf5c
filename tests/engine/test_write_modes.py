import pytest

from landbruget.engine.clean import clean
from landbruget.engine.silver import read
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import GateError
from landbruget.schema.feeds import UNANSWERED
from landbruget.schema.results import Outcome
from landbruget.schema.tables import History, Merge
from tests.support.lakes import query
from tests.support.toy import load, plot, plots, toy

MERGED = toy(write=Merge(deleted="remark = 'slettet'"))
HISTORY = toy(write=History())


def yields(lake):
    return {row["plot"]: row["yield_t"] for row in query(lake, "FROM silver.plots")}


def states(lake):
    rows = query(lake, "SELECT plot, yield_t, valid_from, valid_to FROM silver.plots ORDER BY plot, valid_from")
    return [tuple(row.values()) for row in rows]


def test_merge_updates_adds_and_deletes_by_key(lake):
    load(lake, plots(3), source=MERGED)
    changes = [plot(0, Udbytte="7"), plot(1, Bemaerkning="slettet"), plot(5), plot(9, Bemaerkning="slettet")]
    load(lake, changes, source=MERGED)
    assert yields(lake) == {"0": 7, "2": 1.5, "5": 1.5}
    assert load(lake, changes, source=MERGED).outcome is Outcome.UNCHANGED


def test_a_late_merge_adds_its_rows_without_undoing_newer_ones(lake):
    slow = Run.start(lake, "plots")
    load(lake, [plot(0, Udbytte="7")], source=MERGED)
    load(lake, [plot(0, Udbytte="1"), plot(1)], source=MERGED, run=slow)
    assert yields(lake) == {"0": 7, "1": 1.5}


def test_history_keeps_each_state_with_its_period(lake):
    runs = [Run.start(lake, "plots") for _ in range(4)]
    first, second, third, _ = (run.started.replace(tzinfo=None) for run in runs)
    load(lake, plots(3), source=HISTORY, run=runs[0])
    load(lake, [plot(0), plot(1, Udbytte="7")], source=HISTORY, run=runs[1])
    load(lake, [plot(0), plot(1, Udbytte="7"), plot(2)], source=HISTORY, run=runs[2])
    assert (
        load(lake, [plot(0), plot(1, Udbytte="7"), plot(2)], source=HISTORY, run=runs[3]).outcome is Outcome.UNCHANGED
    )
    expected = [
        ("0", 1.5, first, None),
        ("1", 1.5, first, second),
        ("1", 7, second, None),
        ("2", 1.5, first, second),
        ("2", 1.5, third, None),
    ]
    assert states(lake) == expected
    assert [report.outcome for report in clean(HISTORY, lake, replay=True)] == [Outcome.UNCHANGED]
    assert states(lake) == expected


def test_an_extract_ends_no_history_that_it_does_not_mention(lake):
    load(lake, plots(2), source=HISTORY)
    load(lake, [plot(1, Udbytte="7")], source=HISTORY, complete=False)
    assert [(name, value) for name, value, _, end in states(lake) if end is None] == [("0", 1.5), ("1", 7)]


def test_history_that_loses_most_of_its_current_rows_is_drift(lake):
    load(lake, plots(50), source=HISTORY)
    with pytest.raises(GateError, match="row drift"):
        load(lake, plots(5), source=HISTORY)


def test_a_row_that_is_rejected_does_not_end_its_history(lake):
    load(lake, plots(3), source=HISTORY)
    report = load(lake, [plot(0), plot(1, _problem=f"{UNANSWERED}plot 1")], source=HISTORY)
    assert [name for name, _, _, end in states(lake) if end is None] == ["0", "1"]
    assert "not updated, with no answer for plot 1" in report.notes


def test_the_highest_version_wins_within_a_load_and_across_loads(lake):
    source = toy(write=Merge(deleted="remark = 'slettet'"), version="yield_t")
    load(lake, [plot(0, Udbytte="7"), plot(0, Udbytte="2"), plot(1, Udbytte="3"), plot(2, Udbytte="3")], source=source)
    load(lake, [plot(0, Udbytte="5"), plot(1, Udbytte="4"), plot(2, Udbytte="1", Bemaerkning="slettet")], source=source)
    assert yields(lake) == {"0": 7, "1": 4, "2": 3}


def test_of_equal_versions_the_last_to_arrive_wins_although_batches_are_typed_side_by_side(lake, monkeypatch):
    monkeypatch.setattr(read, "GATHERED_BYTES", 1)
    pages = [[plot(0, Bemaerkning=f"{page}a"), plot(0, Bemaerkning=f"{page}b")] for page in range(3)]
    load(lake, *pages, source=toy(write=Merge(), version="yield_t"))
    assert query(lake, "SELECT remark FROM silver.plots") == [{"remark": "2b"}]


def test_a_deleting_row_can_clear_a_range_that_the_same_load_fills_again(lake):
    source = toy(write=Merge(deleted="remark = 'slettet'", removes="old.plot >= new.plot"))
    load(lake, plots(4), source=source)
    load(lake, [plot(1, Bemaerkning="slettet"), plot(3, Udbytte="7")], source=source)
    assert yields(lake) == {"0": 1.5, "3": 7}
