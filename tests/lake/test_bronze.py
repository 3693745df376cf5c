import hashlib
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest

from landbruget.lake import resume
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Page, Proof

PAGE = Page(b"V\xe5rbyg", "GET https://example.invalid/wfs", datetime(2026, 1, 5, tzinfo=UTC), "gml", "EPSG:25832")


def interrupted(lake, signature="total 10"):
    pages = resume.BronzePages(lake, "fields", "a download", None)
    pages.begin(signature)
    pages.add("0", PAGE)
    return pages


def test_a_response_is_one_parquet_row_with_its_bytes_hash_and_origin(lake):
    run = interrupted(lake).run
    (row,) = pq.read_table(lake.path / "bronze" / run.id / "0.parquet").to_pylist()
    assert (row["body"], row["sha256"]) == (PAGE.body, hashlib.sha256(PAGE.body).hexdigest())
    assert (row["_source"], row["_source_crs"], row["_fetch_timestamp"]) == ("fields", "EPSG:25832", PAGE.fetched_at)
    assert run.get("0") == PAGE
    assert lake.home.path.stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten_or_added_after_the_manifest(lake):
    pages = interrupted(lake)
    with pytest.raises(FileExistsError):
        pages.add("0", PAGE)
    pages.finish("2024", Proof(("0",), 10, "counted"), forced=False)
    with pytest.raises(FileExistsError):
        pages.add("1", PAGE)


def test_altered_bytes_are_noticed(lake):
    run = interrupted(lake).run
    table = pq.read_table(run.path / "0.parquet")
    pq.write_table(table.set_column(1, "body", [[b"Vinterhvede"]]), run.path / "0.parquet")
    with pytest.raises(ReadError, match="no longer match their hash"):
        run.get("0")


def resumed(lake, signature="total 10", download="a download", after=None):
    return resume.BronzePages(lake, "fields", download, after).begin(signature)


def test_an_interrupted_fetch_resumes_only_while_nothing_has_changed(lake):
    interrupted(lake)
    assert resumed(lake, signature="total 11") == []
    assert resumed(lake, download="another") == []
    assert resumed(lake) == ["0"]
    assert resumed(lake, after=datetime.now(UTC)) == []


def test_old_abandoned_and_finished_pages_are_not_resumed(lake):
    interrupted(lake).abandon()
    interrupted(lake).finish("2024", Proof(("0",), 10, "counted"), forced=False)
    run = interrupted(lake).run
    old = Run(lake, f"fields/{datetime.now(UTC) - timedelta(days=2):%Y-%m-%d}/{run.path.name}")
    old.path.parent.mkdir()
    run.path.rename(old.path)
    assert resumed(lake) == []
