import pytest

from flows import plan
from landbruget.denmark import DENMARK
from landbruget.runtime.errors import UsageError


def test_a_run_without_names_leaves_the_other_pipelines_to_their_own_schedules():
    assert {"fields", "bnbo"} <= plan.subflows([]).keys()
    assert {DENMARK.source(name).pipeline for name in plan.subflows([])} == {"unified"}


def test_a_replay_without_names_takes_every_source_and_none_waits():
    assert plan.subflows([], replay=True) == {source.name: [] for source in DENMARK.sources}


def test_sources_and_pipelines_mix_and_each_runs_once():
    assert plan.subflows(["bnbo", "chr", "bnbo"]) == {"bnbo": [], "chr": []}
    assert plan.subflows(["fields", "unified"]).keys() == plan.subflows([]).keys()


def test_an_unknown_name_is_refused():
    with pytest.raises(UsageError, match="Did you mean fields"):
        plan.subflows(["chr", "feilds"])
