"""The environmental register, through its replica and from single pages."""

import json
from datetime import UTC, datetime

import pytest

from landbruget.clients.pages import own_link
from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.service import Response
from landbruget.demo.sources import environmental_permits as replica
from landbruget.denmark.sources.environmental_permits import SOURCE
from landbruget.runtime.errors import FetchError
from landbruget.schema.feeds import Page
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, failures, run
from tests.support.truth import assert_same_rows

SITE = "https://dma.mst.dk/site/1"


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("permits"))
    _replicas.reset()
    return lake, run(lake, "environmental_permits", _replicas), _replicas.requests()


def read(table, kind, body):
    page = Page(f"<html><body>{body}</body></html>".encode("cp1252"), SITE, datetime.now(UTC), kind)
    return [row for records in SOURCE.feed.read(f"silver.{table}", page) for row in records.rows.to_pylist()]


def test_silver_holds_the_generated_sites(fetched, world):
    (lake, reports, _), truth = fetched, world.layer("environmental_permits")
    assert [note for report in reports for note in report.notes] == []
    names = {name: name for name in ("site_url", "name", "cvr", "needs_permit")}
    assert_same_rows(lake, "silver.environmental_sites", truth, names)
    assert_same_rows(lake, "silver.environmental_site_pages", truth, {"site_url": "site_url", "title": "name"})
    sql = "SELECT chr, municipality_code, ST_X(geometry) AS x FROM silver.environmental_sites ORDER BY name"
    assert [tuple(row.values()) for row in query(lake, sql)] == [
        (f"{site['chr']:06}", *((None, None) if site["site"] % 4 == 3 else ("0901", site["easting"])))
        for site in truth.to_pylist()
    ]
    facts = json.loads(query(lake, "SELECT facts FROM silver.environmental_site_pages ORDER BY title")[0]["facts"])
    assert (len(facts), facts["Adresse"], facts["Myndighed"]) == (5, {"Vej": "Demovej 1"}, {"Demo": "Ja"})


def test_records_keep_their_cells_and_link_to_their_pages(fetched, world):
    sites, truth = world.layer("environmental_permits").to_pylist(), world.once(replica.records).to_pylist()
    sql = "FROM silver.environmental_records JOIN silver.environmental_record_pages USING (record_url)"
    assert {
        row["record_url"]: (row["site_url"], row["kind"], json.loads(row["cells"]), row["cvr"], int(row["chr"]))
        for row in query(fetched[0], sql)
    } == {
        each["record_url"]: (
            each["site_url"],
            each["kind"],
            {"Dato": f"{each['day']:%d-%m-%Y}", "Type": f"Demo {each['kind']}"},
            sites[each["site"]]["cvr"],
            sites[each["site"]]["chr"],
        )
        for each in truth
    }


def test_each_page_is_fetched_once_and_no_document_is(fetched, world):
    lake, _, requests = fetched
    pages = sorted(f"https://{request['address']}" for request in requests if request["asks"] == "page")
    sites, records = world.layer("environmental_permits")["site_url"], world.once(replica.records)["record_url"]
    assert pages == sorted([*sites.to_pylist(), *records.to_pylist()])
    documents = {row["document_url"] for row in query(lake, "FROM silver.environmental_record_pages")}
    assert documents == {f"https://dma.mst.dk/demo/document/{number}" for number in range(len(records))}


def test_a_list_that_shifts_loses_no_site_and_repeats_none(tmp_path, world, replicas):
    replicas.fault("shift", layer=replica.SITES, asks="index", skip=1, times=1)
    replicas.change(replica.SITES, "stated_cvr", CPR_SHAPED)
    lake = demo_lake(tmp_path, "[sources.environmental_permits.layers.pages]\nskip = true")
    reports = {report.subject: report for report in run(lake, "environmental_permits", replicas)}
    assert_same_rows(lake, "silver.environmental_sites", world.layer("environmental_permits"), {"name": "name"})
    assert sum(reports["silver.environmental_sites"].rejects.values()) == 3
    assert CPR_SHAPED not in str([query(lake, f"FROM {table}") for table in reports])


def test_a_link_to_another_host_is_kept_and_not_followed(tmp_path, world, replicas):
    replicas.change(replica.SITES, "site_url", "https://elsewhere.invalid/demo/site/0")
    lake = demo_lake(tmp_path)
    replicas.clear_requests()
    run(lake, "environmental_permits", replicas)
    assert {request["host"] for request in replicas.requests()} == {"dma.mst.dk"}
    sql = "SELECT site_url FROM silver.environmental_sites ANTI JOIN silver.environmental_site_pages USING (site_url)"
    assert query(lake, sql) == [{"site_url": "https://elsewhere.invalid/demo/site/0"}]


def test_a_broken_list_publishes_nothing(tmp_path, replicas):
    replicas.fault("html", layer=replica.SITES, asks="index")
    with pytest.raises(FetchError, match="Expected JSON with resultater"):
        run(demo_lake(tmp_path), "environmental_permits", replicas, attempts=1)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ({"kind": "truncate", "layer": replica.SITES, "asks": "page"}, "whole page of a site"),
        ({"kind": "status", "status": 404, "layer": replica.RECORDS}, "a page for each of 13 records"),
    ],
)
def test_the_list_is_published_although_the_pages_fail(tmp_path, replicas, fault, says):
    replicas.fault(**fault)
    assert says in failures(run(lake := demo_lake(tmp_path), "environmental_permits", replicas, attempts=1))
    assert [bool(lake.state().of(table.name)) for table in SOURCE.tables] == [True, False, False, False]


def test_a_failed_record_costs_neither_the_list_nor_the_sites_again(tmp_path, world, replicas):
    lake = demo_lake(tmp_path)
    replicas.fault("html", layer=replica.RECORDS)
    assert "whole page of a record" in failures(run(lake, "environmental_permits", replicas, attempts=1))
    replicas.reset()
    run(lake, "environmental_permits", replicas)
    assert {request["layer"] for request in replicas.requests()} == {replica.RECORDS}
    assert len(query(lake, "FROM silver.environmental_record_pages")) == len(world.once(replica.records))


def test_any_headers_are_carried_and_uneven_rows_are_not_paired_with_them():
    rows = read(
        "environmental_records",
        "site",
        """<table id="tilsyn-tabel"><tr><th></th><th>År:</th><th>Note</th><th>Note</th></tr>
        <tr><td><a href="r/7#top">Vis</a><td>2024<td><a href="/x.pdf">én</a><script>x()</script><td>to
        <tr><td>2023<td>kort</table>
        <table id="afgoerelser-tabel"><tr><th>Dato<th></tr><tr><td colspan="2">Ingen</td></tr></table>""",
    )
    assert [(row["kind"], row["record_url"], json.loads(row["cells"])) for row in rows] == [
        ("inspection", "https://dma.mst.dk/site/r/7", {"År": "2024", "Note": "én; to"}),
        ("inspection", None, {"1": "2023", "2": "kort"}),
    ]


def test_a_record_that_states_two_company_numbers_is_given_to_neither():
    facts = "<dl><dt>CVR<dd>99000005<dt>CVR-nr.<dd>99000013<dt>CHRnr:<dd>12345</dl>"
    (row,) = read("environmental_record_pages", "record", facts)
    assert (row["cvr"], row["chr"], row["document_url"]) == (None, "12345", None)


@pytest.mark.parametrize(
    ("link", "leads"),
    [
        (" /a?b=1 ", "https://dma.mst.dk/a?b=1"),
        ("http://someone@DMA.mst.dk:8080/a", "https://dma.mst.dk/a"),
        ("/gård 1", "https://dma.mst.dk/g%C3%A5rd%201"),
        ("//elsewhere.invalid/a", None),
        ("https://dma.mst.dk@elsewhere.invalid/a", None),
        ("https://dma.mst.dk.elsewhere.invalid/a", None),
        ("javascript:show(1)", None),
        ("https://[", None),
    ],
)
def test_only_a_link_on_the_same_host_leads_anywhere(link, leads):
    assert own_link(SITE, link) == leads


@pytest.mark.parametrize(
    "reply", [Response(b"", status=500), Response(b"", status=302, headers={"Location": "https://elsewhere.invalid/"})]
)
def test_a_page_that_is_broken_or_leads_away_is_named_and_holds_up_no_other(
    tmp_path, world, replicas, monkeypatch, reply
):
    usual, records = replica.Register.answer, world.once(replica.records)["record_url"].to_pylist()
    monkeypatch.setattr(
        replica.Register, "answer", lambda *ask: reply if f"https://{ask[1].address}" == records[0] else usual(*ask)
    )
    lake = demo_lake(tmp_path)
    reports = run(lake, "environmental_permits", replicas, attempts=1)
    assert [note for report in reports for note in report.notes] == [f"not updated, with no answer for {records[0]}"]
    assert {row["record_url"] for row in query(lake, "FROM silver.environmental_record_pages")} == set(records[1:])
