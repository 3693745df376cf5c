from dataclasses import replace

import pytest

from landbruget.demo import API_KEY
from landbruget.denmark import DENMARK
from landbruget.engine.doctor import diagnose
from landbruget.engine.request import Request
from tests.support.lakes import new_lake
from tests.support.pipeline import demo_lake

BNBO = "dai:status_bnbo"


@pytest.fixture
def examine(tmp_path, replicas):
    def examine(name, key=API_KEY):
        request = Request(secrets=key and {"api_key": key}, mirror=replicas.url, attempts=1)
        diagnosis = diagnose(DENMARK, DENMARK.source(name), lake, request)
        assert not any("\n" in finding for finding in diagnosis.findings)
        return diagnosis.state, " ".join(diagnosis.findings)

    lake = demo_lake(tmp_path)
    yield examine
    assert not lake.path.exists()


def test_a_healthy_source_is_asked_for_little(examine, replicas):
    assert examine("fields") == ("ok", "")
    pages = replicas.requests(asks="page")
    assert {request["layer"] for request in pages} == {"Marker:Marker_2026"}
    assert sum(int(request["query"]["count"]) for request in pages) < 30


def test_a_renamed_column_is_named_with_its_likely_new_name(examine, replicas):
    replicas.fault("rename", layer="Marker:Marker_2026", attribute="CVR", to="CVR_nr")
    assert examine("fields") == ("failed", "CVR is missing, perhaps renamed CVR_nr. Add that name to the column cvr.")


def test_a_new_attribute_is_reported_and_stops_nothing(examine, replicas):
    replicas.fault("rename", layer=BNBO, attribute="Temakode", to="Zzz")
    assert examine("bnbo") == ("changed", "New attributes: Zzz. Map them, or list them in `ignore`.")


def test_a_retyped_attribute_is_named(examine, replicas):
    replicas.fault("rename", layer=BNBO, attribute="Statuskode", to="Off_kode_")
    replicas.fault("rename", layer=BNBO, attribute="Offentlig", to="Statuskode")
    state, findings = examine("bnbo")
    assert state == "failed"
    assert findings.startswith("Statuskode is no longer a bigint")


def test_one_moved_layer_among_many_is_named(examine, replicas):
    replicas.fault("move", layer="Vandprojekter:Lavbund_E_samlet")
    state, findings = examine("water_projects")
    assert state == "failed"
    assert findings.startswith("lavbund_e_samlet: ")
    assert "has no layer Vandprojekter:Lavbund_E_samlet" in findings


def test_a_refused_key_gets_the_command_that_replaces_it_and_is_not_shown(examine):
    state, findings = examine("cadastre", key="wrong-key-0123456789")
    assert state == "failed"
    assert "401" in findings
    assert "landbruget credentials set datafordeler" in findings
    assert "wrong-key" not in findings
    assert examine("cadastre", key=None)[0] == "skipped"


def test_an_html_page_is_called_that(examine, replicas):
    replicas.fault("html", layer=BNBO)
    state, findings = examine("bnbo")
    assert state == "failed"
    assert "an HTML page" in findings


@pytest.mark.parametrize(("factor", "state"), [(1, "ok"), (3, "changed")])
def test_the_count_is_held_against_the_national_size(tmp_path, replicas, world, factor, state):
    source, rows = DENMARK.source("bnbo"), len(world.layer("bnbo"))
    source = replace(source, tables=(replace(source.tables[0], national_rows=rows * factor),))
    diagnosis = diagnose(DENMARK, source, new_lake(tmp_path), Request(url=replicas.mirror(source.feed.urls[0])))
    assert (diagnosis.state, diagnosis.rows, diagnosis.expected_rows) == (state, rows, rows * factor)
