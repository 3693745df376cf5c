"""The drill's short form, and proof that each of its checks can fail."""

import sys
from collections import Counter
from random import Random

import pytest

from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from tests.drill import checks, faults
from tests.drill.drawing import Plan, draw, run
from tests.drill.miniature import MINIATURE
from tests.drill.readers import LakeReader, polling
from tests.drill.stage import Stage
from tests.drill.trial import MissedError, Trial
from tests.support.commands import eventually
from tests.support.lakes import put

# The clients' tests have the other faults on the wire. A disk that is full for a moment might be met by no write.
SHORT = [
    Plan(1, 9, "truncated body", first=False, lasting=True),
    Plan(1, 4, "kill -9", first=False, lasting=True),
    Plan(1, 5, "full disk", first=False, lasting=True),
    Plan(1, 8, "database gone", first=False, lasting=False),
    Plan(1, 1, "second run", first=False, lasting=False),
]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    program = sys.executable, "-m", "tests.drill.miniature"
    return Stage(tmp_path_factory.mktemp("drill"), MINIATURE, program, ("bnbo", "soil_types"))


@pytest.fixture
def judge(stage):
    return checks.WholeVersions(MINIATURE, stage.first["tables"], stage.second["tables"])


@pytest.mark.slow
@pytest.mark.parametrize("plan", SHORT, ids=lambda plan: plan.kind)
def test_readers_see_whole_versions_bronze_stays_and_the_next_run_gives_the_same_gold(stage, plan):
    run(stage, plan)


def test_forty_trials_have_every_kind_both_lasting_and_passing_and_some_first_runs():
    plans = [draw(7, number) for number in range(1, 41)]
    assert min(Counter(plan.kind for plan in plans).values()) >= 3
    assert len({(plan.kind, plan.lasting) for plan in plans}) == 22
    assert len({plan.kind for plan in plans if plan.first}) >= 3


def test_a_polling_reader_reports_half_a_table_although_it_is_whole_again_in_the_end(stage, judge, tmp_path):
    lake = Lake(stage.copy("first", Home(tmp_path)))
    whole = lake.catalog.read_bytes()
    with pytest.raises(AssertionError, match="bnbo neither"), polling(LakeReader(lake), judge, 0.01):
        eventually(lambda: judge.sights)
        put(lake, "silver.bnbo", [{"zone_id": "only one"}])
        eventually(lambda: judge.sights == 2)
        lake.catalog.write_bytes(whole)


def test_gold_of_two_generations_is_reported(judge):
    with pytest.raises(AssertionError, match=r"gold\.land of another generation"):
        judge({**judge.new, "gold.land": judge.old["gold.land"]})


def test_gold_beside_a_failed_source_is_held_against_a_new_build(stage, judge, tmp_path):
    lake = Lake(stage.copy("second", Home(tmp_path / "home")))
    judge({**judge.new, "silver.soil_types": judge.old["silver.soil_types"], "gold.land": [1, 1]})
    with pytest.raises(AssertionError, match=r"gold\.land of another generation"):
        judge.settle(lake, Home(tmp_path / "spare"))


def test_changed_bronze_other_gold_and_half_an_upload_are_reported(stage, judge, tmp_path):
    lake = Lake(stage.copy("first", Home(tmp_path)))
    before, page = checks.bronze_of(lake), next(lake.path.glob("bronze/**/*.parquet"))
    page.write_bytes(page.read_bytes().replace(b"PAR1", b"PAR2", 1))
    with pytest.raises(AssertionError, match=page.name):
        checks.bronze_unchanged(before, checks.bronze_of(lake))
    with pytest.raises(AssertionError, match=r"gold\.land, gold\.zones"):
        checks.same_gold(LakeReader(lake).read(), judge.new, "a run that did nothing")
    with pytest.raises(AssertionError, match="half an upload"):
        checks.whole_upload({"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 2, "b": 1})


@pytest.mark.parametrize(
    ("code", "output"), [(0, "FAILED bnbo"), (1, "FAILED bnbo\nTraceback (most recent call last):"), (1, "Oops.")]
)
def test_an_unclear_ending_is_reported(code, output):
    with pytest.raises(AssertionError):
        checks.clear_ending(code, output, [1], "FAILED bnbo")


@pytest.mark.slow
def test_a_fault_that_no_request_meets_does_not_count(stage, tmp_path):
    with pytest.raises(MissedError), Trial(stage, tmp_path, Random(1), first=False, lasting=True) as trial:
        faults.on_the_wire("reset", trial, host="spfsus.dk")
