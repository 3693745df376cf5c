"""Landbruget.dk's zip: its download from the replica, and the checks on what it holds."""

import hashlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from landbruget.demo.sources import pesticide_dataset as published
from landbruget.demo.sources.pesticide_dataset import NAME as LAYER
from landbruget.denmark import DENMARK
from landbruget.query.bronze import find_originals
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from tests.support.lakes import new_lake, query, values
from tests.support.pipeline import demo_lake, import_files, run
from tests.support.truth import assert_same_rows

NAME, ALLOCATIONS = "pesticide_dataset", "silver.pesticide_dataset_allocations"
SMALL_PIECES = f"[sources.{NAME}]\npage_size = 10000"
MEMBER = "use_allocations/year=2023/part-000.parquet"


@pytest.fixture(scope="module")
def members(world):
    return published.members(world, published.allocations(world))


@pytest.fixture(scope="module")
def archive(members):
    return published.zipped(members | published.checksums(members))


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, _replicas):
    """Its download breaks off twice on the way."""
    lake = demo_lake(tmp_path_factory.mktemp("dataset"), SMALL_PIECES)
    _replicas.fault("hang_up", layer=LAYER, times=2)
    reports = run(lake, NAME, _replicas)
    assert [note for report in reports for note in report.notes if "repaired" not in note] == []
    assert [request["status"] for request in _replicas.requests(layer=LAYER)] == [200, 206, 206]
    _replicas.reset()
    return lake


def test_every_allocation_arrives_and_repeats_are_merged(fetched, world):
    truth = world.layer(NAME)
    same = ("plan_year", "field_uuid", "product_id", "quantity", "unit", "treated_area_ha")
    assert_same_rows(fetched, ALLOCATIONS, truth, {name: name for name in same})
    named = sorted({(row["plan_year"], row["field_uuid"]) for row in truth.to_pylist()})
    assert values(fetched, "SELECT plan_year, field_uuid FROM silver.pesticide_dataset_fields ORDER BY ALL") == named
    products = len(world.layer("pesticide_products"))
    assert values(fetched, "SELECT count(*) FROM silver.pesticide_dataset_products") == [(products,)]
    shares = "SELECT plan_year, placed_share_of_rows FROM silver.pesticide_dataset_years ORDER BY 1"
    assert values(fetched, shares) == [(2023, 0.9), (2025, None)]


def test_the_hash_of_a_holding_stays_in_bronze(fetched, world):
    hashes = set(published.allocations(world)["holding_crop_period_hash"].to_pylist())
    assert not hashes & {value for row in query(fetched, f"FROM {ALLOCATIONS}") for value in row.values()}


def test_a_row_leads_to_the_whole_zip(fetched, archive):
    (place,) = values(fetched, f"SELECT DISTINCT _bronze_run, _bronze_page FROM {ALLOCATIONS}")
    (original,) = find_originals(fetched, [place])[place]
    assert len(original.pages) > 3
    assert original.sha256 == hashlib.sha256(archive).hexdigest()


def test_the_version_in_the_lake_is_not_downloaded_again(fetched, replicas):
    assert [report.why for report in run(fetched, NAME, replicas, refresh=True)] == [
        "the lake holds the newest version"
    ]
    assert replicas.requests(layer=LAYER) == []


def test_a_download_that_changes_on_the_way_is_refused_and_the_last_good_data_stands(fetched, replicas, monkeypatch):
    before, serve = fetched.state().snapshot, published._ranged
    replicas.change(LAYER, "allocated_quantity", 7.0)
    monkeypatch.setattr(published, "_ranged", lambda body, wanted: serve(body[:-1] + b"!", wanted))
    with pytest.raises(RefusedError, match=r"to have the MD5 \w{32}, but the download has"):
        run(fetched, NAME, replicas)
    replicas.clear_requests()
    replicas.fault("truncate", layer=LAYER)
    with pytest.raises(FetchError, match=r"Expected a file of [\d,]+ bytes, but the server offers"):
        run(fetched, NAME, replicas, attempts=2)
    assert {request["status"] for request in replicas.requests(layer=LAYER)} == {200}, "the bad pieces were resumed"
    assert fetched.state().snapshot == before


@pytest.mark.parametrize("ranges", [True, False], ids=["a range is answered", "a range is ignored"])
def test_the_next_run_resumes_from_the_pieces_in_bronze(tmp_path, replicas, monkeypatch, archive, ranges):
    lake, serve, asked = demo_lake(tmp_path, SMALL_PIECES), published._ranged, []
    replicas.fault("hang_up", layer=LAYER, times=1)
    replicas.fault("status", layer=LAYER, skip=1)
    with pytest.raises(FetchError, match="503"):
        run(lake, NAME, replicas, attempts=1)
    replicas.clear_faults()
    monkeypatch.setattr(published, "_ranged", lambda body, wanted: asked.append(wanted) or serve(body, wanted * ranges))
    monkeypatch.setattr("tests.support.pipeline.clean", lambda source, lake, runs: runs)
    (done,) = run(lake, NAME, replicas)
    assert asked == [f"bytes={len(archive) // 2 // 10000 * 10000}-"]
    (original,) = find_originals(lake, [(done, "piece-00000")])[done, "piece-00000"]
    assert b"".join(original.chunks()) == archive


def _without_a_row(members):
    return published._parquet(pq.read_table(pa.BufferReader(members[MEMBER]))[1:])


DAMAGE = {
    "cannot be read as that": lambda files, sums: published.zipped(files | sums)[:-100],
    "does not have the SHA-256": lambda files, sums: published.zipped(files | {MEMBER: _without_a_row(files)} | sums),
    "no item named": lambda files, sums: published.zipped({k: v for k, v in files.items() if k != MEMBER} | sums),
    "control total public_allocation_rows of 2023": lambda files, sums: published.zipped(
        (changed := files | {MEMBER: _without_a_row(files)}) | published.checksums(changed)
    ),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_zip_is_refused(tmp_path, members, message):
    (tmp_path / "copy.zip").write_bytes(DAMAGE[message](members, published.checksums(members)))
    with pytest.raises(ReadError, match=message):
        list(DENMARK.source(NAME).feed.read_file(ALLOCATIONS, tmp_path / "copy.zip"))


def test_a_saved_zip_gives_the_same_rows(tmp_path, fetched, archive):
    lake, rows = new_lake(tmp_path), f"SELECT COLUMNS('^[a-z]') FROM {ALLOCATIONS} ORDER BY ALL"
    (tmp_path / "copy.zip").write_bytes(archive)
    import_files(lake, NAME, tmp_path / "copy.zip", complete=True)
    assert values(lake, rows) == values(fetched, rows)
