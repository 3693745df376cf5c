"""`doctor` on an empty lake, against servers that are well and servers that are not."""

import re

import pytest

from landbruget.demo.credentials import secrets_for
from landbruget.demo.service import Response
from landbruget.demo.sources.statistics import Statbank
from landbruget.denmark import DENMARK
from landbruget.engine.doctor import diagnose
from landbruget.engine.feeds import MapFeed
from landbruget.engine.request import Request
from landbruget.schema.sources import UNIFIED
from tests.support.pipeline import demo_lake

APART = ("work_inspections", "spf_health")
# The maps share their client, so two of them stand for the rest.
SERVED = ["boreholes", "subsidy_commitments"] + [
    source.name
    for source in DENMARK.sources
    if source.pipeline == UNIFIED and not isinstance(source.feed, MapFeed) and source.name not in APART
]
REMEDY = re.compile(r"\b(check|run again|set|correct|replace)\b", re.IGNORECASE)
FAULTS = {"web page": {"kind": "html"}, "moved": {"kind": "status", "status": 404}}


@pytest.fixture
def examine(tmp_path, replicas):
    def examine(name, wrong=False):
        source = DENMARK.source(name)
        secrets = source.credential and secrets_for(source.credential)
        secrets = dict.fromkeys(secrets, "wrong-0123456789") if wrong else secrets
        diagnosis = diagnose(DENMARK, source, lake, Request(secrets=secrets, mirror=replicas.url, attempts=1))
        line = " ".join(diagnosis.findings)
        assert "\n" not in line
        return diagnosis.state, line

    lake = demo_lake(tmp_path)
    return examine


@pytest.mark.parametrize("name", SERVED)
def test_each_source_passes_when_well_and_gets_a_remedy_when_not(examine, replicas, name):
    assert examine(name) == ("ok", "")
    for fault in FAULTS.values():
        replicas.reset()
        replicas.fault(**fault)
        state, line = examine(name)
        assert (state, bool(REMEDY.search(line)), "unknown layout" in line) == ("failed", True, False)


@pytest.mark.parametrize("name", [name for name in SERVED if DENMARK.source(name).credential])
def test_a_refused_credential_gets_the_command_that_replaces_it(examine, name):
    state, line = examine(name, wrong=True)
    assert (state, "landbruget credentials set" in line, "wrong-0" in line) == ("failed", True, False)


@pytest.mark.parametrize(
    ("name", "layer"),
    [("companies", "produktionsenhed"), ("companies", "regnskaber"), ("environmental_permits", "dma:records")],
)
def test_a_server_that_is_reached_only_through_another_is_checked_too(examine, replicas, name, layer):
    replicas.fault(**FAULTS["moved"], layer=layer)
    state, line = examine(name)
    assert (state, bool(REMEDY.search(line))) == ("failed", True)


def test_a_reply_of_an_unforeseen_layout_gets_a_line_that_does_not_quote_it(examine, monkeypatch):
    monkeypatch.setattr(Statbank, "answer", lambda *_: Response.json({"variables": ["private"]}))
    state, line = examine("statistics")
    assert (state, "unknown layout (TypeError" in line, "private" in line) == ("failed", True, False)


def test_parts_that_fail_alike_are_explained_once(examine, replicas):
    replicas.fault("html")
    _, line = examine("statistics")
    assert (line.count("an HTML page"), line.endswith("Likewise gartn1. Likewise fro. Likewise halm1.")) == (1, True)


def test_a_server_without_totals_that_sends_no_rows_is_not_well(examine, replicas, monkeypatch):
    monkeypatch.setattr("landbruget.denmark.sources.buildings.nodes", lambda page: [])
    state, line = examine("buildings")
    assert (state, "Expected rows for buildings" in line) == ("failed", True)


def test_without_herds_the_health_scheme_is_still_asked_whether_it_answers(examine, replicas):
    assert examine("spf_health")[0] == "skipped"
    replicas.fault("html")
    state, line = examine("spf_health")
    assert (state, "HTML page" in line) == ("failed", True)


def test_a_large_layer_that_is_slow_deep_in_its_pages_is_named(examine, monkeypatch):
    monkeypatch.setattr("landbruget.engine.doctor.LARGE_ROWS", 10)
    monkeypatch.setattr("landbruget.engine.doctor.SLOW_ROWS_A_SECOND", 10**9)
    state, line = examine("farm_analyses")
    assert (state, "rows a second" in line) == ("changed", True)
