"""Seventeen layers on five servers: none that fails may hold up the others."""

import pytest
import shapely

from landbruget.demo.sources.water_projects import NST_LAYER
from landbruget.denmark import DENMARK
from landbruget.denmark.gold import field_environment, zones
from landbruget.denmark.gold.companies.figures import Topic
from landbruget.engine.enrich import enrich
from landbruget.engine.model_inputs import builds
from landbruget.query.provenance import Provenance
from landbruget.runtime.errors import FetchError
from landbruget.schema.results import Outcome
from tests.support.lakes import only, put, query, values
from tests.support.pipeline import demo_lake, run

NAME, TABLE, HYDROLOGY = "water_projects", "silver.water_projects", "N2000_projekter:Hydrologi_F"


def is_complete(lake):
    (inputs,) = builds(DENMARK, lake.state(), field_environment.MODEL).values()
    return inputs[TABLE].complete


def area_in_projects(lake):
    enrich(only(field_environment.MODEL), lake)
    return values(lake, "SELECT water_project_m2 FROM gold.field_environment")[0][0]


def is_shown_as_extract(lake):
    with lake.connect() as con:
        return Provenance(DENMARK, con, lake.state()).of(Topic("Projects", (TABLE,), ()), 2025).is_extract


def others(reports):
    return {r.partition: r.outcome for r in reports if r.outcome is not Outcome.PUBLISHED}


def test_layers_that_fail_are_named_and_asked_for_again_and_only_a_needed_one_leaves_gold_unknown(tmp_path, replicas):
    lake = demo_lake(tmp_path)
    replicas.fault("reset", layer=NST_LAYER)
    replicas.fault("move", layer=HYDROLOGY)
    reports = run(lake, NAME, replicas, attempts=1)
    assert others(reports) == {"hydrologi_f": Outcome.FAILED, "klima_lavbund": Outcome.SKIPPED}
    assert not is_complete(lake)
    (project,) = values(lake, f"SELECT ST_AsText(geometry) FROM {TABLE} WHERE {zones.PROJECTS.where} LIMIT 1")[0]
    put(lake, "silver.fields", [{"field_id": "a", "geometry": shapely.from_wkt(project)}], partition="2025")
    assert area_in_projects(lake) is None
    # A layer that the operator leaves out makes an extract, in which an overlap is a lower bound.
    lake.home.settings_file.write_text("[sources.water_projects.layers.hydrologi_f]\nskip = true")
    assert area_in_projects(lake) == pytest.approx(shapely.from_wkt(project).area, abs=0.1)
    assert is_shown_as_extract(lake)
    lake.home.settings_file.write_text("")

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
