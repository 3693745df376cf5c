"""The crawl against the replicas: freshness, and failures that stay apart."""

from datetime import UTC, datetime, timedelta

import pytest

from landbruget.charities import collection
from landbruget.charities.circuit_breaker import CircuitBreaker
from landbruget.charities.evaluations import store
from landbruget.charities.sources import feed
from landbruget.demo.charities.registers import Candid, Navigator
from landbruget.demo.service import Response
from landbruget.runtime.errors import FetchError, RefusedError
from tests.support.charities import crawl, listed_lake
from tests.support.lakes import query

FIRST, SECOND = "070000001", "890000002"
CANDID = "api.candid.org"


@pytest.fixture(autouse=True)
def one_attempt(monkeypatch):
    monkeypatch.setattr(collection, "ATTEMPTS", 1)


def days_later(monkeypatch, days):
    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(UTC) + timedelta(days=days, minutes=1)

    monkeypatch.setattr(feed, "datetime", Later)


def test_silver_holds_what_the_replicas_know(processed, world):
    truth = [row for row in world.layer("charities").to_pylist() if row["is_known"] and row["has_xml"]]
    found = query(processed, "SELECT ein, form, revenue_usd, net_assets_usd FROM silver.filings")
    assert {tuple(row.values()) for row in found} == {
        (r["ein"], r["form"], r["revenue"], r["net_assets"]) for r in truth
    }
    assert query(processed, "SELECT DISTINCT score FROM silver.navigator_ratings") == [{"score": 91}]
    assert store.load(processed)[SECOND].draft.facts["beneficiaries"].url.endswith("charities.example/impact")


def test_each_source_has_its_own_time_to_live(processed, replicas, monkeypatch):
    def asked_after(days):
        days_later(monkeypatch, days)
        replicas.clear_requests()
        crawl(processed, replicas, eins=[FIRST])
        return {entry["host"].rpartition(".")[0].rpartition(".")[2] for entry in replicas.requests()}

    assert asked_after(14) == set()
    assert asked_after(31) == {"charities", "charitynavigator"}
    assert collection.process(processed)[0].outcome == "skipped"


def test_a_failed_charity_keeps_its_rows_and_is_asked_again_ever_later(processed, replicas, monkeypatch):
    before = query(processed, "SELECT ein, seal FROM silver.candid_profiles ORDER BY ein")
    replicas.fault("truncate", host=CANDID)
    assert "07-0000001" in crawl(processed, replicas, "candid", eins=[FIRST], force=True)[-1].why
    assert [crawl(processed, replicas, "candid")[-1].outcome for _ in range(2)] == ["failed", "waiting"]
    assert len(replicas.requests()) == 2
    assert query(processed, "SELECT ein, seal FROM silver.candid_profiles ORDER BY ein") == before
    replicas.clear_faults()
    days_later(monkeypatch, 1)
    assert "failed" not in {report.outcome for report in crawl(processed, replicas, "candid")}


def test_what_a_source_no_longer_says_is_removed(processed, replicas):
    replicas.change("charities", "zakat", "")
    replicas.change("charities", "rating", "")
    crawl(processed, replicas, "websites", "charity_navigator", eins=[FIRST], force=True)
    collection.process(processed)
    draft = store.load(processed)[FIRST].draft
    assert (draft.wallet_tag, draft.value("navigator_score")) == ("SADAQAH-ELIGIBLE", None)
    assert not query(processed, f"FROM silver.facts WHERE ein = '{FIRST}' AND field = 'claims_zakat'")


@pytest.mark.parametrize(
    ("source", "replica", "answer"),
    [
        ("candid", Candid, Response.json({"statusCode": 404, "message": "Resource not found"}, 404)),
        (
            "charity_navigator",
            Navigator,
            Response.json({"errors": [{"message": "Timeout"}], "data": {"publicSearchFaceted": {"results": []}}}),
        ),
    ],
)
def test_a_services_trouble_is_not_taken_for_no_rating(processed, replicas, monkeypatch, source, replica, answer):
    monkeypatch.setattr(replica, "answer", lambda *_: answer)
    assert crawl(processed, replicas, source, eins=[FIRST], force=True)[-1].outcome == "failed"


def test_a_rating_service_is_asked_only_with_a_key_and_a_wrong_one_fails_it(tmp_path, world, replicas):
    lake = listed_lake(tmp_path, world)
    (report,) = collection.crawl(lake, "candid", mirror=replicas.url)
    assert "credentials set candid" in report.why
    assert not replicas.requests()
    with pytest.raises(RefusedError, match="401") as raised:
        collection.crawl(lake, "candid", mirror=replicas.url, secrets={"api_key": "wrong-key-0123456789"})
    assert "wrong-key" not in str(raised.value)


def test_force_asks_again_for_a_return_that_was_not_there(processed, replicas):
    for _ in range(2):
        crawl(processed, replicas, "irs990", eins=["070000011"], force=True)
    assert [entry["status"] for entry in replicas.requests()] == [404, 404]


def test_propublica_alone_is_not_enough(tmp_path, world, replicas):
    lake = listed_lake(tmp_path, world)
    crawl(lake, replicas, "propublica", eins=[FIRST, SECOND])
    crawl(lake, replicas, "irs990", eins=[FIRST])
    (waiting,) = collection.mark_collected(lake, [FIRST, SECOND])
    assert waiting.why == "89-0000002: needs a source besides ProPublica"
    assert [charity.state for charity in store.load(lake, [FIRST, SECOND]).values()] == ["collected", "not_started"]


def test_a_server_that_is_down_is_not_asked_about_every_charity():
    def down():
        calls.append(1)
        raise FetchError("down")

    fuse, calls = CircuitBreaker(3), []
    for _ in range(10):
        with pytest.raises(FetchError):
            fuse.call(down)
    assert len(calls) == 3
