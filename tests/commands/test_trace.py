import hashlib
import json
from dataclasses import replace

import pytest

from cli.trace import trace
from landbruget import datasets
from landbruget.engine import import_files as importing
from landbruget.engine.enrich import enrich
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import DamagedError, LandbrugetError, UsageError
from landbruget.schema.columns import YEAR, Code, Column, Number
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.tables import Table
from tests.commands.calling import call
from tests.support.lakes import new_lake, put, query
from tests.support.pipeline import import_files
from tests.support.toy import load, plot, toy

ANNA, BO = "12345674", "25052943"
PAGES = [plot(1), plot(2, CVR=BO)], [plot(3, CVR=BO)], [plot(4), plot(5, Udbytte="")]
TONNES = Number("tonnes", doc="Yield.")


def sha256(rows):
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()


@pytest.fixture
def build(lake, tmp_path, monkeypatch):
    def model(name, key, columns, sql, uses):
        (tmp_path / f"{name}.sql").write_text(sql)
        table = Table(f"gold.{name}", "Sums.", (YEAR, *columns, TONNES), key, partition="year")
        return Model(table, tmp_path / f"{name}.sql", tuple(uses), uses=uses)

    firms = model(
        "firms",
        ("year", "cvr"),
        (Code("cvr", doc="The firm."), Column("_plots", "VARCHAR[]", "Those with a yield.")),
        "SELECT year, cvr, sum(yield_t) AS tonnes, list(plot ORDER BY plot) AS _plots "
        "FROM silver.plots WHERE yield_t > 0 GROUP BY ALL",
        {"silver.plots": "list_contains(this._plots, that.plot)"},
    )
    sql = "SELECT year, sum(tonnes) AS tonnes FROM gold.firms GROUP BY year"
    nation = model("nation", ("year",), (), sql, {"gold.firms": "true"})
    dataset = Dataset("toy", (toy(),), (nation, firms), {})
    monkeypatch.setattr(datasets, "load", lambda name: dataset)
    load(lake, *PAGES)
    load(lake, [plot(1, Udbytte="9")], year="2023")
    enrich(dataset, lake)
    return lambda: enrich(dataset, lake)


def traced(lake, *arguments):
    return json.loads(call(trace, lake.home, *arguments, "--format", "json").stdout)


def plots(lines):
    return {line["key"]: (line["sha256"], line["bronze_row"]) for line in lines if line["table"] == "silver.plots"}


@pytest.mark.parametrize("key", [["2024", ANNA], [f"2024, {ANNA}"], [f"cvr={ANNA}", "year=2024"], [ANNA, "year=2024"]])
def test_a_row_leads_to_the_rows_it_used_and_their_bytes_and_to_no_others(lake, build, key):
    assert plots(traced(lake, "firms", *key)) == {"2024,1": (sha256(PAGES[0]), 1), "2024,4": (sha256(PAGES[2]), 1)}


def test_it_goes_through_other_gold_and_stays_in_the_year(lake, build):
    lines = traced(lake, "gold.nation", "2024")
    assert [(line["key"], line["used_by"]) for line in lines if line["table"] == "gold.firms"] == [
        (f"2024,{ANNA}", "gold.nation"),
        (f"2024,{BO}", "gold.nation"),
    ]
    assert list(plots(lines)) == ["2024,1", "2024,2", "2024,3", "2024,4"]


def test_gold_that_is_not_yet_rebuilt_and_an_earlier_snapshot_lead_to_the_silver_that_they_read(lake, build):
    then, newer = lake.state().snapshot, [plot(2, CVR=BO, Udbytte="7"), plot(3, CVR=BO)]
    old = plots(traced(lake, "firms", BO))
    load(lake, newer)
    assert plots(traced(lake, "firms", BO)) == old
    build()
    assert {digest for digest, _ in plots(traced(lake, "firms", BO)).values()} == {sha256(newer)}
    assert plots(traced(lake, "firms", BO, "--as-of", then)) == old


def test_the_table_for_people_has_the_value_the_request_the_time_and_the_hash(lake, build):
    shown = call(trace, lake.home, "firms", BO).stdout
    (run,) = {row["_bronze_run"] for row in query(lake, "FROM silver.plots WHERE year = 2024")}
    fetched = f"{Run(lake, run).get('1').fetched_at:%Y-%m-%d %H:%M:%S} UTC"
    for expected in ("tonnes  3.0", "GET /plots", sha256(PAGES[1]), fetched, f"bronze/{run}/1"):
        assert expected in shown


def test_the_bytes_can_be_saved_unless_they_are_damaged(lake, build, tmp_path):
    call(trace, lake.home, "firms", BO, "--save", tmp_path / "saved")
    assert sorted((json.loads(file.read_bytes()) for file in (tmp_path / "saved").iterdir()), key=len) == [
        PAGES[1],
        PAGES[0],
    ]
    for file in lake.path.glob("bronze/plots/*/*/1.parquet"):
        file.write_bytes(b"rot")
    with pytest.raises(DamagedError, match="Restore it"):
        call(trace, lake.home, "firms", BO)


@pytest.mark.parametrize(
    ("key", "kind", "says"),
    [
        ([ANNA], LandbrugetError, rf"several rows .* 2023,{ANNA} \| 2024,{ANNA}"),
        (["2023.6", ANNA], LandbrugetError, "no row"),
        (["1999", "x' OR '1'='1"], LandbrugetError, "no row .* Give its year, cvr"),
        (["010190-1234"], LandbrugetError, r"no row for '\[CPR\]'"),
        (["1", "2", "3"], UsageError, "3 values"),
    ],
)
def test_a_key_must_mean_one_row(lake, build, key, kind, says):
    with pytest.raises(kind, match=says):
        call(trace, lake.home, "firms", *key)


def test_a_site_is_found_by_its_number_as_people_write_it(tmp_path):
    lake = new_lake(tmp_path)
    put(lake, "gold.livestock_sites", [{"chr": "047269"}])
    assert "047269" in call(trace, lake.home, "gold.livestock_sites", "47269").stdout


def test_a_version_from_before_its_lineage_column_says_so(build, tmp_path):
    firms = datasets.load("toy").table("firms")
    older = replace(firms, columns=tuple(c for c in firms.columns if c.name != "_plots"))
    other = new_lake(tmp_path / "other")
    put(other, older, [{"cvr": BO}], partition="2024")
    with pytest.raises(LandbrugetError, match="earlier release, and lacks _plots"):
        call(trace, other.home, "firms", BO)


def test_an_imported_shapefile_gives_the_hash_of_each_whole_file(lake, real_data, monkeypatch):
    monkeypatch.setattr(importing, "CHUNK_BYTES", 4096)
    import_files(lake, "fields", real_data / "fields/marker2016_small.shp", year=2016)
    (row,) = query(lake, "SELECT field_id FROM silver.fields LIMIT 1")
    assert {line["request"]: line["sha256"] for line in traced(lake, "fields", "2016", row["field_id"])} == {
        f"file:{file.name}": hashlib.sha256(file.read_bytes()).hexdigest()
        for file in real_data.glob("fields/marker2016_small.*")
    }


@pytest.mark.parametrize("name", datasets.NAMES)
def test_every_model_says_which_rows_of_each_input_it_uses(name):
    assert {m.table.name: set(m.uses) for m in datasets.load(name).models} == {
        m.table.name: set(m.inputs) for m in datasets.load(name).models
    }
