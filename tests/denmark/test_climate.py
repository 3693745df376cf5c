"""DMI's grid: Danish days, and runs that fetch only what they need."""

import json
from datetime import date

import pyarrow.compute as pc
import pytest
from pyproj import Transformer

from landbruget.denmark.sources.climate import CLIMATE, SOURCE
from landbruget.runtime import duck
from landbruget.runtime.errors import FetchError, UsageError
from landbruget.schema.feeds import Page
from landbruget.schema.results import Outcome
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows

LAYER = "10kmGridValue"
COLUMNS = {name: name for name in ("cell_id", "day", "parameter", "value")}
SMALL_PAGES = "[sources.climate]\npage_size = 20"


def months_asked(replicas):
    """By the first day of the month that follows."""
    return {request["query"]["datetime"][21:28] for request in replicas.requests(layer=LAYER, asks="page")}


def test_a_first_run_loads_every_danish_day_and_later_ones_only_the_newest(tmp_path, replicas, world):
    lake, truth = demo_lake(tmp_path), world.layer("climate")
    run(lake, "climate", replicas)
    assert truth["value"].null_count
    assert_same_rows(lake, "silver.climate", truth, COLUMNS)
    assert not query(lake, "FROM silver.climate WHERE year <> year(day) OR (unit = '°C') <> (parameter = 'mean_temp')")

    replicas.reset()
    assert {report.outcome for report in run(lake, "climate", replicas)} == {Outcome.SKIPPED}
    assert not months_asked(replicas)

    replicas.change(LAYER, "value", 99.0, rows=len(truth))
    run(lake, "climate", replicas, refresh=True)
    assert months_asked(replicas) == {"2026-02", "2026-03", "2026-04"}
    revised = query(lake, "SELECT min(day) AS first, count(*) AS n FROM silver.climate WHERE value = 99")
    assert revised == [{"first": date(2026, 1, 1), "n": len(truth.filter(pc.field("day") >= date(2026, 1, 1)))}]

    run(lake, "climate", replicas, years=(2025,))
    assert query(lake, "SELECT count(*) AS n FROM silver.climate WHERE value = 99") == [{"n": len(truth)}]


def test_a_run_after_a_backfill_fills_in_the_rest_through_small_pages(tmp_path, replicas, world):
    lake = demo_lake(tmp_path, SMALL_PAGES)
    run(lake, "climate", replicas, first_day=date(2026, 2, 10), last_day=date(2026, 2, 11))
    assert months_asked(replicas) == {"2026-03"}
    run(lake, "climate", replicas)
    assert_same_rows(lake, "silver.climate", world.layer("climate"), COLUMNS)


def test_pages_that_shift_are_not_published(tmp_path, replicas):
    replicas.fault("shift", layer=LAYER)
    with pytest.raises(FetchError, match="came twice"):
        run(demo_lake(tmp_path, SMALL_PAGES), "climate", replicas, years=(2025,))


def test_a_month_that_ends_early_once_is_not_taken_for_a_gap(tmp_path, replicas, monkeypatch):
    from landbruget.demo.sources.climate import ClimateData

    answer = ClimateData.answer

    def ending_early(service, request, view):
        if (request.query["limit"], request.query["offset"]) == ("20", "20"):
            request.query["offset"] = "999999"
        return answer(service, request, view)

    monkeypatch.setattr(ClimateData, "answer", ending_early)
    with pytest.raises(FetchError, match="Two readings"):
        run(demo_lake(tmp_path, SMALL_PAGES), "climate", replicas, years=(2025,))


def test_a_year_that_the_server_lacks_is_refused_with_its_range(tmp_path, replicas):
    with pytest.raises(UsageError, match="2025-12 to 2026-03"):
        run(demo_lake(tmp_path), "climate", replicas, years=(2010,))


def test_a_day_from_outside_the_month_is_left_out():
    starts = ("2023-12-31T00:00:00.001000+01:00", "2024-01-01T00:00:00.001000+01:00")
    features = [{"type": "Feature", "geometry": None, "properties": {"from": start}} for start in starts]
    page = Page(json.dumps({"type": "FeatureCollection", "features": features}).encode(), "#month=2023-12", None)
    (records,) = SOURCE.feed.read(CLIMATE.name, page)
    assert records.rows["_problem"].to_pylist() == [None, "a day outside the month asked for"]


def test_a_real_cell_has_the_corner_that_its_id_gives(real_data):
    cells = json.loads((real_data / "dmi/grid_10km.geojson").read_bytes())["features"]
    to_metres = Transformer.from_crs(4326, 25832, always_xy=True)
    corner = f"{CLIMATE.column('west_m').sql} AS west_m, {CLIMATE.column('south_m').sql} AS south_m"
    assert len(cells) == 609
    with duck.connect() as con:
        found = con.execute(
            f"SELECT west_m, south_m, {CLIMATE.expect[1].sql} FROM (SELECT {corner} FROM unnest(?) t(cell_id))",
            [[cell["properties"]["cellId"] for cell in cells]],
        ).fetchall()
    for cell, (west, south, in_denmark) in zip(cells, found, strict=True):
        x, y = to_metres.transform(*zip(*cell["geometry"]["coordinates"][0][0], strict=True))
        assert (min(x), min(y)) == pytest.approx((west, south), abs=10)
        assert in_denmark


def withhold(monkeypatch, parameter, month=""):
    from landbruget.demo.sources.climate import ClimateData

    answer = ClimateData.answer

    def without(service, request, view):
        if request.query["parameterid"] == parameter and request.query["datetime"].startswith(month):
            request.query["parameterid"] = "none"
        return answer(service, request, view)

    monkeypatch.setattr(ClimateData, "answer", without)


def test_an_old_month_that_lacks_one_parameter_is_asked_for_again(tmp_path, replicas, world, monkeypatch):
    lake = demo_lake(tmp_path)
    withhold(monkeypatch, "pot_evaporation_makkink", "2025-11-30")
    run(lake, "climate", replicas)
    monkeypatch.undo()
    run(lake, "climate", replicas, refresh=True)
    assert_same_rows(lake, "silver.climate", world.layer("climate"), COLUMNS)


def test_a_parameter_that_the_server_does_not_know_stops_the_fetch(tmp_path, replicas, monkeypatch):
    withhold(monkeypatch, "pot_evaporation_makkink")
    with pytest.raises(FetchError, match="Expected daily values of pot_evaporation_makkink"):
        run(demo_lake(tmp_path), "climate", replicas)
