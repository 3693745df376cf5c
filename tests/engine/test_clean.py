from dataclasses import replace

import pytest
import shapely
from pyproj import Transformer

from landbruget.engine.clean import clean
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import DamagedError, GateError, ReadError
from landbruget.schema.columns import OTHER_ATTRIBUTES, Number
from landbruget.schema.results import Outcome
from landbruget.schema.tables import History
from tests.support.lakes import query
from tests.support.toy import PLOTS, land, load, plot, plots, square, toy


def test_rows_are_typed_and_point_at_their_bytes(lake):
    run = land(lake, [plot(0)], [plot(1), plot(2, CVR="", Bemaerkning=" \u00a0", Udbytte="2,25\n")])
    clean(toy(), lake, [run])
    (row,) = query(lake, "SELECT * EXCLUDE geometry FROM silver.plots WHERE plot = '2'")
    assert row == {
        **{"year": 2024, "plot": "2", "cvr": None, "cvr_valid": False, "remark": None, "yield_t": 2.25, "area_ha": 1},
        **{"_bronze_run": run, "_bronze_page": "1", "_bronze_row": 2},
    }


def test_attributes_match_in_any_case_and_as_a_shapefile_cuts_them(lake):
    load(lake, [{"NR": "1", "cvr": "12345674", "BEMAERKNIN": "våd", "wkt": square(1)}])
    assert query(lake, "SELECT plot, cvr, remark FROM silver.plots") == [
        {"plot": "1", "cvr": "12345674", "remark": "våd"}
    ]


def test_two_attributes_that_could_be_one_column_are_refused(lake):
    with pytest.raises(ReadError, match="Both CVR and cvr"):
        load(lake, [plot(1, cvr="25052943")])


def test_rows_in_equal_rows_kept_plus_rejects_with_reasons(lake):
    report = load(lake, [*plots(200), plot(200, wkt=None), plot(201, Nr=" "), plot(202, wkt=square(9000))])
    assert report.rows == 200
    assert query(lake, "SELECT reason, row_key, _bronze_row FROM rejects.plots ORDER BY 3") == [
        {"reason": "no geometry", "row_key": "2024, 200", "_bronze_row": 201},
        {"reason": "no readable plot", "row_key": "2024", "_bronze_row": 202},
        {"reason": "outside the expected extent", "row_key": "2024, 202", "_bronze_row": 203},
    ]


def test_a_cpr_number_is_nowhere_past_bronze(lake):
    source = toy(columns=(*PLOTS.columns, OTHER_ATTRIBUTES))
    planted = {"CVR": "0101901234", "Bemaerkning": "ring 0101901234", "Udbytte": "x0101901234", "Ejer": "0101901234"}
    report = load(lake, [*plots(50), plot(50, **planted), plot(51, **planted, wkt=None)], source=source)
    everything = repr([report, query(lake, "FROM silver.plots"), query(lake, "FROM rejects.plots")])
    assert "ring [CPR]" in everything
    assert '{"ejer":"[CPR]"}' in everything
    assert "101901234" not in everything


@pytest.mark.parametrize(("name", "advice"), [("denmark", "run --replay"), ("air_quality-file-1", "air --replay")])
def test_a_renamed_required_attribute_stops_the_source_by_name(lake, name, advice):
    with pytest.raises(ReadError, match=rf"GET /plots: Expected the attribute Nr, but saw only: Nummer.* {advice}`"):
        load(replace(lake, name=name), [{"Nummer": "1", "wkt": square(1)}])


def test_unknown_attributes_and_unreadable_values_are_reported(lake):
    report = load(lake, [*plots(30), plot(30, Udbytte="ukendt", Ny="x")])
    assert report.notes == ("1 unreadable value of yield_t, left null", "unknown attributes, left in bronze: Ny")


def test_a_crossed_outline_is_repaired_with_both_halves_and_counted(lake):
    bow = shapely.Polygon([(5e5, 62e5), (500_100, 6_200_100), (500_100, 62e5), (5e5, 6_200_100)])
    assert load(lake, [plot(0, wkt=bow.wkt)]).notes == ("1 shape repaired",)
    assert query(lake, "SELECT area_ha, ST_IsValid(geometry) ok FROM silver.plots") == [{"area_ha": 0.5, "ok": True}]


def test_degrees_are_converted_once_and_bornholm_is_in_denmark(lake):
    corners = [(870_000, 6_120_000), (870_100, 6_120_000), (870_100, 6_120_100), (870_000, 6_120_100)]
    degrees = shapely.Polygon(list(Transformer.from_crs(25832, 4326, always_xy=True).itransform(corners)))
    load(lake, [plot(0, wkt=degrees.wkt)], crs="EPSG:4326")
    assert query(lake, "SELECT round(area_ha, 4) a, round(ST_XMin(geometry)) x FROM silver.plots") == [
        {"a": 1, "x": 870_000}
    ]


def test_an_undeclared_coordinate_system_is_refused(lake):
    with pytest.raises(ReadError, match="declared coordinate system"):
        load(lake, plots(1), crs=None)


def test_pieces_of_one_feature_become_one_row(lake):
    report = load(lake, [plot(1), plot(1, wkt=square(2)), plot(1), plot(3)])
    assert (report.rows, sum(report.rejects.values())) == (2, 2)
    assert query(lake, "SELECT area_ha FROM silver.plots WHERE plot = '1'") == [{"area_ha": 2}]


def test_repeats_are_numbered_by_place_and_not_by_row_order(lake):
    rows = [plot(1, wkt=square(7)), plot(1, wkt=square(3)), plot(1, wkt=square(5))]
    load(lake, rows, source=toy(number_repeats=True))
    assert [row["plot"] for row in query(lake, "FROM silver.plots ORDER BY ST_XMin(geometry)")] == ["1", "1~2", "1~3"]
    assert load(lake, rows[::-1], source=toy(number_repeats=True)).outcome is Outcome.UNCHANGED


def test_the_same_rows_in_other_pages_make_no_new_version(lake):
    load(lake, plots(6))
    before = lake.state()
    assert load(lake, plots(6)[3:], plots(6)[:3]).outcome is Outcome.UNCHANGED
    assert lake.state().snapshot == before.snapshot
    assert lake.state().of("silver.plots")[0].as_of > before.of("silver.plots")[0].as_of
    assert len(list(lake.data.glob("silver/**/*.parquet"))) == 1


def test_values_that_change_places_make_a_new_version(lake):
    load(lake, [plot(1, Udbytte="1"), plot(2, Udbytte="2")])
    assert load(lake, [plot(1, Udbytte="2"), plot(2, Udbytte="1")]).outcome is Outcome.PUBLISHED


def test_a_load_touches_only_its_own_partition_and_old_versions_stay(lake):
    load(lake, plots(2), year="2023")
    load(lake, plots(3))
    earlier = lake.state().snapshot
    load(lake, plots(4))
    count = "SELECT count(*) n FROM silver.plots {} GROUP BY year ORDER BY year"
    assert query(lake, count.format("")) == [{"n": 2}, {"n": 4}]
    assert query(lake, count.format(f"AT (VERSION => {earlier})")) == [{"n": 2}, {"n": 3}]


def test_one_failing_partition_holds_back_the_others(lake):
    with pytest.raises(GateError):
        clean(toy(), lake, [land(lake, plots(3), year="2023"), land(lake, [])])
    assert lake.state().versions == {}
    assert not list(lake.data.rglob("*.parquet"))


def test_a_slow_run_never_overwrites_a_newer_result(lake):
    slow = Run.start(lake, "plots")
    load(lake, plots(5))
    report = load(lake, plots(4), run=slow)
    assert (report.outcome, report.why) == (Outcome.SKIPPED, "a newer load is already published")
    assert len(query(lake, "FROM silver.plots")) == 5


def test_a_changed_declaration_rebuilds_every_partition_from_bronze(lake):
    load(lake, [plot(1, Fugt="14")], year="2023")
    load(lake, [plot(1, Fugt="15")])
    earlier = lake.state().snapshot
    assert clean(toy(), lake) == []
    clean(toy(columns=(*PLOTS.columns, Number("moisture_pct", "Fugt", doc="Moisture."))), lake)
    assert query(lake, "SELECT list(moisture_pct ORDER BY year) m FROM silver.plots") == [{"m": [14, 15]}]
    assert len(query(lake, f"FROM silver.plots AT (VERSION => {earlier})")) == 2


def test_replay_rebuilds_a_lost_catalog_and_passes_over_what_was_refused(lake):
    load(lake, plots(50))
    with pytest.raises(GateError):
        load(lake, plots(5))
    load(lake, plots(51))
    expected = query(lake, "FROM silver.plots ORDER BY plot")
    lake.catalog.unlink()
    clean(toy(), lake, replay=True)
    assert query(lake, "FROM silver.plots ORDER BY plot") == expected


def test_replay_fails_until_the_declaration_is_corrected(lake):
    land(lake, [{"Nummer": "1", "wkt": square(1)}])
    assert [report.outcome for report in clean(toy(), lake, replay=True)] == [Outcome.FAILED]
    renamed = tuple(replace(c, wire=("Nr", "Nummer")) if c.name == "plot" else c for c in PLOTS.columns)
    assert [report.rows for report in clean(toy(columns=renamed), lake, replay=True)] == [1]


def test_replay_publishes_the_last_good_rows_and_then_fails_on_a_refused_fetch_unless_forced(lake):
    load(lake, plots(50))
    with pytest.raises(GateError):
        load(lake, plots(5))
    lake.catalog.unlink()
    assert [report.outcome for report in clean(toy(), lake, replay=True)] == [Outcome.FAILED, Outcome.PUBLISHED]
    assert len(query(lake, "FROM silver.plots")) == 50
    assert [report.rows for report in clean(toy(), lake, replay=True, accept_loss=True)] == [5]


def test_additions_do_not_hide_a_refused_fetch_from_a_replay(lake):
    load(lake, plots(50))
    with pytest.raises(GateError):
        load(lake, plots(5))
    load(lake, plots(51)[50:], adds=True)
    lake.catalog.unlink()
    assert [report.outcome for report in clean(toy(), lake, replay=True)] == [Outcome.FAILED, Outcome.PUBLISHED]
    assert len(query(lake, "FROM silver.plots")) == 51


def test_a_replay_that_meets_damaged_bronze_keeps_the_published_history(lake):
    source = toy(write=History())
    load(lake, plots(2), source=source)
    damaged = land(lake, plots(3))
    clean(source, lake, [damaged])
    load(lake, plots(4), source=source)
    (lake.path / "bronze" / damaged / "0.parquet").write_bytes(b"lost")
    before = lake.catalog.read_bytes()
    with pytest.raises(DamagedError):
        clean(source, lake, replay=True)
    assert lake.catalog.read_bytes() == before


def test_an_extract_that_came_meanwhile_does_not_displace_a_fetch(lake):
    fetching = Run.start(lake, "plots")
    load(lake, plots(2), complete=False)
    assert load(lake, plots(9), run=fetching).rows == 9


def test_a_join_on_geometry_finds_its_rows(lake):
    load(lake, plots(40), year="2023")
    load(lake, plots(30))
    earlier, later = (f"(FROM silver.plots WHERE year = {year})" for year in (2023, 2024))
    assert query(lake, f"SELECT count(*) n FROM {earlier} JOIN {later} USING (geometry)") == [{"n": 30}]


def test_a_load_that_outgrows_the_lean_budget_gets_the_full_one(lake, monkeypatch):
    monkeypatch.setattr("landbruget.engine.clean.LEAN_MEMORY", "1MB")
    assert load(lake, plots(200)).rows == 200
