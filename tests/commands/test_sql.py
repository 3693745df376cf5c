import csv
import io
import json
import os
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import duckdb
import openpyxl
import pytest
import shapely

import landbruget
from cli.query import sql
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home
from tests.commands.calling import call
from tests.support.lakes import new_lake
from tests.upload.farms import fill

BETWEEN = []


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """Five plots in snapshot 1, and seven in snapshot 2."""
    lake = new_lake(tmp_path_factory.mktemp("sql"))
    fill(lake, 5)
    BETWEEN.append(datetime.now(UTC))
    fill(lake, 7)
    (lake.data / "gold" / "plots" / "being-written.parquet").write_bytes(b"not yet committed")
    return lake


def rows(lake, query, *options):
    return json.loads(call(sql, lake.home, query, "--format", "json", *options).stdout)


def test_spatial_functions_work_and_geometry_is_wkt(lake):
    [row] = rows(
        lake, "SELECT ST_Area(geometry) AS m2, geometry, [geometry] AS many FROM gold.plots WHERE plot_id = 'p0'"
    )
    assert row["m2"] == 900
    assert shapely.from_wkt(row["geometry"]).equals(shapely.box(500_000, 6_200_000, 500_009, 6_200_100))
    assert "MULTIPOLYGON" in row["many"]


def test_values_keep_their_types_and_columns_their_places(lake):
    query = """SELECT 1 a, 2 a, NULL n, '' e, true t, 12345678901234567.89 d, 'nan'::DOUBLE x, DATE '2024-02-29' AS day,
        TIMESTAMPTZ '2024-01-01 01:00:00+01' z, {'k': [1, NULL]} s, (2::HUGEINT << 100) h; -- a comment"""
    printed = call(sql, lake.home, query, "--format", "json").stdout
    assert json.loads(printed, parse_float=str) == [
        {"a": 1, "a_": 2, "n": None, "e": "", "t": True, "d": "12345678901234567.89", "x": "nan", "day": "2024-02-29"}
        | {"z": "2024-01-01 00:00:00+00", "s": {"k": [1, None]}, "h": 2**101}
    ]


def test_other_ways_to_read_work(lake):
    assert rows(lake, "PIVOT gold.plots ON year USING count(*) GROUP BY cvr") == [{"cvr": "25052943", "2024": 7}]
    assert [row["column_name"] for row in rows(lake, "DESCRIBE gold.totals")] == ["cvr", "area_ha"]
    assert [row["name"] for row in rows(lake, "SHOW ALL TABLES")] == ["plots", "totals"]
    assert rows(lake, "SELECT area_ha FROM gold.totals AT (VERSION => 1)") == [{"area_ha": 5}]


def test_csv_has_every_row_in_order_and_a_table_the_first(lake):
    query = "SELECT range AS n FROM range(5000) ORDER BY n DESC"
    printed = call(sql, lake.home, query, "--format", "csv").stdout
    assert [int(row["n"]) for row in csv.DictReader(io.StringIO(printed))] == list(range(4999, -1, -1))
    table = call(sql, lake.home, query)
    assert len(table.stdout.splitlines()) == 102 and "first 100 rows" in table.stderr


def test_as_of_takes_a_snapshot_a_time_or_a_date(lake):
    [between] = BETWEEN
    danish = between.astimezone(timezone(timedelta(hours=2)))
    for when, count in [
        (1, 5),
        (between.replace(tzinfo=None), 5),
        (danish.isoformat(), 5),
        (datetime.now(UTC).date(), 7),
    ]:
        assert rows(lake, "SELECT count(crop) AS n FROM gold.plots", "--as-of", when) == [{"n": count}]


@pytest.mark.parametrize(("when", "message"), [("2024", "1 to 2"), ("2001-01-01", "1 to 2"), ("friday", "Expected a")])
def test_a_time_that_the_lake_cannot_show_is_refused(lake, when, message):
    with pytest.raises(UsageError, match=message):
        rows(lake, "SELECT 1", "--as-of", when)


def test_a_workbook_keeps_text_as_text_and_says_what_was_asked(lake, tmp_path):
    query = "SELECT '007' AS chr, '=1+1' AS sum, 1.5 AS ha, count(*) AS n, DATE '2024-03-01' AS day FROM gold.plots"
    out = tmp_path / "answer.xlsx"
    assert "1 row" in call(sql, lake.home, query, "-o", out, "--as-of", 1).stdout
    book = openpyxl.load_workbook(out)
    assert list(book["answer"].values)[1] == ("007", "=1+1", 1.5, 5, datetime.fromisoformat("2024-03-01"))
    assert book["answer"]["B2"].data_type == "s"
    assert "snapshot 1 " in book["About"]["A1"].value
    assert book["About"]["A2"].value == query
    with pytest.raises(UsageError, match="--overwrite"):
        call(sql, lake.home, query, "-o", out)


def test_an_answer_that_a_sheet_cannot_hold_is_refused_whole(lake, tmp_path, monkeypatch):
    monkeypatch.setattr("landbruget.export.workbook.SHEET_ROWS", 6)
    with pytest.raises(UsageError, match="more than a sheet's 6 rows"):
        call(sql, lake.home, "FROM gold.plots", "-o", tmp_path / "answer.xlsx")
    assert not list(tmp_path.iterdir())


def test_unknown_names_get_the_known_ones(lake):
    for table in ("gold.plot", "bronze.plots", "plots"):
        with pytest.raises(LandbrugetError, match=r"Did you mean gold\.plots\?$"):
            rows(lake, f"FROM {table}")
    with pytest.raises(LandbrugetError, match=r"The tables are gold\.plots, gold\.totals\.$"):
        rows(lake, "FROM herds")
    with pytest.raises(UsageError, match="one of denmark"):
        rows(lake, "SELECT 1", "--lake", "danmark")
    with pytest.raises(LandbrugetError, match="syntax error"):
        rows(lake, "SELEKT 1")


def test_an_empty_home_says_how_to_fill_it_and_is_not_created(tmp_path):
    with pytest.raises(LandbrugetError, match="landbruget demo"):
        call(sql, Home(tmp_path / "home"), "SELECT 1")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM gold.plots",
        "CREATE TEMP TABLE t AS SELECT 1",
        "COPY (SELECT 1) TO '{file}' (USE_TMP_FILE false)",
        "SELECT 1; COPY (SELECT 1) TO '{file}'; SELECT 2",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{file}'",
        "ATTACH '{home}/other.db'",
        "SET enable_external_access = true",
        "FROM ducklake_delete_orphaned_files('lake', cleanup_all => true)",
        "FROM enable_logging(storage = 'file', storage_path = '{home}')",
        "FROM enable_profiling(format := 'json', save_location := '{home}/demo.json')",
        "FROM read_text('{home}/lakes/denmark/data/gold/plots/being-written.parquet')",
        "",
    ],
)
def test_nothing_can_be_written(lake, query):
    def files():
        return {path: path.read_bytes() for path in lake.home.path.rglob("*") if path.is_file()}

    before, file = files(), lake.data / lake.state().of("gold.plots")[0].file
    with pytest.raises(LandbrugetError):
        rows(lake, query.format(file=file, home=lake.home.path))
    assert files() == before


@pytest.mark.parametrize("query", ["FROM '{}.csv'", "FROM ST_Read('/vsicurl/{}.json')", "INSTALL excel FROM '{}'"])
def test_nothing_is_fetched(lake, query, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with pytest.raises(LandbrugetError):
            rows(lake, query.format(f"http://127.0.0.1:{listener.getsockname()[1]}/a"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_connect_reads_now_and_then_but_does_not_write(lake, monkeypatch):
    monkeypatch.setenv("LANDBRUGET_HOME", str(lake.home.path))
    area = "SELECT sum(ST_Area(geometry)) FROM gold.plots"
    with landbruget.connect() as now, landbruget.connect(as_of=BETWEEN[0]) as then:
        assert (now.sql(area).fetchone(), then.sql(area).fetchone()) == ((6300,), (4500,))
        with pytest.raises(duckdb.Error, match="read-only"):
            now.execute("DELETE FROM gold.plots")


RUNS_ALL_THREE = """
import sys, typer
from cli import overlay, query
from landbruget.runtime.home import Home

app = typer.Typer()
for command in (query.sources, query.status, query.sql):
    app.command()(command)
for arguments in (["sources"], ["status"], ["sql", sys.argv[1], "--as-of", "1", "--format", "csv"]):
    app(arguments, obj=Home.locate(), standalone_mode=False)
sys.exit(" ".join({"prefect", "pandas", "numba", "shapely", "pyarrow"} & set(sys.modules)) or None)
"""


def test_reading_imports_nothing_heavy_and_a_closed_pipe_is_quiet(lake):
    query = "SELECT *, now() FROM gold.plots, range(100000)"
    environment = {**os.environ, "LANDBRUGET_HOME": str(lake.home.path)}
    command = [sys.executable, "-c", RUNS_ALL_THREE, query]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"2024,p") for line in process.stdout)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
