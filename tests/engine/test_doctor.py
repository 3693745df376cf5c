import json
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from landbruget.demo import API_KEY
from landbruget.demo.credentials import secrets_for
from landbruget.denmark import DENMARK
from landbruget.engine import bug_report
from landbruget.engine.doctor import diagnose
from landbruget.engine.request import Request
from landbruget.readers.pages import read_page
from landbruget.runtime.errors import UsageError
from landbruget.schema.feeds import Page
from tests.support.lakes import new_lake
from tests.support.pipeline import demo_lake, run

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


def test_the_forecast_of_a_map_is_near_what_a_fetch_then_takes(tmp_path, replicas):
    lake = demo_lake(tmp_path, "[sources.organic_areas]\npage_size = 5")
    forecast = diagnose(DENMARK, DENMARK.source("organic_areas"), lake, Request(mirror=replicas.url)).forecast
    replicas.clear_requests()
    run(lake, "organic_areas", replicas)
    assert forecast.requests == pytest.approx(len(replicas.requests()), rel=0.2)


def test_a_source_without_its_key_is_forecast_from_its_size_and_the_operators_rate_limit(tmp_path):
    lake = new_lake(tmp_path)
    lake.home.folder("locks")
    lake.home.settings_file.write_text('[hosts."ws.fvst.dk"]\nrequests_per_second = 2')
    diagnosis = diagnose(DENMARK, DENMARK.source("chr"), lake, Request())
    assert (diagnosis.state, diagnosis.forecast.seconds) == ("skipped", DENMARK.sizes["chr"].requests / 2)


@pytest.fixture
def saved(tmp_path, replicas):
    def saved(name):
        source = DENMARK.source(name)
        request = Request(secrets=source.credential and secrets_for(source.credential), mirror=replicas.url, attempts=1)
        diagnosis = diagnose(DENMARK, source, demo_lake(tmp_path), request)
        bug_report.save(
            path := tmp_path / "report.json", [bug_report.section(source, request, diagnosis)], synthetic=True
        )
        return diagnosis, path.read_text()

    return saved


@pytest.mark.parametrize("name", ["cadastre", "chr", "companies"])
def test_a_saved_report_has_no_secret_and_none_of_the_numbers_that_were_received(saved, name):
    diagnosis, report = saved(name)
    assert diagnosis.state == "ok"
    received = b" ".join(exchange.body for exchange in diagnosis.exchanges).decode(errors="replace")
    numbers = set(re.findall(r'(?<=[>" :])\d{6,10}(?=[<",}])', received))
    assert len(numbers) > 2
    secrets = filter(None, secrets_for(DENMARK.source(name).credential).values())
    assert [value for value in (*numbers, *secrets) if value in report and not re.fullmatch(r"1+|\d\d0+", value)] == []


def test_a_saved_reply_can_be_read_again_and_shows_the_fault(saved, replicas):
    replicas.fault("rename", layer="Marker:Marker_2026", attribute="CVR", to="CVR_nr")
    (source,) = json.loads(saved("fields")[1])["sources"]
    assert source["findings"] == ["CVR is missing, perhaps renamed CVR_nr. Add that name to the column cvr."]
    body = max(
        (each["reply"]["body"] for each in source["exchanges"] if "GetFeature" in each["request"]["url"]), key=len
    )
    rows = read_page(Page(body.encode(), "", datetime.now(UTC), "geojson", "EPSG:25832")).rows
    assert rows.num_rows > 1
    assert "11111111" in rows["CVR_nr"].to_pylist()


def test_a_reply_that_breaks_off_is_saved_too(saved, replicas):
    replicas.fault("hang_up", layer=BNBO)
    (source,) = json.loads(saved("bnbo")[1])["sources"]
    assert source["exchanges"][0]["problem"].startswith("The transfer broke off")


def test_a_report_replaces_no_file(tmp_path):
    with pytest.raises(UsageError, match="exists"):
        bug_report.check_target(tmp_path)
    with pytest.raises(UsageError, match="no folder"):
        bug_report.check_target(tmp_path / "absent/report.json")
