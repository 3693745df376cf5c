import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import patch

import httpx
import pytest

from landbruget.demo.replicas import prepare_home
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.lake import drive_ledger, run_status, storage
from landbruget.lake.lake import Lake, PublicBucket
from landbruget.lake.resume import BronzePages
from landbruget.lake.stores import Location, open_bucket
from landbruget.query.sql import run_query
from landbruget.query.status import table_statuses
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, StorageError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.feeds import Page
from landbruget.schema.results import Outcome, StepResult
from tests.support.buckets import SECRET, lake_in, make_public
from tests.support.counted import commit
from tests.support.files import drop
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.toy import land, load, plots, toy


def count(lake):
    return len(query(lake, "SELECT plot FROM silver.plots"))


def test_one_machine_cleans_and_another_reads_what_a_third_fetched(gcs_bucket, tmp_path):
    one, two, three = (lake_in(gcs_bucket, tmp_path / name) for name in "abc")
    clean(toy(), two, [land(one, plots(3))])
    assert count(three) == 3
    load(one, plots(4))
    shutil.rmtree(one.home.path / "cache")
    assert count(one) == count(three) == 4
    assert not any(lake.home.lakes.exists() for lake in (one, two, three))


def test_sql_fetches_only_the_files_that_it_reads_and_stays_sealed(gcs_bucket, tmp_path):
    writer, reader = lake_in(gcs_bucket, tmp_path / "a"), lake_in(gcs_bucket, tmp_path / "b")
    load(writer, plots(3), year="2023")
    load(writer, plots(4))
    with run_query(reader.home, "denmark", "SELECT sum(yield_t) FROM silver.plots WHERE year = 2024") as result:
        assert result.fetchall() == [(6,)]
    assert [path.parent.name for path in reader.data.rglob("*.parquet")] == ["year=2024"]
    secret = f"FROM read_text('{reader.home.path}/storage.json')"
    with pytest.raises(LandbrugetError, match="no other file"), run_query(reader.home, "denmark", secret) as result:
        result.fetchall()
    writer.published.store.delete(f"data/{writer.state().of('silver.plots')[0].file}")
    missing = r"^gs://\S+year=2023\S+ \(silver.plots 2023\) is missing.*replay`\.$"
    with (
        pytest.raises(LandbrugetError, match=missing),
        run_query(reader.home, "denmark", "FROM silver.plots") as result,
    ):
        result.fetchall()


def test_a_stranger_attaches_tables_kept_apart_over_http_and_finds_no_bronze(s3_bucket, lake):
    lake = Lake(lake.home, "air", PublicBucket(s3_bucket, "ducklake/metadata.ducklake", "ducklake/data"))
    load(lake, plots(3))
    load(lake, plots(4))
    address = f"{s3_bucket.endpoint}/{s3_bucket.bucket}/ducklake"
    assert httpx.get(f"{address}/metadata.ducklake", trust_env=False).status_code == 403
    make_public(s3_bucket)
    with duck.connect("ducklake", "httpfs") as con:
        options = f"READ_ONLY, DATA_PATH '{address}/data/', OVERRIDE_DATA_PATH true"
        con.execute(f"ATTACH 'ducklake:{address}/metadata.ducklake' AS theirs ({options})")
        assert duck.row(con, "SELECT sum(yield_t) FROM theirs.silver.plots") == (6,)
    store = open_bucket(s3_bucket)
    assert {file.key.split("/")[1] for file in store.files()} == {"metadata.ducklake", "data"}
    assert str(lake.home.path).encode() not in store.read("ducklake/metadata.ducklake")
    assert len(list(lake.home.lakes.glob("air/bronze/**/manifest.json"))) == 2


def test_a_stranger_with_keys_attaches_the_stored_catalog_as_it_is(s3_bucket, tmp_path):
    load(lake_in(s3_bucket, tmp_path / "a"), plots(3))
    with duck.connect("ducklake", "httpfs") as con:
        con.execute(f"""
            CREATE SECRET (TYPE s3, KEY_ID 'x', SECRET 'x', REGION 'us-east-1', URL_STYLE 'path', USE_SSL false,
                ENDPOINT '{s3_bucket.endpoint.removeprefix("http://")}');
            ATTACH 'ducklake:{s3_bucket.url}/denmark/catalog.ducklake' AS theirs (READ_ONLY)""")
        assert duck.row(con, "SELECT sum(yield_t) FROM theirs.silver.plots") == (4.5,)


def test_the_demo_gives_the_same_gold_on_disk_and_in_both_buckets(s3_bucket, gcs_bucket, tmp_path, replicas):
    names = ("gold.field_soil", "silver.fields", "silver.soil_types")
    dataset = replace(DENMARK, models=tuple(model for model in DENMARK.models if model.table.name in names))

    def gold(location, folder):
        homes = [demo_lake(folder / name) for name in ("fetching", "building")]
        fetching, building = [lake_in(location, each.home.path) for each in homes] if location else homes[:1] * 2
        run(fetching, "fields", replicas, years=(2025,))
        run(fetching, "soil_types", replicas)
        enrich(dataset, building)
        return query(fetching, "FROM gold.field_soil ORDER BY ALL")

    on_disk, *others = (gold(place, tmp_path / str(n)) for n, place in enumerate([None, s3_bucket, gcs_bucket]))
    assert len(on_disk) > 300
    assert others == [on_disk] * 2


def test_another_machine_resumes_a_fetch_and_cannot_change_its_pages(bucket, tmp_path):
    one, other = (BronzePages(lake_in(bucket, tmp_path / name), "plots", "all", None) for name in "ab")
    first, second = (Page(body, "GET /", datetime.now(UTC)) for body in (b"first", b"second"))
    one.begin("3 rows")
    one.add("0", first)
    assert other.begin("3 rows") == ["0"]
    with pytest.raises(FileExistsError):
        other.add("0", second)
    assert other.get("0").body == b"first"
    one.abandon()
    assert other.begin("3 rows") == []


def test_another_machine_knows_the_files_and_the_failures_without_listing_fetched_pages(gcs_bucket, tmp_path):
    one, other = (lake_in(gcs_bucket, tmp_path / name) for name in "ab")
    land(one, plots(1))
    header = "PROD_AAR;CVR;MARKNUMMER;A19_INDBERETEFTERAFGALTERNATIV;A20_FAKTISKHAUDLAGTEAALTERNATIV"
    drop(one, {"a.csv": f"{header}\n2023;30124200;1-0;Brak;1"})
    with patch.object(other.private.bucket, "files", wraps=other.private.bucket.files) as listing:
        drop(other, {"b.csv": f"{header}\n2023;30124200;2-0;Brak;2"})
    assert {call.args[0] for call in listing.call_args_list if "bronze" in call.args[0]} == {"bronze/catch_crops"}
    run_status.record(one, "fields", [StepResult("fields", Outcome.FAILED, why="it broke")])
    drive_ledger.write(one, {"key": drive_ledger.LedgerEntry("c.pdf", "c", "", "", problem="no table")})
    notes = " ".join(row.note or "" for row in table_statuses(DENMARK, other))
    assert ("it broke" in notes, "c.pdf: no table" in notes) == (True, True)
    assert query(one, "SELECT sum(area_ha) AS ha FROM silver.catch_crops") == [{"ha": 3}]


@pytest.mark.parametrize("demo_first", [True, False])
def test_synthetic_and_real_rows_never_meet_in_a_bucket(gcs_bucket, tmp_path, demo_first):
    lakes = [lake_in(gcs_bucket, demo_lake(tmp_path).home.path), lake_in(gcs_bucket, tmp_path / "real")]
    first, second = lakes if demo_first else lakes[::-1]
    load(first, plots(1))
    before = list(open_bucket(gcs_bucket).files())
    for use in (lambda: land(second, plots(2)), second.state, second.connect):
        with pytest.raises(StorageError, match="synthetic" if demo_first else "real data"):
            use()
    assert list(open_bucket(gcs_bucket).files()) == before


def test_the_demo_takes_no_real_bucket_and_no_home_that_has_one(tmp_path):
    real, demo = Location.r2("lake", "account", "id", SECRET), demo_lake(tmp_path).home
    for use in (lambda: storage.choose(demo, real), lambda: Lake(demo, "air", PublicBucket(real)).published):
        with pytest.raises(UsageError, match="no real bucket"):
            use()
    storage.choose(Home(tmp_path / "real"), real)
    with pytest.raises(UsageError, match="holds real data"):
        prepare_home(Home(tmp_path / "real"))


def test_a_missing_bucket_or_damaged_choice_is_named_and_disk_does_not_stand_in(s3_bucket, lake):
    load(lake, plots(1))
    before = lake.catalog.read_bytes()
    moved = lake_in(replace(s3_bucket, url="s3://mistyped"), lake.home.path)
    for use in (moved.state, moved.connect, lambda: load(moved, plots(2))):
        with pytest.raises(StorageError, match=r"s3://mistyped/denmark/ .* does not exist"):
            use()
    (lake.home.path / storage.FILE).write_text("{")
    with pytest.raises(UsageError, match=r"storage\.json"):
        Lake(lake.home).state()
    assert lake.catalog.read_bytes() == before


def test_the_cache_drops_idle_files_but_not_current_ones(gcs_bucket, tmp_path):
    lake = lake_in(gcs_bucket, tmp_path / "a")
    load(lake, plots(3))
    load(lake, plots(4))
    for path in lake.path.rglob("*"):
        os.utime(path, (0, 0))
    commit(lake, 2024, 1)
    assert list(lake.data.glob("silver/*/*/*")) == [lake.data / lake.state().of("silver.plots")[0].file]
    assert not list(lake.path.glob("bronze/**/*.parquet"))
    assert [report.outcome for report in clean(toy(), lake, replay=True)] == [Outcome.UNCHANGED]
