import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import shapely

from cli.diff import diff
from landbruget.denmark import DENMARK
from landbruget.lake.history import VersionHistory
from landbruget.query.diff import with_changes
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.columns import Number
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Changes
from landbruget.schema.tables import History, Replace
from tasks.support.artifacts import details
from tests.commands.calling import call
from tests.support.lakes import put
from tests.support.toy import load, plot, plots, square, toy

ANNA, BO = "12345674", "25052943"


def field(name, cvr=ANNA, crop="Hvede", size=100, **more):
    return {"field_id": name, "cvr": cvr, "crop_name": crop, "geometry": shapely.from_wkt(square(0, size)), **more}


@pytest.fixture
def two_weeks(lake):
    put(lake, "silver.fields", [field("old")], partition="2023")
    first = [field("same"), field("gone", BO), field("sown"), field("sold"), field("grown"), field("blank")]
    put(lake, "silver.fields", first, partition="2024")
    second = [
        field("same", _bronze_run="another run"),
        field("new", crop="=1+1"),
        field("sown", crop="Byg"),
        field("sold", BO),
        field("grown", size=101),
        field("blank", crop=None),
    ]
    put(lake, "silver.fields", second, partition="2024")
    return lake


def lines(lake, *arguments):
    result = call(diff, lake.home, *arguments, "--format", "json")
    return {(r["field_id"], r["change"], r["column"]): (r["before"], r["after"]) for r in json.loads(result.stdout)}


def test_with_no_table_the_changed_ones_are_counted(two_weeks):
    def counts(*options):
        return [tuple(r.values()) for r in json.loads(call(diff, two_weeks.home, *options, "--format", "json").stdout)]

    assert counts() == [("silver.fields", 7, 0, 0)]
    assert counts("--from", 2) == [("silver.fields", 1, 1, 4)]
    assert counts("--from", 2, "--cvr", BO) == [("silver.fields", 0, 1, 1)]
    assert counts("--from", 3) == []


def test_a_week_starts_at_the_snapshot_that_stood_seven_days_ago():
    history = VersionHistory({n: datetime.now(UTC) - timedelta(days) for n, days in {1: 20, 2: 8, 3: 6}.items()}, {})
    assert history.week(None, None) == (2, 3)
    assert history.week(None, "3") == (1, 3)


def test_the_last_two_versions_are_compared_by_key_and_lineage_is_no_change(two_weeks):
    found = lines(two_weeks, "fields")
    before, after = found.pop(("grown", "changed", "geometry"))
    assert before != after
    assert found == {
        ("blank", "changed", "crop_name"): ("Hvede", None),
        ("gone", "removed", None): ('{"cvr":"25052943","crop_name":"Hvede"}', None),
        ("new", "added", None): (None, '{"cvr":"12345674","crop_name":"=1+1"}'),
        ("sold", "changed", "cvr"): (ANNA, BO),
        ("sown", "changed", "crop_name"): ("Hvede", "Byg"),
    }
    assert "1 added, 1 removed, 4 changed" in call(diff, two_weeks.home, "SILVER.Fields").stderr


def test_a_company_sees_its_own_rows_and_those_that_passed_to_or_from_it(two_weeks):
    assert set(lines(two_weeks, "fields", "--cvr", "DK 2505 2943")) == {
        ("gone", "removed", None),
        ("sold", "changed", "cvr"),
    }
    assert ("sold", "changed", "cvr") in lines(two_weeks, "fields", "--cvr", ANNA)


def test_any_two_versions_can_be_chosen(two_weeks):
    assert list(lines(two_weeks, "fields", "--to", 1)) == [("old", "added", None)]
    assert {change for _, change, _ in lines(two_weeks, "fields", "--from", 1)} == {"added"}
    assert lines(two_weeks, "fields", "--from", 3, "--to", "2999-01-01") == {}


def test_commits_to_other_tables_do_not_hide_the_last_change(two_weeks):
    before = lines(two_weeks, "fields")
    put(two_weeks, "silver.bnbo", [{"zone_id": "z"}])
    assert lines(two_weeks, "fields") == before


def test_a_column_that_only_one_version_has_is_named_and_not_compared(lake):
    table = DENMARK.tables["silver.fields"]
    older = replace(table, columns=(*table.columns, Number("dropped", doc="Gone since.")))
    put(lake, older, [field("a", dropped=1), field("b")], partition="2024")
    put(lake, table, [field("a"), field("b", crop="Byg")], partition="2024")
    assert list(lines(lake, "fields")) == [("b", "changed", "crop_name")]
    assert "only one version has them: dropped" in call(diff, lake.home, "fields").stderr


@pytest.mark.parametrize(
    ("arguments", "kind", "says"),
    [
        (["feilds"], UsageError, "Did you mean silver.fields"),
        (["silver.bnbo"], LandbrugetError, "had no rows"),
        (["fields", "--from", 3, "--to", 2], UsageError, "Swap them"),
        (["fields", "--from", "last week"], UsageError, "Expected a snapshot number"),
        (["fields", "--cvr", "12345675"], UsageError, "check digit"),
        (["fields", "--cvr", ""], UsageError, "but this is not one"),
        (["fields", "--cvr", "0101901234"], UsageError, "but this is not one"),
    ],
)
def test_a_wrong_call_says_what_to_do(two_weeks, arguments, kind, says):
    with pytest.raises(kind, match=says):
        call(diff, two_weeks.home, *arguments)


@pytest.mark.parametrize("mode", [Replace(), History()])
def test_a_runs_artifact_counts_the_changes(lake, mode):
    source = toy(write=mode)
    dataset, empty = Dataset("toy", (source,), (), {}), lake.state()
    (first,) = with_changes(dataset, lake, empty, [load(lake, plots(5), source=source)])
    assert first.changes is None
    before = lake.state()
    rows = [plot(0), plot(1, Udbytte="2"), plot(2, Udbytte="3"), plot(3), plot(7), plot(8), plot(9)]
    (second,) = with_changes(dataset, lake, before, [load(lake, rows, source=source)])
    assert second.changes == Changes(added=3, removed=1, changed=2)
    assert "| silver\\.plots | 3 | 1 | 2 |" in details([second], synthetic=False)
