"""A home that was written in lake format 1. If a test here fails, mend the code: the two files are never remade."""

import hashlib
import json
import re
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from cli.export import export
from cli.trace import trace
from landbruget import datasets
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.engine.rollback import roll_back
from landbruget.engine.stale import stale_tables, update_gold
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome
from tests.commands.calling import call
from tests.formats.contents import GOLD, contents
from tests.support.lakes import values
from tests.support.pipeline import run

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "format-1.json").read_bytes())


@pytest.fixture
def home(tmp_path):
    with tarfile.open(HERE / "format-1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    return Home(tmp_path)


def recorded(name):
    return [each for lake, *each in RECORDED if lake == name]


@pytest.mark.parametrize("name", ["denmark", "air_quality", "charities"])
def test_every_table_reads_at_every_version_as_it_was_written(home, name):
    assert contents(Lake(home, name)) == recorded(name) != []


def test_the_rows_are_those_that_were_served(home):
    denmark = Lake(home)
    by_year = values(denmark, "SELECT year, count(*) FROM silver.fields GROUP BY 1 ORDER BY 1")
    assert by_year == [(2024, 20), (2025, 20), (2026, 19)]
    assert values(denmark, "SELECT sum(area_ha) FROM silver.catch_crops") == [(3.5,)]
    assert [rows for table, _, rows, _ in recorded("denmark") if table == "silver.bnbo"] == [12, 10, 12]
    assert denmark.state().held == {"bnbo"}
    assert values(Lake(home, "air_quality"), "SELECT hours, pm10_mean FROM gold.daily") == [(24, 12), (24, 12)]


def test_no_file_names_a_machines_folder(home):
    files = [path for path in home.path.rglob("*") if path.is_file()]
    texts = [repr(pq.read_table(f).to_pylist()).encode() if f.suffix == ".parquet" else f.read_bytes() for f in files]
    assert not re.findall(rb"/(?:tmp|home|root|Users|var)/[\w/]*", b"\n".join(texts))


def test_a_trace_of_gold_reaches_the_bytes_in_bronze(home):
    [key] = values(Lake(home), "SELECT year, field_id, soil_class FROM gold.field_soil ORDER BY ALL DESC LIMIT 1")
    saved = home.path / "saved"
    lines = json.loads(call(trace, home, "gold.field_soil", *key, "--format", "json", "--save", saved).stdout)
    assert {line["table"] for line in lines if line["sha256"]} == {"silver.fields", "silver.soil_types"}
    hashes = {hashlib.sha256(file.read_bytes()).hexdigest() for file in saved.iterdir()}
    assert hashes == {line["sha256"] for line in lines} - {None}


@pytest.mark.parametrize("name", ["denmark", "air_quality", "charities"])
def test_a_replay_gives_the_same_silver_keys_from_bronze_alone(home, name):
    lake = Lake(home, name)
    sources = [source for source in datasets.load(name).sources if lake.state().of(source.tables[0].name)]

    def keys():
        with lake.connect() as con:
            tables = [table for source in sources for table in source.tables if lake.state().of(table.name)]
            return {t.name: con.sql(f"SELECT {', '.join(t.key)} FROM {t.name} ORDER BY ALL").fetchall() for t in tables}

    before = keys()
    lake.catalog.unlink()
    reports = [report for source in sources for report in clean(source, lake, replay=True)]
    assert Outcome.FAILED not in {report.outcome for report in reports}
    # A table that is newer than the lake gets no rows from its bronze.
    assert {name: rows for name, rows in keys().items() if rows or name in before} == before != {}


def test_a_new_run_commits_on_top_and_the_old_versions_stay(home, replicas, world):
    lake = Lake(home)
    last = lake.state().snapshot
    clean(DENMARK.source("fields"), lake, replay=True)
    run(lake, "soil_types", replicas, force=True)
    enrich(GOLD, lake)
    assert values(lake, "SELECT count(*) FROM silver.soil_types") == [(len(world.layer("soil_types")),)]
    assert all(version.snapshot > last for version in lake.state().of("gold.field_soil"))
    assert [each for each in contents(lake) if each[1] <= last] == recorded("denmark")


def test_gold_is_built_only_once_every_source_has_been_rebuilt(home):
    lake = Lake(home)
    assert stale_tables(lake.state(), DENMARK.sources)
    assert Outcome.FAILED not in {report.outcome for report in update_gold(GOLD, lake)}
    assert stale_tables(lake.state(), DENMARK.sources) == []
    assert all("is_lost" in v.columns for v in lake.state().versions.values() if v.table.startswith("rejects."))


def test_an_export_before_any_run_rebuilds_gold_and_says_so_once(home):
    def exported(name):
        return call(export, home, "-o", home.path / name, "field_soil").stderr

    assert "rebuilt from bronze" in exported("first")
    assert pq.read_table(home.path / "first" / "field_soil.parquet")["block_id"].drop_null()
    snapshot = Lake(home).state().snapshot
    assert "rebuilt" not in exported("second")
    assert Lake(home).state().snapshot == snapshot


def test_gold_that_cannot_be_rebuilt_is_not_given_out(home):
    for file in (Lake(home).data.parent / "bronze" / "soil_types").rglob("*.parquet"):
        file.unlink()
    with pytest.raises(LandbrugetError, match=r"gold.field_soil could not be rebuilt. soil_types"):
        call(export, home, "-o", home.path / "out")
    assert not (home.path / "out").exists()


def test_a_table_can_be_rolled_back_to_what_the_earlier_release_wrote(home):
    lake = Lake(home)
    update_gold(GOLD, lake)
    (snapshot,) = (at for table, at, rows, _ in recorded("denmark") if (table, rows) == ("silver.bnbo", 10))
    roll_back(GOLD, lake, [DENMARK.tables["silver.bnbo"]], snapshot)
    assert values(lake, "SELECT count(*) FROM silver.bnbo") == [(10,)]
    assert stale_tables(lake.state(), DENMARK.sources) == []
