import pytest

from flows.support import plan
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


def test_the_folder_is_read_once_for_all_its_sources_and_replayed_by_source():
    assert plan.subflows(["drive", "catch_crops", "bnbo"]) == {"drive": [], "bnbo": []}
    assert {"catch_crops", "de_minimis"} < plan.subflows(["drive"], replay=True).keys()


def test_a_source_waits_only_for_what_it_needs_in_the_same_run():
    everything = plan.subflows(plan.PIPELINES)
    assert everything["spf_health"] == ["chr"]
    assert list(everything).index("chr") < list(everything).index("spf_health")
    assert {"drive", "fields", "work_inspections"} < set(everything["companies"])
    assert everything["bnbo"] == plan.subflows([])["spf_health"] == []


def test_an_unknown_name_is_refused():
    with pytest.raises(UsageError, match="Did you mean fields"):
        plan.subflows(["drive", "feilds"])


def test_gold_waits_for_every_subflow_that_may_load_a_source():
    loaders = plan.loaded_by(["drive", "bnbo", "work_inspections"])
    assert loaders["bnbo"] == ["bnbo"]
    assert loaders["catch_crops"] == ["drive"]
    assert loaders["work_inspections"] == ["work_inspections", "drive"]
    assert "fields" not in loaders
