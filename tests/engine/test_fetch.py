import subprocess
import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from landbruget.demo import API_KEY
from landbruget.denmark import DENMARK
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.errors import FetchError, GateError, LandbrugetError, RefusedError, UsageError
from landbruget.schema.columns import Integer
from landbruget.schema.results import Outcome
from landbruget.schema.tables import Table
from tests.support.lakes import new_lake, put, query
from tests.support.pipeline import demo_lake, run

SOIL, MARKER = "landbrugsdrift:DJF_FGJOR", "Marker:Marker_2025"


@pytest.fixture
def lake(tmp_path):
    return demo_lake(tmp_path)


def outcomes(reports):
    return {report.partition: report.outcome for report in reports}


def paged(replicas):
    """The layers that were downloaded, and not just counted."""
    return {request["layer"] for request in replicas.requests(asks="page") if int(request["query"]["count"]) > 2}


def age(lake, days, **changes):
    with LakeTransaction(lake) as transaction:
        for version in transaction.base.versions.values():
            transaction.accept(replace(version, as_of=version.as_of - timedelta(days=days), **changes))
        transaction.commit("aged")
    # What was fetched that long ago would not be recent in bronze either.
    for path in lake.path.glob("bronze/*/*/*"):
        (lake.folder("spent") / "_".join(path.parts[-3:])).touch()


def test_the_newest_three_years_are_discovered_and_older_ones_come_on_request(lake, replicas):
    assert list(outcomes(run(lake, "fields", replicas))) == ["2024", "2025", "2026"]
    assert outcomes(run(lake, "fields", replicas, years=(2008,))) == {"2008": Outcome.PUBLISHED}
    (row,) = query(lake, "SELECT count(DISTINCT field_id) n, count(cvr) c FROM silver.fields WHERE year = 2008")
    assert row == {"n": 400, "c": 0}
    with pytest.raises(RefusedError, match=r"for 2031; the layers run from 2008 to 2026"):
        run(lake, "fields", replicas, years=(2031,))


def test_a_loaded_spray_journal_brings_the_next_years_fields(lake, replicas):
    journals = Table("silver.spray_journals", "Journals.", (Integer("plan_year", doc="Year."),), ("plan_year",))
    put(lake, journals, [{"plan_year": 2019}, {"plan_year": 2026}])
    holder = replace(DENMARK.source("bnbo"), name="journals", tables=(journals,))
    dataset = replace(DENMARK, sources=(*DENMARK.sources, holder))
    fetch(dataset, DENMARK.source("fields"), lake, Request(mirror=replicas.url))
    assert {request["layer"][-4:] for request in replicas.requests(asks="page")} == {"2020", "2024", "2025", "2026"}


def test_a_source_is_fetched_only_when_due_and_the_same_rows_make_no_snapshot(lake, replicas):
    run(lake, "soil_types", replicas)
    replicas.clear_requests()
    catalog, snapshot = lake.catalog.read_bytes(), lake.state().snapshot
    (report,) = run(lake, "soil_types", replicas)
    assert report.why.startswith("fresh until")
    assert (replicas.requests(), lake.catalog.read_bytes()) == ([], catalog)

    assert outcomes(run(lake, "soil_types", replicas, refresh=True)) == {"": Outcome.UNCHANGED}
    age(lake, 28)
    assert outcomes(run(lake, "soil_types", replicas)) == {"": Outcome.UNCHANGED}
    assert lake.state().snapshot == snapshot


def test_an_extract_satisfies_no_time_to_live(lake, replicas):
    run(lake, "soil_types", replicas)
    age(lake, 0, complete=False)
    assert outcomes(run(lake, "soil_types", replicas)) == {"": Outcome.PUBLISHED}


def test_a_static_layer_is_fetched_again_only_if_its_total_changes(lake, replicas):
    run(lake, "wetlands", replicas)
    age(lake, 100)
    assert run(lake, "wetlands", replicas)[0].why == "static, and the server's total is unchanged"
    replicas.drop_last("natur:kulstof2022", 1)
    assert outcomes(run(lake, "wetlands", replicas)) == {"": Outcome.PUBLISHED}


def test_when_one_part_fails_the_others_are_published_and_only_that_part_is_fetched_again(lake, replicas):
    replicas.fault("status", status=404, layer=MARKER)
    first = outcomes(run(lake, "fields", replicas))
    assert first == {"2024": Outcome.PUBLISHED, "2025": Outcome.FAILED, "2026": Outcome.PUBLISHED}
    replicas.reset()
    assert outcomes(run(lake, "fields", replicas))["2025"] is Outcome.PUBLISHED
    assert paged(replicas) == {MARKER}


def test_a_refused_download_is_not_used_again(lake, replicas):
    run(lake, "fields", replicas, years=(2025,))
    replicas.drop_last(MARKER, 200)
    with pytest.raises(GateError, match="row drift"):
        run(lake, "fields", replicas, years=(2025,), refresh=True)
    replicas.reset()
    assert outcomes(run(lake, "fields", replicas, years=(2025,), refresh=True)) == {"2025": Outcome.UNCHANGED}


def test_a_killed_fetch_resumes_from_the_pages_it_has(tmp_path, replicas):
    lake = demo_lake(tmp_path, "[sources.fields]\npage_size = 40\n")
    replicas.fault("stall", layer=MARKER, asks="page", skip=6)
    code = f"""
from pathlib import Path
from landbruget.demo.control import Replicas
from tests.support import lakes, pipeline
pipeline.run(lakes.new_lake(Path({str(tmp_path)!r})), "fields", Replicas({replicas.url!r}), years=(2025,))"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2]) as process:
        while len(list(lake.path.glob("bronze/**/*.parquet"))) < 5 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    kept = {path: path.read_bytes() for path in lake.path.glob("bronze/**/*.parquet")}
    assert len(kept) >= 5
    replicas.reset()

    assert [report.rows for report in run(lake, "fields", replicas, years=(2025,))] == [400]
    asked = [request["query"] for request in replicas.requests(asks="page")]
    starts = {int(query["startindex"]) for query in asked if query["count"] == "40"}
    assert starts & set(range(400)) == set(range(0, 400, 40)) - {int(path.stem) for path in kept}
    assert all(path.read_bytes() == body for path, body in kept.items())


def test_without_its_key_a_source_is_skipped_with_the_command_that_sets_it(lake, replicas):
    (report,) = run(lake, "cadastre", replicas, secrets=None)
    assert report.outcome is Outcome.SKIPPED
    assert "landbruget credentials set datafordeler" in report.why
    assert replicas.requests() == []


def test_the_key_is_nowhere_in_bronze(lake, replicas):
    run(lake, "cadastre", replicas)
    rows = [row for path in lake.path.glob("bronze/**/*.parquet") for row in pq.read_table(path).to_pylist()]
    assert any(row["blanked"] for row in rows)
    assert API_KEY not in repr(rows) + "".join(path.read_text() for path in lake.path.glob("bronze/**/*.json"))


def test_another_address_gets_no_stored_key(tmp_path, replicas):
    url = replicas.mirror(DENMARK.source("cadastre").feed.urls[0])
    with pytest.raises(RefusedError, match="401"):
        run(new_lake(tmp_path), "cadastre", url=url, secrets={"api_key": API_KEY})


def test_the_demo_never_goes_live_and_real_data_never_comes_from_replicas(tmp_path, replicas):
    with pytest.raises(LandbrugetError, match="never meet"):
        run(demo_lake(tmp_path / "demo"), "bnbo")
    with pytest.raises(LandbrugetError, match="never meet"):
        run(new_lake(tmp_path / "real"), "bnbo", replicas)


def test_a_setting_repairs_one_layer(tmp_path, replicas):
    lake = demo_lake(tmp_path, '[sources.fields.layers.2025]\nformat = "gml"\npage_size = 100\n')
    run(lake, "fields", replicas, years=(2025, 2026))
    formats = {}
    for row in query(lake, "SELECT DISTINCT year, _bronze_run, _bronze_page FROM silver.fields"):
        path = lake.path / "bronze" / row["_bronze_run"] / f"{row['_bronze_page']}.parquet"
        formats.setdefault(row["year"], []).extend(pq.read_table(path)["format"].to_pylist())
    assert formats == {2025: ["gml"] * 4, 2026: ["geojson"] * 3}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[sources.bnbo]\npagesize = 3", "has no setting 'pagesize'"),
        ("[sources.bnbo]\npage_size = 0", "a number above 0 for page_size"),
        ("[sources.bnob]\npage_size = 3", "has no setting 'bnob'"),
        ("[sources.bnbo", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, replicas, settings, message):
    with pytest.raises(UsageError, match=message):
        run(demo_lake(tmp_path, settings), "bnbo", replicas)


def test_a_forced_fetch_resumes_too(lake, replicas):
    replicas.fault("status", layer=MARKER)
    with pytest.raises(FetchError):
        run(lake, "fields", replicas, years=(2024, 2025), force=True, attempts=1, will_retry=True)
    replicas.reset()
    run(lake, "fields", replicas, years=(2024, 2025), force=True)
    assert paged(replicas) == {MARKER}


def test_a_year_whose_layer_has_no_rows_yet_is_not_among_the_newest(lake, replicas):
    replicas.drop_last("Marker:Marker_2026", 400)
    assert list(outcomes(run(lake, "fields", replicas))) == ["2023", "2024", "2025"]


def test_a_layer_that_has_gone_for_good_can_be_left_out(tmp_path, replicas):
    replicas.fault("move", layer="dagi10:Landsdel")
    lake = demo_lake(tmp_path, "[sources.dagi.layers.province]\nskip = true\n")
    assert set(outcomes(run(lake, "dagi", replicas))) == {"municipality", "postcode", "region"}


def test_pages_read_early_give_what_bronze_gives(lake, replicas, monkeypatch):
    run(lake, "bnbo", replicas)
    monkeypatch.setattr("landbruget.engine.silver.prefetch.MAX_BYTES", 0)
    assert outcomes(run(lake, "bnbo", replicas, refresh=True)) == {"": Outcome.UNCHANGED}


@pytest.mark.parametrize("settings", ["", '[sources.bnbo]\nsort_by = "OBJEKT_ID"'])
def test_a_layer_is_sorted_whatever_the_case_of_its_declared_key(tmp_path, replicas, settings):
    run(demo_lake(tmp_path, settings), "bnbo", replicas)
    assert {each["query"].get("sortby") for each in replicas.requests(asks="page", status=200)} == {"Objekt_id"}
