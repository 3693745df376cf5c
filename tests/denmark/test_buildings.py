"""Building use and footprints, through the GraphQL replica."""

import re
from datetime import UTC, datetime

import orjson
import pyarrow.compute as pc
import pytest
import shapely

from landbruget.demo import API_KEY
from landbruget.demo.service import Response
from landbruget.demo.sources.buildings import GraphQl, footprints
from landbruget.denmark import DENMARK
from landbruget.lake import bronze
from landbruget.runtime.errors import FetchError, GateError, RefusedError
from landbruget.schema.feeds import Page
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows

USES, FOOTPRINTS = "BBR_Bygning", "GEODKV_Bygning"


def assert_true_to(world, lake):
    wanted = world.layer("buildings").filter(pc.field("use_group").is_valid())
    names = ("building_id", "use_code", "use_group", "status_code")
    assert_same_rows(lake, "silver.buildings", wanted, {name: name for name in names})
    names = ("footprint_id", "building_id")
    assert_same_rows(lake, "silver.building_footprints", world.once(footprints), {name: name for name in names})


def test_silver_holds_the_present_state_of_each_wanted_building_and_every_footprint(tmp_path, world, replicas):
    lake = demo_lake(tmp_path)
    reports = run(lake, "buildings", replicas)
    assert_true_to(world, lake)
    assert [(report.rejects, report.notes) for report in reports] == [
        ({}, ()),
        ({"a later version came in the same load": 2}, ()),
    ]
    kinds = query(lake, "SELECT DISTINCT use_group, is_standing FROM silver.buildings")
    assert {tuple(kind.values()) for kind in kinds} == {
        *((group, True) for group in ("home", "farm", "school", "day_care")),
        ("home", False),
    }
    replicas.drop_last(FOOTPRINTS, 50)
    with pytest.raises(GateError, match="row drift"):
        run(lake, "buildings", replicas, refresh=True)


def test_buildings_stand_near_fields_and_hardly_ever_in_them(world):
    fields = shapely.STRtree(shapely.from_wkb(world.layer("fields")["geometry"]))
    points = shapely.from_wkb(world.layer("buildings")["geometry"].drop_null())
    _, metres = fields.query_nearest(points, return_distance=True, all_matches=False)
    assert (metres == 0).mean() < 0.01
    assert (metres < 50).mean() > 0.1


def test_a_resumed_fetch_asks_only_for_the_rest_and_as_of_the_same_instant(tmp_path, world, replicas):
    lake = demo_lake(tmp_path, "[sources.buildings]\npage_size = 300")
    replicas.fault("error", layer=FOOTPRINTS, skip=4)
    with pytest.raises(FetchError, match=r"buildings footprints: .*Unable to complete operation"):
        run(lake, "buildings", replicas)
    replicas.reset()
    run(lake, "buildings", replicas)

    pages = -(-len(world.once(footprints)) // 300)
    assert [request["layer"] for request in replicas.requests()] == [FOOTPRINTS] * (pages - 4)
    assert_true_to(world, lake)
    kept = [page for each in bronze.runs(lake, "buildings") for name in each.page_names() for page in each.pack(name)]
    assert len({re.search("instant=([^&]+)", page.request)[1] for page in kept}) == 1
    assert not any(API_KEY in page.request for page in kept)


def test_each_municipality_has_its_own_cursor_and_a_page_that_times_out_is_halved(
    tmp_path, world, replicas, monkeypatch
):
    def answer(self, request, view, usual=GraphQl.answer):
        return (
            Response(b"", status=504)
            if b"first: 1000" in request.body and b"0101" in request.body
            else usual(self, request, view)
        )

    monkeypatch.setattr(GraphQl, "answer", answer)
    replicas.change(USES, "kommunekode", "0860", rows=100)
    run(lake := demo_lake(tmp_path), "buildings", replicas)
    assert_true_to(world, lake)
    assert len(replicas.requests(status=504)) == 2


def test_a_retired_version_says_which_setting_to_change(tmp_path, replicas):
    lake = demo_lake(tmp_path, '[sources.buildings.layers.uses]\nlayer = "BBR/v1"')
    with pytest.raises(RefusedError, match=r"buildings uses: .*retired\. Set `layer`.*/BBR/v1"):
        run(lake, "buildings", replicas)


def test_heights_are_dropped_and_a_malformed_outline_costs_only_its_row():
    outlines = ["POLYGON Z ((0 0 9, 2 0 9, 2 2 9, 0 0 9))", "POLYGON ((0 0", None, "GEOMETRYCOLLECTION(" * 100_000]
    nodes = [{"id_lokalId": "1", "geometri": wkt and {"wkt": wkt}} for wkt in outlines]
    page = Page(orjson.dumps({"data": {FOOTPRINTS: {"nodes": nodes}}}), "", datetime.now(UTC))
    (records,) = DENMARK.source("buildings").feed.read("silver.building_footprints", page)
    assert shapely.from_wkb(records.rows["_geometry"][0].as_py()).wkt == "POLYGON ((0 0, 2 0, 2 2, 0 0))"
    assert records.rows["_problem"].to_pylist() == [None, "malformed geometry", None, "malformed geometry"]
