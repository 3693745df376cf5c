"""StatBank's cubes, from the replica and from real files."""

import json

import pytest

from landbruget.denmark.sources.statistics import TABLES
from landbruget.runtime.errors import GateError, ReadError
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, failures, import_files, run
from tests.support.truth import assert_same_rows


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("statistics"))
    run(lake, "statistics", _replicas)
    return lake


def test_every_cell_has_its_value_and_a_withheld_one_is_null(fetched, world):
    truth = world.layer("statistics")
    columns = {"layer": "table", "cell_id": "cell", "area_code": "area", "value": "value"}
    assert_same_rows(fetched, "silver.statistics", truth, columns)
    marked = query(fetched, "SELECT count(*) n, count(value) AS values FROM silver.statistics WHERE status = '..'")
    assert marked == [{"n": truth["value"].null_count, "values": 0}]


def test_the_regions_without_totals_add_up_to_the_national_total(fetched):
    sums = query(
        fetched,
        """SELECT sum(value) FILTER (area_level = 'region' AND NOT is_total) AS parts,
            sum(value) FILTER (area_level = 'country' AND crop_code IN ('H90', 'H100')
                AND coalesce(straw_use_code, '1010') = '1010') AS whole
        FROM silver.statistics WHERE layer IN ('hst77', 'halm1') AND measure_code = '10' GROUP BY layer, year""",
    )
    assert len(sums) == 6
    assert [row["parts"] for row in sums] == pytest.approx([row["whole"] for row in sums])


def test_areas_have_their_level(fetched):
    levels = {row["area_code"]: row["area_level"] for row in query(fetched, "FROM silver.statistics")}
    assert [levels[code] for code in ("000", "081", "04", "15", None)] == [
        *("country", "region", "province", "provinces", None)
    ]


def test_a_renamed_variable_is_named(tmp_path, replicas):
    replicas.fault("rename", layer="FRO", attribute="AFGRØDE", to="AFGRØDE2")
    assert "variable AFGRØDE, but it has AFGRØDE2" in failures(run(demo_lake(tmp_path), "statistics", replicas))


def test_a_cube_that_lacks_cells_is_refused(tmp_path, replicas, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    replicas.drop_last("FRO", 1)
    assert "Expected 27 cells" in failures(run(demo_lake(tmp_path), "statistics", replicas))


def test_one_table_in_two_forms_is_not_counted_twice(lake, real_data):
    as_csv, as_cube = real_data / "statbank/straf42.csv", real_data / "statbank/straf42_jsonstat.json"
    with pytest.raises(GateError, match="not both"):
        import_files(lake, "statistics", as_csv, as_cube)
    import_files(lake, "statistics", as_csv)
    assert query(lake, "SELECT value FROM silver.statistics") == [{"value": 233454}]


def test_json_of_another_kind_is_refused(lake, tmp_path):
    (tmp_path / "hst77.json").write_text('{"version": "2.0", "id": ["Tid"], "dimension": {}, "value": []}')
    with pytest.raises(ReadError, match="JSON-stat version 1"):
        import_files(lake, "statistics", tmp_path / "hst77.json")


def test_the_declared_variables_are_those_that_statbank_lists(real_data):
    listed = {t["id"]: t["variables"] for t in json.loads((real_data / "statbank/tables_da.json").read_bytes())}
    titles = {"MÆNGDE4": "enhed", "TAL": "enhed"}
    for table, variables in TABLES.items():
        assert [titles.get(name, name.lower()) for name in variables] == listed[table]


def test_a_seed_total_is_known_by_its_code(fetched):
    seeds = query(fetched, "SELECT DISTINCT crop_code, is_total FROM silver.statistics WHERE layer = 'fro'")
    assert {row["crop_code"]: row["is_total"] for row in seeds} == {"1100": True, "1115": False, "1190": False}
