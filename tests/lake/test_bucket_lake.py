import shutil

import httpx
import pytest

from landbruget.engine.clean import clean
from landbruget.lake.lake import Apart, Lake
from landbruget.lake.stores import open_bucket
from landbruget.publish.querying import answer
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError
from tests.support.buckets import lake_in, make_public
from tests.support.lakes import query
from tests.support.toy import land, load, plots, toy


def count(lake):
    return len(query(lake, "SELECT plot FROM silver.plots"))


def test_one_machine_cleans_and_another_reads_what_a_third_fetched(bucket, tmp_path):
    one, two, three = (lake_in(bucket, tmp_path / name) for name in "abc")
    clean(toy(), two, [land(one, plots(3))])
    assert count(three) == 3
    load(one, plots(4))
    shutil.rmtree(one.home.path / "cache")
    assert count(one) == count(three) == 4
    assert not any(lake.home.lakes.exists() for lake in (one, two, three))


def test_sql_fetches_only_the_files_that_it_reads_and_stays_sealed(bucket, tmp_path):
    writer, reader = lake_in(bucket, tmp_path / "a"), lake_in(bucket, tmp_path / "b")
    load(writer, plots(3), year="2023")
    load(writer, plots(4))
    with answer(reader.home, "denmark", "SELECT sum(yield_t) FROM silver.plots WHERE year = 2024") as result:
        assert result.fetchall() == [(6,)]
    assert [path.parent.name for path in reader.data.rglob("*.parquet")] == ["year=2024"]
    secret = f"FROM read_text('{reader.home.path}/storage.json')"
    with pytest.raises(LandbrugetError, match="no other file"), answer(reader.home, "denmark", secret) as result:
        result.fetchall()


def test_a_stranger_attaches_tables_kept_apart_over_http_and_finds_no_bronze(s3_bucket, lake):
    lake = Lake(lake.home, "air", Apart(s3_bucket, "ducklake/metadata.ducklake", "ducklake/data"))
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
