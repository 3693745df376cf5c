import pyarrow.compute as pc
import pytest

from landbruget.schema.results import Outcome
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
    replicas.change("vp3_2endelig2025:vp3_2e2025_vandloeb_samlet", "ov_id", "DKRIVER0", rows=2)
    lake = demo_lake(tmp_path)
    run(lake, "water_typology", replicas)
    ids = [row["water_body_id"] for row in query(lake, "FROM silver.streams")]
    assert {"DKRIVER0", "DKRIVER0~2"} < set(ids)
    assert len(ids) == len(query(waters, "FROM silver.streams"))


def test_a_layer_that_fails_holds_up_no_other_and_is_asked_for_in_the_next_run(tmp_path, replicas):
    lake, lakes = demo_lake(tmp_path), "vp3_2endelig2025:vp3_2e2025_soe_samlet"
    replicas.fault("status", layer=lakes)
    reports = run(lake, "water_typology", replicas, attempts=1)
    assert [(r.subject, r.outcome) for r in reports if r.rows is None] == [("silver.lakes", Outcome.FAILED)]
    assert [bool(lake.state().of(f"silver.{name}")) for name in ("lakes", "streams")] == [False, True]
    replicas.reset()
    run(lake, "water_typology", replicas)
    assert {request["layer"] for request in replicas.requests()} == {lakes}


def test_a_static_layer_is_fetched_again_when_its_declaration_names_another(tmp_path, replicas):
    lake = demo_lake(tmp_path, '[sources.water_typology.layers.coastal_waters]\nlayer = "old:vp3_2e2025_marin_samlet"')
    run(lake, "water_typology", replicas)
    lake.home.settings_file.write_text("")
    replicas.clear_requests()
    run(lake, "water_typology", replicas)
    assert {request["layer"] for request in replicas.requests()} == {"vp3_2endelig2025:vp3_2e2025_marin_samlet"}
