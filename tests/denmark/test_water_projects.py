"""Seventeen layers on five servers: none that fails may hold up the others."""

import pytest

from landbruget.demo.sources.water_projects import NST_LAYER
from landbruget.denmark import DENMARK
from landbruget.denmark.gold import field_environment, zones
from landbruget.engine.model_inputs import builds
from landbruget.runtime.errors import FetchError
from landbruget.schema.results import Outcome
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run

NAME, TABLE, HYDROLOGY = "water_projects", "silver.water_projects", "N2000_projekter:Hydrologi_F"


def is_complete(lake):
    (inputs,) = builds(DENMARK, lake.state(), field_environment.MODEL).values()
    return inputs[TABLE].complete


def others(reports):
    return {r.partition: r.outcome for r in reports if r.outcome is not Outcome.PUBLISHED}


def test_layers_that_fail_are_named_and_asked_for_again_and_only_a_needed_one_leaves_gold_unknown(tmp_path, replicas):
    lake = demo_lake(tmp_path)
    replicas.fault("reset", layer=NST_LAYER)
    replicas.fault("move", layer=HYDROLOGY)
    reports = run(lake, NAME, replicas, attempts=1)
    assert others(reports) == {"hydrologi_f": Outcome.FAILED, "klima_lavbund": Outcome.SKIPPED}
    assert not is_complete(lake)

    replicas.reset()
    replicas.fault("reset", layer=NST_LAYER)
    run(lake, NAME, replicas, attempts=1)
    assert {request["layer"] for request in replicas.requests(asks="page")} - {NST_LAYER} == {HYDROLOGY}
    assert is_complete(lake)

    counted = f"SELECT status, measure FROM {TABLE} WHERE layer = 'projekter_samlet' AND {zones.PROJECTS.where}"
    assert sorted(tuple(row.values()) for row in query(lake, counted)) == [
        ("Anlagt", "Kvælstofvådområder"),
        ("Etableringstilsagn", "Lavbundsprojekter"),
    ]


def test_a_failure_that_may_pass_is_tried_again_before_the_rest_is_published(tmp_path, replicas):
    replicas.fault("status", layer=HYDROLOGY)
    with pytest.raises(FetchError, match="hydrologi_f"):
        run(demo_lake(tmp_path), NAME, replicas, attempts=1, will_retry=True)
