import pyarrow.compute as pc
import pytest

from tests.support.lakes import query
from tests.support.maps import assert_as_generated, empty_columns, fetched
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows


@pytest.fixture(scope="module")
def waters(tmp_path_factory, _replicas):
    return fetched(tmp_path_factory.mktemp("waters"), "water_typology", _replicas)


@pytest.mark.parametrize(
    ("table", "kind", "flag"),
    [
        ("silver.lakes", "L", "exemption_4_5d"),
        ("silver.coastal_waters", "C", "exemption_4_4n"),
        ("silver.streams", "S", "measure_okk"),
    ],
)
def test_each_kind_of_water_has_its_table_and_a_dash_is_no(waters, world, table, kind, flag):
    truth = world.layer("water_typology").filter(pc.field("kind") == kind)
    assert_as_generated(waters, table, truth, unserved=["kind", "flagged"])
    assert_same_rows(waters, table, truth, {"water_body_id": "water_body_id", flag: "flagged"})
    assert empty_columns(waters, table) == set()


def test_streams_are_lines_of_their_stated_length(waters):
    measured = (
        "SELECT DISTINCT ST_GeometryType(geometry)::VARCHAR AS kind, abs(length_km - stated_size) < 0.001 AS same"
    )
    assert query(waters, f"{measured} FROM silver.streams") == [{"kind": "MULTILINESTRING", "same": True}]


def test_two_different_streams_with_one_id_are_both_kept(tmp_path, replicas, waters):
    replicas.change("vp3endelig2022:vp3e2022_vandloeb_samlet", "ov_id", "DKRIVER0", rows=2)
    lake = demo_lake(tmp_path)
    run(lake, "water_typology", replicas)
    ids = [row["water_body_id"] for row in query(lake, "FROM silver.streams")]
    assert {"DKRIVER0", "DKRIVER0~2"} < set(ids)
    assert len(ids) == len(query(waters, "FROM silver.streams"))
