"""How fetches of areas make up a partition, and what is made of a server that filters badly."""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from landbruget.clients import arcgis
from landbruget.clients.wfs import Wfs
from landbruget.demo import wfs
from landbruget.demo.credentials import secrets_for
from landbruget.demo.store import Filter
from landbruget.denmark import DENMARK
from landbruget.engine.areas import AreaDownload, limited
from landbruget.engine.clean import clean
from landbruget.engine.feeds import MapFeed
from landbruget.engine.request import Request, opened
from landbruget.lake.bronze import Manifest, Run
from landbruget.runtime.errors import GateError, RefusedError
from landbruget.schema import areas
from landbruget.schema.areas import Area
from landbruget.schema.feeds import NothingToFetch, Page
from landbruget.schema.results import Outcome
from tests.support.lakes import values
from tests.support.pipeline import demo_lake, run

X, Y = 520_000, 6_226_000
WEST, EAST = Area("West", (X - 1500, Y - 800, X, Y + 800)), Area("East", (X - 200, Y - 800, X + 1500, Y + 800))
SEA = Area("Sea", (700_000, 6_300_000, 701_000, 6_301_000))
YEAR = {"years": (2026,)}
LAKES = DENMARK.source("water_typology")


def fields(lake):
    return [each for (each,) in values(lake, "SELECT round(area_ha, 6) FROM silver.fields ORDER BY 1")]


def touching(world, *chosen, year=2026):
    truth = world.layer("fields", year)
    shapes = shapely.make_valid(shapely.from_wkb(truth["geometry"]))
    inside = shapely.intersects(shapes, shapely.union_all([shapely.box(*area.box) for area in chosen]))
    return pytest.approx(sorted(shapely.area(shapes[inside]) / 1e4), abs=1e-5)


def test_a_second_area_adds_and_a_national_run_supersedes_both(tmp_path, world, replicas):
    lake = demo_lake(tmp_path)
    run(lake, "fields", replicas, area=WEST, **YEAR)
    assert fields(lake) == touching(world, WEST)

    replicas.clear_requests()
    (report,) = run(lake, "fields", replicas, area=EAST, **YEAR)
    assert fields(lake) == touching(world, WEST, EAST)
    assert ("only West and East" in report.notes, report.rejects) == (True, {})
    boxes = {each["query"]["bbox"].rpartition(",")[0] for each in replicas.requests() if "bbox" in each["query"]}
    assert boxes == {",".join(map(str, EAST.box))}

    (again,) = run(lake, "fields", replicas, area=WEST, **YEAR)
    assert (again.outcome, again.why[:11]) == (Outcome.SKIPPED, "fresh until")

    (both,) = lake.state().of("silver.fields")
    lake.catalog.unlink()
    clean(DENMARK.source("fields"), lake, replay=True)
    assert lake.state().of("silver.fields")[0].meaning == both.meaning

    run(lake, "fields", replicas, **YEAR)
    (whole,) = lake.state().of("silver.fields")
    assert (whole.complete, whole.areas, whole.rows) == (True, [], len(world.layer("fields", 2026)))

    (refused,) = run(lake, "fields", replicas, area=WEST, force=True, accept_loss=True, **YEAR)
    assert "an area never replaces" in refused.why
    assert lake.state().of("silver.fields") == [whole]


def test_an_arcgis_server_is_asked_for_the_area_and_for_the_related_rows(tmp_path, world, replicas):
    lake = demo_lake(tmp_path, '[sources.fields]\nroute = "arcgis"')
    run(lake, "fields", replicas, area=WEST, years=(2025,))
    assert fields(lake) == touching(world, WEST, year=2025)
    (version,), (beyond,) = lake.state().of("silver.fields"), lake.state().of("rejects.fields")
    assert version.areas == [replace(WEST, has_related=True)]
    assert version.rows < version.rows + beyond.rows < len(world.layer("fields", 2025))


def stored(lake, area, features):
    """Load lakes, each an id and a box, as the answer to a fetch of `area`, or of all if that is None."""
    shapes = [(key, shapely.box(X + west, Y, X + east, Y + 100)) for key, west, east in features]
    members = [
        {
            "type": "Feature",
            "properties": {"ov_id": key, "ov_navn": key, "til_oko_sm": "God"},
            "geometry": shape.__geo_interface__,
        }
        for key, shape in shapes
    ]
    body = json.dumps({"type": "FeatureCollection", "features": members}).encode()
    bronze = Run.start(lake, LAKES.name)
    bronze.add("0", Page(body, "test", datetime.now(UTC), "geojson", "EPSG:25832"))
    bronze.finish(Manifest(not area, "", ["0"], len(members), tables=["silver.lakes"], area=area))
    clean(LAKES, lake, [bronze.id])
    return values(lake, "SELECT water_body_id, round(ST_Area(geometry) / 100) FROM silver.lakes ORDER BY 1")


def test_the_pieces_of_a_shape_are_joined_across_areas_and_the_later_fetch_wins(lake):
    stored(lake, WEST, [("pieces", -900, -800), ("both", -100, -90), ("gone", -50, -40), ("unasked", 900, 950)])
    east = [("pieces", 800, 830), ("both", -100, -80)]
    assert stored(lake, EAST, east) == [("both", 20), ("pieces", 130)]
    assert stored(lake, WEST, [("both", -100, -80)]) == [("both", 20), ("pieces", 30)]
    assert [area.name for area in lake.state().of("silver.lakes")[0].areas] == ["East", "West"]


def test_an_area_that_was_fetched_beside_a_national_run_does_not_replace_it(lake):
    whole = stored(lake, None, [("west", -900, -800), ("east", 800, 900)])
    assert stored(lake, WEST, [("west", -900, -890)]) == whole


def test_an_area_that_loses_most_of_its_rows_is_refused(lake):
    stored(lake, WEST, [(str(n), -n * 20, 10 - n * 20) for n in range(1, 20)])
    with pytest.raises(GateError, match="row drift"):
        stored(lake, WEST, [("1", -20, -10)])


def test_an_area_without_features_is_published_as_empty(tmp_path, replicas):
    (report,) = run(demo_lake(tmp_path), "fields", replicas, area=SEA, **YEAR)
    assert (report.outcome, report.rows) == (Outcome.PUBLISHED, 0)


def test_a_server_that_misreads_the_box_gives_no_true_zero(tmp_path, replicas, monkeypatch):
    read = wfs._filter
    monkeypatch.setattr(wfs, "_filter", lambda request: replace(asked := read(request), box=asked.box[::-1]))
    with pytest.raises(RefusedError, match="finds none in a box around Denmark"):
        run(demo_lake(tmp_path), "wetlands", replicas, area=WEST)


def test_a_server_that_ignores_filters_gives_the_same_fields(tmp_path, world, replicas, monkeypatch):
    monkeypatch.setattr(wfs, "_filter", lambda request: Filter())
    monkeypatch.setattr("landbruget.engine.areas.VALUES_IN_A_REQUEST", 2)
    (report,) = run(lake := demo_lake(tmp_path), "fields", replicas, area=WEST, **YEAR)
    assert fields(lake) == touching(world, WEST)
    assert any("may be numbered otherwise" in note for note in report.notes)
    assert sum("filter" in each["query"] for each in replicas.requests()) <= 6


def test_a_large_source_that_cannot_be_cut_is_skipped_and_a_small_one_is_whole(tmp_path, replicas):
    lake = demo_lake(tmp_path)
    (skipped,) = run(lake, "groundwater_pesticides", replicas, area=WEST)
    assert "cannot be cut to an area" in skipped.why
    assert not replicas.requests()
    run(lake, "statistics", replicas, area=WEST)
    assert {version.complete for version in lake.state().of("silver.statistics")} == {True}


def test_every_source_is_either_cut_fetched_whole_or_skipped(tmp_path, replicas):
    lake, cut = demo_lake(tmp_path), set()
    for source in DENMARK.sources:
        request = Request(mirror=replicas.url, secrets=source.credential and secrets_for(source.credential))
        with suppress(NothingToFetch), opened(DENMARK, source, lake, request) as (_, parts):
            downloads = [limited(source, part, WEST).download for part in parts]
            cut |= {source.name for each in downloads if isinstance(each, AreaDownload)}
    maps = {source.name for source in DENMARK.sources if isinstance(source.feed, MapFeed)}
    assert maps - cut == {"playgrounds"}
    assert [report.outcome for report in run(lake, "playgrounds", replicas, area=WEST)] == [Outcome.PUBLISHED]
    assert lake.state().of("silver.outdoor_facilities")[0].complete


def test_values_stay_text_in_a_filter():
    wanted = areas.Filter(None, "Journalnr", ("a'b", "</Literal>&"))
    assert arcgis._selection(wanted)["where"] == "Journalnr IN ('a''b', '</Literal>&')"
    assert "<Literal>&lt;/Literal&gt;&amp;</Literal>" in Wfs("", "", only=wanted)._params(0, 1)["filter"]


corners = st.lists(st.integers(0, 6), min_size=2, max_size=2, unique=True).map(sorted)


@given(st.lists(st.tuples(corners, corners), max_size=4))
def test_outside_is_all_that_no_area_covers(sides):
    boxes = [(X + west, Y + south, X + east, Y + north) for (west, east), (south, north) in sides]
    expected = shapely.box(*areas.EVERYWHERE) - shapely.union_all(
        [shapely.Polygon(), *(shapely.box(*b) for b in boxes)]
    )
    found = shapely.union_all([shapely.box(*box) for box in areas.outside([Area("", box) for box in boxes])])
    assert found.equals(expected)
