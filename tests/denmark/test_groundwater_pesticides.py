"""GEUS's two R files, through the replica."""

import pyarrow.compute as pc
import pytest

from landbruget.demo.rds import rds
from landbruget.demo.sources.groundwater_pesticides import data_frame
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, failures, import_files, run
from tests.support.truth import assert_same_rows

NAME, TABLE = "groundwater_pesticides", "silver.groundwater_pesticides"


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("groundwater"))
    _replicas.fault("truncate", layer="AM_pest.rds", times=1)
    reports = run(lake, NAME, _replicas)
    assert not [note for report in reports for note in report.notes if "unknown attributes" in note]
    return lake


def test_every_mean_arrives_but_those_of_1899(fetched, world):
    truth = world.layer(NAME)
    same = ("layer", "borehole_id", "intake_id", "well_number", "year", "substance_code", "substance", "unit_code")
    columns = {name: name for name in same} | {"stated_mean": "mean", "easting_m": "x", "borehole_depth_m": "depth_m"}
    dated = truth.filter(pc.field("year") != 1899)
    assert_same_rows(fetched, TABLE, dated, columns)
    rejected = query(fetched, f"SELECT reason, count(*) AS n FROM rejects.{NAME} GROUP BY 1")
    assert rejected == [{"reason": "no readable year", "n": len(truth) - len(dated)}]


def test_sums_depots_and_unknown_units_are_told_apart(fetched):
    rows = query(fetched, f"SELECT * REPLACE (ST_X(geometry) AS geometry) FROM {TABLE}")
    assert {row["substance"] for row in rows if row["is_sum"]} == {"SUM PFAS-4"}
    assert {row["site_type"] for row in rows if row["is_depot"]} == {"DEPOT"}
    assert {row["unit_code"] for row in rows if row["mean_ug_l"] is None} == {1, None}
    assert all(row["mean_ug_l"] == row["stated_mean"] for row in rows if row["unit_code"] == 20)
    assert all(row["geometry"] == row["easting_m"] for row in rows)
    assert {row["groundwater_body"] for row in rows} == {"DK999_demo_1_ks", None}


def test_a_file_whose_id_has_gone_is_found_by_the_deposits_doi(tmp_path, replicas):
    lake = demo_lake(tmp_path, f"[sources.{NAME}.layers.pfas]\nlayer = 12345")
    assert failures(run(lake, NAME, replicas)) == ""
    assert [request["address"][-5:] for request in replicas.requests(status=404)] == ["12345"]
    assert query(lake, f"FROM {TABLE} WHERE layer = 'pfas' AND substance = 'TFA'")


def test_imported_files_are_told_apart_by_their_columns(lake, tmp_path, world):
    for name, layer in (("a.rds", "pfas"), ("b.rds", "pesticides")):
        (tmp_path / name).write_bytes(rds(data_frame(layer, world)))
    import_files(lake, NAME, tmp_path / "a.rds", tmp_path / "b.rds")
    found = query(lake, f"SELECT layer FROM {TABLE} WHERE substance IN ('Diuron', 'TFA') GROUP BY layer, substance")
    assert sorted(row["layer"] for row in found) == ["pesticides", "pfas"]
