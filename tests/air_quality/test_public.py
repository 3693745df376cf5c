"""The lake on R2, for which moto stands in, and its readers. Rill itself is not run: DuckDB runs its SQL."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from threading import Barrier

import pytest
import yaml

from cli.maintain import maintain
from landbruget.air_quality import jobs, pipeline
from landbruget.lake import storage
from landbruget.lake.stores import open_bucket
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home
from tests.commands.calling import call
from tests.support.air import hours
from tests.support.buckets import make_public

RILL = Path(__file__).parents[2] / "rill"
CATALOG = "ducklake/metadata.ducklake"
MAY, JUNE = date(2024, 5, 1), date(2024, 6, 1)
COUNTS = "SELECT station_name_en, count(*) FROM air.main.measurements GROUP BY 1 ORDER BY 1"
KILLED = """
import os, sys
from pkgutil import resolve_name
from landbruget.air_quality import pipeline

owner, _, name = sys.argv[1].rpartition(".")
owner = resolve_name(owner)
step = getattr(owner, name)
setattr(owner, name, lambda *args, **options: (step(*args, **options), os.kill(os.getpid(), 9)))
pipeline.run("ducklake", "2024-05-01", "2024-06-01", url=sys.argv[2])
"""


@pytest.fixture
def public(s3_bucket, ministry, monkeypatch):
    """The address at which anyone can read the bucket."""
    values = (s3_bucket.key_id, s3_bucket.secret, "account", s3_bucket.bucket, s3_bucket.endpoint)
    for name, value in zip((*jobs.R2_VARIABLES, "MOEPP_R2_ENDPOINT"), values, strict=True):
        monkeypatch.setenv(name, value)
    ministry.serve(hours(MAY, MAY, pm10=10), hours(JUNE, JUNE, pm10=70), hours(JUNE, JUNE, "OHRID", pm10=10))
    return make_public(s3_bucket)


def read(public, sql):
    with duck.connect("ducklake", "httpfs") as con:
        con.execute(f"""ATTACH 'ducklake:{public}/{CATALOG}' AS air
            (DATA_PATH '{public}/ducklake/data/', OVERRIDE_DATA_PATH true, READ_ONLY)""")
        return con.execute(sql).fetchall()


@pytest.mark.usefixtures("silver_only")
def test_a_new_machine_with_newer_code_goes_on_from_the_catalog_alone(
    ministry, home, public, s3_bucket, tmp_path, monkeypatch
):
    ministry.run(home, "ducklake", MAY, MAY)
    monkeypatch.setattr("landbruget.engine.clean.silver_fingerprint", lambda *_: "newer")
    ministry.replicas.clear_requests()
    ministry.run(Home(tmp_path / "other"), "ducklake", to_date=JUNE)
    assert read(public, COUNTS) == [("CENTAR", 48), ("OHRID", 24)]
    assert len(ministry.replicas.requests()) == 2
    bucket = open_bucket(s3_bucket)
    assert {file.key for file in bucket.files() if not file.key.startswith("ducklake/data/")} == {CATALOG}
    # Both formats compress their text, so a search of the bytes would find little.
    (copy := tmp_path / "copy.duckdb").write_bytes(bucket.read(CATALOG))
    with duck.connect() as con:
        con.execute(f"ATTACH {duck.literal(copy)} AS copy (TYPE duckdb, READ_ONLY); USE copy")
        told = str([con.execute(f"FROM {name}").fetchall() for (name,) in con.execute("SHOW TABLES").fetchall()])
    told += str(read(public, "FROM air.silver.requests JOIN air.silver.hourly USING (year)"))
    assert "ducklake/data/" in told
    for private in (s3_bucket.secret, s3_bucket.key_id, str(tmp_path), "127.0.0.1"):
        assert private not in told


@pytest.mark.slow
def test_a_run_killed_at_any_step_leaves_the_public_catalog_as_it_was_and_maintain_sweeps_up(
    ministry, home, public, s3_bucket, monkeypatch
):
    ministry.run(home, "ducklake", MAY, MAY)
    bucket = open_bucket(s3_bucket)
    before, keys = bucket.read(CATALOG), {file.key for file in bucket.files()}
    for after in (
        "landbruget.lake.bronze.Run.add",
        "landbruget.air_quality.pipeline.add_gold",
        "landbruget.lake.cache.CachedStore.send",
        "landbruget.lake.publish._changed_copy",
    ):
        variables = os.environ | {"LANDBRUGET_HOME": str(home.path)}
        run = subprocess.run([sys.executable, "-c", KILLED, after, ministry.url], env=variables)
        assert run.returncode == -signal.SIGKILL
        assert bucket.read(CATALOG) == before, after
    assert {file.key for file in bucket.files()} > keys
    monkeypatch.setattr("landbruget.lake.maintenance.GRACE", timedelta(0))
    call(maintain, home, "--lake", "air_quality", "--r2", "--yes")
    assert {file.key for file in bucket.files()} == keys
    assert read(public, COUNTS) == [("CENTAR", 24)]
    ministry.run(home, "ducklake", MAY, JUNE)
    assert read(public, COUNTS) == [("CENTAR", 48), ("OHRID", 24)]


def test_two_machines_at_once_lose_nothing(ministry, public, tmp_path, monkeypatch):
    both, add_gold, waited = Barrier(2, timeout=60), pipeline.add_gold, set()

    def together(dataset, transaction, **options):
        if transaction.lake not in waited:
            waited.add(transaction.lake)
            both.wait()
        return add_gold(dataset, transaction, **options)

    monkeypatch.setattr(pipeline, "add_gold", together)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: ministry.run(Home(tmp_path / str(n)), "ducklake", JUNE, JUNE, stations=n), (1, 58)))
    assert read(public, COUNTS) == [("CENTAR", 24), ("OHRID", 24)]
    assert read(public, "SELECT count(*) FROM air.gold.daily") == [(2,)]


@pytest.mark.usefixtures("silver_only")
def test_data_without_a_catalog_is_refused_unless_a_first_run_left_it(ministry, home, public, s3_bucket, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr("landbruget.lake.catalog.publish", lambda *_: 1 / 0)
        ministry.run(home, "ducklake", MAY, MAY)
    ministry.run(home, "ducklake", MAY, MAY)
    open_bucket(s3_bucket).delete(CATALOG)
    with pytest.raises(LandbrugetError, match=r"has data files but no metadata\.ducklake"):
        ministry.run(home, "ducklake", JUNE, JUNE)
    ministry.run(home, "ducklake", replay=True)
    assert read(public, COUNTS) == [("CENTAR", 24)]


def test_the_originals_catalog_is_refused_and_left_alone(ministry, home, public, s3_bucket, tmp_path):
    with duck.connect("ducklake") as con:
        con.execute("ATTACH 'ducklake:theirs.ducklake' AS theirs; CREATE TABLE theirs.measurements (date TIMESTAMP)")
    open_bucket(s3_bucket).write(CATALOG, theirs := (tmp_path / "theirs.ducklake").read_bytes())
    with pytest.raises(UsageError, match=r"another program made\. Use another bucket"):
        ministry.run(home, "ducklake", MAY, MAY, accept_loss=True)
    assert (open_bucket(s3_bucket).read(CATALOG), ministry.replicas.requests()) == (theirs, [])


def test_the_bucket_that_holds_the_homes_bronze_is_not_made_the_public_one(ministry, home, public, s3_bucket):
    storage.choose(home, s3_bucket.within("private"))
    with pytest.raises(UsageError, match="which are private"):
        ministry.run(home, "ducklake", MAY, MAY)
    assert not list(open_bucket(s3_bucket).files())


def files(folder):
    return {path.stem: yaml.safe_load(path.read_bytes()) for path in (RILL / folder).glob("*.yaml")}


def refreshed(con, public):
    """Every measure of every metrics view, after the models have run."""
    for name, model in files("models").items():
        assert not model.get("incremental")
        con.execute(model["pre_exec"].replace("{{ .env.public_url }}", public))
        con.execute(f"CREATE OR REPLACE TABLE {name} AS {model['sql']}; {model['post_exec']}")
    found = {}
    for view in files("metrics").values():
        columns = [view["timeseries"], *(dimension["column"] for dimension in view["dimensions"])]
        con.execute(f"SELECT {', '.join(columns)} FROM {view['model']}")
        taken = {name for name, *_ in con.execute(f"DESCRIBE {view['model']}").fetchall()}
        assert not taken & {measure["name"] for measure in view["measures"]}, "Rill refuses a measure named as a column"
        for measure in view["measures"]:
            (value,) = duck.row(con, f"SELECT {measure['expression']} FROM {view['model']}")
            assert measure["format_preset"] != "percentage" or 0 <= value <= 1
            found[view["model"], measure["name"]] = value
    return found


def test_rills_sql_reads_the_public_lake_and_sees_a_backfill(ministry, home, public):
    with duck.connect("ducklake", "httpfs") as con:
        ministry.run(home, "ducklake", JUNE, JUNE)
        assert refreshed(con, public)["measurements", "mean_pm10"] == 40
        ministry.run(home, "ducklake", MAY, MAY)
        found = refreshed(con, public)
    assert {found[model, "mean_pm10"] for model in ("measurements", "daily", "monthly")} == {30}
    assert (found["hourly_index", "good_hours"], found["hourly_index", "good_share"]) == (48, pytest.approx(2 / 3))
    assert (found["daily", "incomplete_days"], found["daily", "completeness"]) == (1, 3 / 4)
    assert found["monthly", "completeness"] == 3 / 4


def test_the_five_dashboards_name_only_what_their_metrics_views_have():
    views, dashboards = files("metrics"), files("dashboards")
    assert len(dashboards) == 5
    for dashboard in dashboards.values():
        items = [part for row in dashboard.get("rows", ()) for item in row["items"] for part in item.values()]
        for part in [dashboard | dashboard["defaults"], *items]:
            if isinstance(part, dict) and (view := views.get(part.get("metrics_view"))):
                known = {view["timeseries"], *(each["name"] for each in view["measures"] + view["dimensions"])}
                named = [name for key in ("measures", "dimensions", "columns") for name in part.get(key, ())]
                named += [axis["field"] for axis in part.values() if isinstance(axis, dict) and "field" in axis]
                assert named and set(named) <= known
            else:
                assert not isinstance(part, dict) or "metrics_view" not in part
