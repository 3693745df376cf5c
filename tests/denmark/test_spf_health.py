"""The pig health look-up, through its replica."""

import json
from datetime import datetime

import pytest

from landbruget.demo.service import Response
from landbruget.demo.sources.spf_health import NAME, PIGS, Lookup
from landbruget.denmark.sources import spf_health
from landbruget.engine.clean import clean
from landbruget.runtime.errors import FetchError
from landbruget.schema.results import Outcome
from tests.support.lakes import put, query
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows

CLOSED, STRANGER = 999_998, 999_999


@pytest.fixture
def pigs(world):
    return sorted({STRANGER, *(h["herd_number"] for h in world.layer("chr").to_pylist() if h["species_code"] == PIGS)})


@pytest.fixture
def lake(tmp_path, world, replicas):
    lake, herds = demo_lake(tmp_path), world.layer("chr").select(["herd_number", "species_code"]).to_pylist()
    closed = {"herd_number": CLOSED, "species_code": PIGS, "valid_to": datetime.fromisoformat("2025-01-01")}
    put(lake, "silver.herds", [*herds, closed, {"herd_number": STRANGER, "species_code": PIGS}])
    replicas.clear_requests()
    return lake


def asked(replicas):
    return sorted(int(request["address"].split("/")[3]) for request in replicas.requests(layer=NAME))


def test_each_current_pig_herd_is_asked_for_once_and_unknown_ones_have_no_row(lake, world, replicas, pigs):
    (report,) = run(lake, "spf_health", replicas)
    assert (asked(replicas), report.notes) == (pigs, ())
    columns = {"herd_number": "herd_number", "health_status": "health_status", "status_colour": "colour"}
    dates = {"danish_certified_on": "certified_on", "salmonella_date": "certified_on"}
    assert_same_rows(lake, "silver.spf_health", world.layer("spf_health"), {**columns, **dates})

    rows = query(lake, "FROM silver.spf_health")
    assert {row["chr"] for row in rows} == {f"{chr:06}" for chr in world.layer("spf_health")["chr"].to_pylist()}
    outside = next(row for row in rows if row["health_status"] == "Ukendt")
    assert (outside["has_status"], outside["danish_certificate"], outside["salmonella_date"]) == (False, None, None)
    assert len(json.loads(outside["monitored_diseases"])) == 5
    assert "Demo" not in str(rows)


def test_a_changed_status_is_kept_beside_the_old_one(lake, world, replicas):
    run(lake, "spf_health", replicas)
    replicas.change(NAME, "healthStatus", "Blå SPF + Ap2")
    run(lake, "spf_health", replicas, refresh=True)
    herd = world.layer("spf_health")["herd_number"][0]
    sql = f"SELECT health_status, valid_to IS NULL AS now FROM silver.spf_health WHERE herd_number = {herd} ORDER BY 2"
    assert [tuple(row.values()) for row in query(lake, sql)] == [
        ("Blå SPF + Myc + Ap6", False),
        ("Blå SPF + Ap2", True),
    ]


def test_after_an_outage_only_the_missing_herds_are_asked_for(lake, world, replicas, pigs, monkeypatch):
    monkeypatch.setattr(spf_health, "HERDS_A_PACK", 1)
    replicas.fault("html", layer=NAME, skip=1)
    with pytest.raises(FetchError, match="an HTML page"):
        run(lake, "spf_health", replicas, attempts=1)
    replicas.reset()
    (report,) = run(lake, "spf_health", replicas)
    assert (len(asked(replicas)), report.rows) == (len(pigs) - 1, len(world.layer("spf_health")))


def erring(monkeypatch, herds, status):
    usual = Lookup.answer
    monkeypatch.setattr(
        Lookup,
        "answer",
        lambda *ask: Response(b"", status=status) if int(ask[1].address.split("/")[3]) in herds else usual(*ask),
    )


@pytest.mark.parametrize("status", [400, 500])
def test_most_herds_may_err_and_each_is_asked_only_once_more(lake, world, replicas, pigs, monkeypatch, status):
    bad = set(pigs) - {world.layer("spf_health")["herd_number"][0].as_py()}
    erring(monkeypatch, bad, status)
    (report,) = run(lake, "spf_health", replicas)
    assert (report.rows, sum(report.rejects.values()), asked(replicas)) == (1, len(bad), sorted([*pigs, *bad]))


@pytest.mark.parametrize(("status", "says"), [(500, "only 0"), (403, "403")])
def test_a_scheme_that_stops_answering_for_known_herds_fails(lake, replicas, pigs, monkeypatch, status, says):
    run(lake, "spf_health", replicas)
    erring(monkeypatch, pigs, status)
    with pytest.raises(FetchError, match=says):
        run(lake, "spf_health", replicas, refresh=True)


def test_without_pig_herds_it_is_skipped(tmp_path, replicas):
    (report,) = run(demo_lake(tmp_path), "spf_health", replicas)
    assert report.outcome is Outcome.SKIPPED
    assert "no pig herds" in report.why


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (Response(b"", status=500), "no answer for herd"),
        (Response.json({"ownerDetailInfo": {"herdNumber": "7"}}), "not for the herd asked about"),
    ],
)
def test_one_bad_herd_keeps_its_state_and_holds_up_no_other(lake, world, replicas, monkeypatch, reply, says):
    run(lake, "spf_health", replicas)
    truth, usual = world.layer("spf_health"), Lookup.answer
    bad = truth["herd_number"][0].as_py()
    monkeypatch.setattr(Lookup, "answer", lambda *ask: reply if f"/{bad}/" in ask[1].address else usual(*ask))
    replicas.change(NAME, "healthStatus", "Ny", rows=len(truth))
    (report,) = run(lake, "spf_health", replicas, refresh=True, attempts=1)
    assert [says in reason for reason in report.rejects] == [True]
    now = query(lake, "SELECT herd_number, health_status FROM silver.spf_health WHERE valid_to IS NULL")
    assert {row["herd_number"]: row["health_status"] for row in now} == {
        **dict.fromkeys(truth["herd_number"].to_pylist(), "Ny"),
        bad: "Blå SPF + Myc + Ap6",
    }
    assert clean(spf_health.SOURCE, lake, replay=True)[0].outcome is Outcome.UNCHANGED
