"""Each fault and edit does what it says, to the requests it names and no others."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from lxml import etree

from landbruget.runtime.errors import UsageError

HOST = "geodata.fvm.dk"
LAYER = "Marker:Marker_2026"
OTHER = "Marker:Marker_2025"


@pytest.fixture
def get(replicas, http):
    def get(layer=LAYER, **more):
        query = {"request": "GetFeature", "typeNames": layer, "count": 5}
        return http.get(replicas.mirror(f"https://{HOST}/geoserver/wfs"), params=query | more)

    return get


def ids(response):
    return [int(member[0].values()[0].rpartition(".")[2]) for member in etree.XML(response.content)]


def test_a_fault_skips_then_strikes_then_ends(replicas, get):
    replicas.fault("status", status=500, layer=LAYER, asks="page", skip=1, times=2)
    assert (get(OTHER).status_code, get(resultType="hits").status_code) == (200, 200)
    assert [get().status_code for _ in range(4)] == [200, 500, 500, 200]
    assert [entry["status"] for entry in replicas.requests(faults=["status"])] == [500, 500]


def test_a_fault_on_a_host_lasts_until_cleared_and_spares_other_hosts(replicas, get, http):
    replicas.fault("status", status=429, retry_after=7, host=HOST)
    assert [(each.status_code, each.headers["retry-after"]) for each in (get(), get(OTHER))] == [(429, "7")] * 2
    assert http.get(f"{replicas.url}/wfs2-miljoegis.mim.dk/natur/wfs?request=GetCapabilities").is_success
    replicas.clear_faults()
    assert get().is_success


def test_latency_delays_the_answer(replicas, get):
    replicas.fault("latency", seconds=0.1)
    assert ids(get()) == [1, 2, 3, 4, 5]
    (entry,) = replicas.requests()
    assert entry["ended"] - entry["began"] >= 0.099


@pytest.mark.parametrize(
    ("kind", "error", "message"),
    [("reset", httpx.ReadError, "reset"), ("hang_up", httpx.RemoteProtocolError, "complete message body")],
)
def test_a_connection_breaks(replicas, get, kind, error, message):
    replicas.fault(kind, times=1)
    with pytest.raises(error, match=message):
        get()
    assert get().is_success


def test_a_truncated_body_is_a_whole_response_with_half_a_document(replicas, get):
    size = len(get().content)
    replicas.fault("truncate")
    response = get()
    assert (response.status_code, len(response.content)) == (200, size // 2)


@pytest.mark.parametrize(("kind", "mark"), [("error", "<ows:ExceptionReport"), ("html", "<!DOCTYPE html>")])
def test_a_200_holds_something_else(replicas, get, kind, mark):
    replicas.fault(kind)
    response = get(outputFormat="json")
    assert response.status_code == 200
    assert mark in response.text


def test_a_shifted_page_repeats_one_row_and_loses_another(replicas, get):
    replicas.fault("shift")
    assert ids(get()) + ids(get(startIndex=5)) == [1, 2, 3, 4, 5, 5, 7, 8, 9, 10]


def test_a_stalled_request_is_logged_and_waits_to_be_let_go(replicas, get):
    replicas.fault("stall", times=1)
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(get)
        while not replicas.requests(faults=["stall"]):
            time.sleep(0.01)
        others_pass, waiting = get().is_success, not stalled.done()
        replicas.clear_faults()
        assert (others_pass, waiting) == (True, True)
        assert ids(stalled.result()) == [1, 2, 3, 4, 5]


def test_a_renamed_attribute_is_renamed_everywhere(replicas, get):
    assert "<Marker:CVR>" in get().text
    replicas.fault("rename", layer=LAYER, attribute="CVR", to="Firma")
    for response in (get(), get(outputFormat="json"), get(request="DescribeFeatureType"), get(sortBy="Firma")):
        assert b"Firma" in response.content
        assert b"CVR" not in response.content
    assert get(sortBy="CVR").status_code == 400


def test_a_moved_layer_is_neither_listed_nor_served(replicas, get):
    replicas.fault("move", layer=LAYER)
    listed = get("", request="GetCapabilities").text
    assert (LAYER in listed, OTHER in listed) == (False, True)
    assert (get().status_code, get(OTHER).status_code) == (400, 200)


def test_edits_change_what_is_served_until_reset(replicas, get):
    def first_crops():
        return [each.text for each in etree.XML(get().content).iterfind(".//{*}Afgroede")]

    before = first_crops()
    replicas.drop_last(LAYER, 3)
    replicas.change(LAYER, "Afgroede", "<Hør & hamp>", rows=2)
    assert ids(get(startIndex=1995)) == [1996, 1997]
    assert 'numberMatched="1997"' in get(resultType="hits").text
    assert first_crops() == ["<Hør & hamp>"] * 2 + before[2:]
    replicas.reset()
    assert first_crops() == before


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("fire", {}),
        ("reset", {"layer": "Marker:Typo"}),
        ("reset", {"host": "typo.dk"}),
        ("reset", {"time": 1}),
        ("status", {"status": 99}),
        ("rename", {"layer": LAYER, "attribute": "Typo", "to": "x"}),
    ],
)
def test_a_fault_that_could_never_strike_is_refused(replicas, kind, settings):
    with pytest.raises(UsageError):
        replicas.fault(kind, **settings)


def test_faults_are_set_by_json_on_loopback_only(replicas, http, get):
    url = f"{replicas.url}/_faults"
    assert http.post(url, content='{"kind": "status"}').status_code == 403
    assert http.post(url, json={"kind": "status"}, headers={"Host": "example.test"}).status_code == 403
    assert get().is_success
    assert http.post(url, json={"kind": "status"}).is_success
    assert get().status_code == 503
