import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import geopandas
import pytest
import shapely

from cli import query as commands
from cli.overlay import overlay
from landbruget import datasets
from landbruget.denmark import DENMARK
from landbruget.denmark.sources import bnbo, fields
from landbruget.engine.enrich import enrich
from landbruget.lake import run_status
from landbruget.lake.transaction import LakeTransaction
from landbruget.schema.columns import YEAR, Integer
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.tables import Table
from tests.commands.calling import call
from tests.support.lakes import new_lake, put


@pytest.fixture
def lake(tmp_path, monkeypatch):
    query = tmp_path / "counts.sql"
    query.write_text("SELECT year, count(*) AS fields FROM silver.fields GROUP BY 1")
    table = Table("gold.counts", "", (YEAR, Integer("fields", doc="")), key=("year",), partition="year")
    models = (
        Model(table, query, ("silver.fields",)),
        Model(replace(table, name="gold.zoned"), query, ("silver.fields", "silver.bnbo")),
    )
    monkeypatch.setattr("landbruget.denmark.DENMARK", Dataset("denmark", (fields.SOURCE, bnbo.SOURCE), models, {}))
    return new_lake(tmp_path)


def status(lake):
    return {row["table"]: row for row in json.loads(call(commands.status, lake.home, "--format", "json").stdout)}


def put_fields(lake, year, count, **options):
    put(lake, "silver.fields", [{"field_id": str(n)} for n in range(count)], partition=year, **options)


def test_an_empty_home_has_unknown_rows_and_is_not_created(lake):
    assert {row["rows"] for row in status(lake).values()} == {None}
    assert "landbruget demo" in call(commands.status, lake.home).stderr
    assert not lake.home.path.exists()


def test_rows_rejects_and_coverage_add_up_over_partitions(lake):
    put_fields(lake, "2023", 2, complete=False)
    assert [status(lake)["silver.fields"][name] for name in ("coverage", "state")] == ["extract", "due"]
    put_fields(lake, "2024", 3)
    put(lake, fields.FIELDS.rejects, [{"reason": "no geometry"}], partition="2024")
    row = status(lake)["silver.fields"]
    assert [row[name] for name in ("partitions", "rows", "rejects", "coverage", "state")] == [2, 5, 1, "mixed", "fresh"]


def test_a_source_is_due_once_its_time_has_passed(lake):
    put_fields(lake, "2024", 1)
    then = datetime.now(UTC) - timedelta(days=7)
    with LakeTransaction(lake) as transaction:
        transaction.accept(replace(transaction.base.versions["silver.fields", "2024"], as_of=then))
        transaction.commit("test")
    assert [status(lake)["silver.fields"][name] for name in ("fetched", "state")] == [then.isoformat(), "due"]
    lines = [line.split() for line in call(commands.status, lake.home).stdout.splitlines()]
    assert ["silver.fields", "1", "1", "0", "complete", "7d", "due"] in lines


def test_gold_says_what_it_waits_for_and_when_its_input_has_moved_on(lake):
    put_fields(lake, "2024", 1)
    assert status(lake)["gold.zoned"]["note"] == "needs silver.bnbo"
    for year, count in [("2024", 2), ("2024", 3), ("2025", 1)]:
        put_fields(lake, year, count)
        assert status(lake)["gold.counts"]["state"] == "due"
        enrich(datasets.load(), lake)
        assert status(lake)["gold.counts"]["state"] == "built"


@pytest.mark.parametrize(("name", "line"), [("fields", "silver.fields"), ("gold", "gold"), ("upload", "upload")])
def test_the_last_failure_shows_until_a_run_succeeds(lake, name, line):
    run_status.record(lake, name, [StepResult(name, Outcome.FAILED, why="The server said 503.")])
    assert status(lake)[line]["state"] == "failed"
    assert "The server said 503." in call(commands.status, lake.home).stdout
    run_status.record(lake, name, [StepResult(name, Outcome.PUBLISHED)])
    assert "503" not in call(commands.status, lake.home).stdout


def test_sources_lists_every_declaration():
    listed = {row["name"]: row for row in json.loads(call(commands.sources, None, "--format", "json").stdout)}
    assert list(listed) == [source.name for source in DENMARK.sources]
    assert [listed["fields"][name] for name in ("licence", "evidence", "cadence", "credential")] == [
        "CC0-1.0",
        "real file",
        "weekly",
        None,
    ]
    assert listed["cadastre"]["credential"] == "datafordeler"
    assert "Declared crop fields (Marker) | Styrelsen" in call(commands.sources, None).stdout


def test_overlay_sums_up_in_one_line(tmp_path):
    for name, corners in {"base": [0, 1000], "zones": [50]}.items():
        squares = [shapely.box(500_000 + x, 6_200_000, 500_100 + x, 6_200_100) for x in corners]
        geopandas.GeoDataFrame({"id": corners}, geometry=squares, crs=25832).to_file(tmp_path / f"{name}.gpkg")
    out = tmp_path / "out.csv"
    result = call(overlay, None, tmp_path / "base.gpkg", tmp_path / "zones.gpkg", "-o", out, "--by", "id")
    assert result.stdout == f"1 of 2 features overlap, by 0.500 ha in EPSG:25832: 1 row written to {out}.\n"
    assert "5000" in out.read_text()
