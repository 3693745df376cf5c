import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import psycopg
import pyproj
import pytest
import shapely

from landbruget.lake import maintenance
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.areas import Area
from landbruget.schema.columns import Number, Text
from landbruget.schema.results import Outcome
from landbruget.schema.tables import History
from landbruget.upload.postgres import upload
from tests.support.lakes import put
from tests.upload.farms import PLOTS, TOTALS, contents, dataset, plots

TO_DEGREES = pyproj.Transformer.from_crs(25832, 4326, always_xy=True)


@pytest.fixture
def uploaded(lake, database):
    upload(dataset(), lake, database.url)


def in_degrees(shape):
    return shapely.transform(shape, lambda xy: np.column_stack(TO_DEGREES.transform(*xy.T)))


def columns(database, table="plots"):
    with database.connect() as pg:
        return [column.name for column in pg.execute(f"TABLE {table}").description]


def row_versions(database):
    return dict(database.sql("SELECT year || plot_id, xmin::text FROM plots"))


def test_a_table_from_an_area_says_so_until_it_is_national(lake, database):
    def comment():
        return database.sql("SELECT obj_description('plots'::regclass)")[0][0]

    rows = [{"plot_id": "1", "geometry": shapely.box(450_000, 6_300_000, 450_100, 6_300_100)}]
    put(lake, PLOTS, rows, partition="2024", areas=[Area("Lemvig", (440_000, 6_290_000, 460_000, 6_310_000))])
    assert any("only Lemvig" in note for note in upload(dataset(), lake, database.url)[0].notes)
    assert "only for Lemvig" in comment()
    put(lake, PLOTS, rows, partition="2024")
    upload(dataset(), lake, database.url)
    assert "Lemvig" not in comment()


def test_coordinates_are_pyprojs_with_longitude_first(lake, database):
    shapes = [shapely.Point(x, y).buffer(90, 2) for x, y in [(450_000, 6_300_000), (880_000, 6_125_000)]]
    put(lake, PLOTS, [{"plot_id": str(n), "geometry": shape} for n, shape in enumerate(shapes)], partition="2024")
    upload(dataset(), lake, database.url)
    rows = database.sql("SELECT ST_SRID(geometry), ST_AsBinary(geometry) FROM plots ORDER BY plot_id")
    for (srid, wkb), shape in zip(rows, shapes, strict=True):
        assert srid == 4326
        seen, expected = (shapely.get_coordinates(g) for g in (shapely.from_wkb(wkb), in_degrees(shape)))
        np.testing.assert_allclose(seen, expected, rtol=0, atol=1e-10)


def test_a_polygon_that_the_transform_breaks_is_repaired(lake, database):
    hole = [(502_000, 6_201_999.999), (501_900, 6_201_900), (502_100, 6_201_900)]
    shape = shapely.Polygon(shapely.box(500_000, 6_200_000, 504_000, 6_202_000).exterior, [hole])
    assert shape.is_valid and not in_degrees(shape).is_valid
    put(lake, PLOTS, [{"plot_id": "a", "geometry": shape}], partition="2024")
    upload(dataset(), lake, database.url)
    [(valid, area)] = database.sql("SELECT ST_IsValid(geometry), ST_Area(ST_Transform(geometry, 25832)) FROM plots")
    assert valid and area == pytest.approx(shape.area, abs=2000)


def test_only_public_tables_and_columns_leave(lake, database):
    put(lake, "silver.fields", [{"field_id": "a"}], partition="2024")
    upload(dataset(PLOTS, replace(TOTALS, public=False)), lake, database.url)
    assert database.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("plots",)]
    assert columns(database) == ["year", "plot_id", "cvr", "crop", "geometry"]


def test_hostile_text_stays_text(lake, database):
    texts = ["'); DROP TABLE plots; --", "<script>", "=1+1", "\\N", "\\.\n", "a\tb", "%s", "", "Søgård 🐖", "a\0b"]
    table = replace(PLOTS, columns=(*PLOTS.columns[:2], Text('odd "%s" name', doc="'; --")))
    rows = [{"plot_id": text, 'odd "%s" name': text} for text in texts]
    for kept in (rows, rows[:1]):
        put(lake, table, kept, partition="2024")
        upload(dataset(table), lake, database.url)
        expected = {(2024, *[row["plot_id"].replace("\0", "\ufffd")] * 2) for row in kept}
        assert set(database.sql("TABLE plots")) == expected


def test_of_a_history_only_the_current_rows_leave(lake, database):
    table = replace(TOTALS, write=History())
    ended = datetime.fromisoformat("2024-01-01")
    put(lake, table, [{"cvr": "1", "area_ha": 1.0, "valid_to": ended}, {"cvr": "1", "area_ha": 2.0}])
    upload(dataset(table), lake, database.url)
    assert database.sql("TABLE totals") == [("1", 2.0)]
    put(lake, table, [{"cvr": "1", "area_ha": 2.0, "valid_to": ended}, {"cvr": "1", "area_ha": 1.0}])
    upload(dataset(table), lake, database.url)
    assert database.sql("TABLE totals") == [("1", 1.0)]


def test_tables_have_keys_indexes_and_comments(uploaded, database):
    indexes = {
        d.partition("USING ")[2] for (d,) in database.sql("SELECT indexdef FROM pg_indexes WHERE tablename = 'plots'")
    }
    assert indexes == {"btree (year, plot_id)", "gist (geometry)", "btree (cvr)"}
    [(table, crop, shape)] = database.sql(
        "SELECT obj_description(t), col_description(t, 4), col_description(t, 5) FROM to_regclass('plots') t"
    )
    assert table.startswith("The farmers' plots.") and "Landbrugsstyrelsen" in table and "CC0-1.0" in table
    assert crop == "What's grown, 100% \\ true."
    assert "EPSG:4326" in shape


def test_the_api_roles_can_read_and_nothing_else(uploaded, database):
    roles = ("anon", "authenticated")
    assert [database.sql("SELECT count(*) FROM plots", role) for role in roles] == [[(5,)]] * 2
    assert database.sql("SELECT relrowsecurity FROM pg_class WHERE relname = 'plots'") == [(True,)]
    for statement in (
        "INSERT INTO totals VALUES ('1', 1)",
        "UPDATE plots SET crop = ''",
        "DELETE FROM plots",
        "TRUNCATE plots",
        "TABLE landbruget_private.uploads",
        "TRUNCATE landbruget_private.uploads",
    ):
        for role in roles:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                database.sql(statement, role)


@pytest.mark.parametrize("digests_lost", [False, True])
def test_only_changed_rows_travel_and_vanished_ones_go(lake, database, digests_lost):
    rows = plots(200)
    for year in ("2023", "2024"):
        put(lake, PLOTS, rows, partition=year)
    upload(dataset(PLOTS), lake, database.url)
    before = row_versions(database)
    if digests_lost:
        shutil.rmtree(lake.home.path / "digests")
    rows[0]["crop"] = None
    rows[1]["geometry"] = shapely.box(5e5, 63e5, 500_001, 6_300_001)
    rows[2]["plot_id"] = "new"
    rows[3]["owner"] = "also private"
    put(lake, PLOTS, rows, partition="2024")
    (lake.data / lake.state().versions["gold.plots", "2023"].file).unlink()  # Reading it would now fail.
    sent = []
    with progress.listening(lambda _, doing, done, total: sent.append(done)):
        reports = upload(dataset(PLOTS), lake, database.url)
    after = row_versions(database)
    assert {key for key in after if after[key] != before.get(key)} == {"2024p0", "2024p1", "2024new"}
    assert before.keys() - after.keys() == {"2024p2"}
    assert sum(sent) == 4  # three rows and one key
    assert [(r.partition, r.outcome, r.why, r.rows) for r in reports] == [
        ("2023", Outcome.UNCHANGED, "", 200),
        ("2024", Outcome.PUBLISHED, "3 rows written, 1 deleted", 200),
    ]


def test_without_the_last_uploaded_file_the_database_finds_the_changes(uploaded, lake, database):
    before, old = row_versions(database), lake.state().versions["gold.plots", "2024"]
    put(lake, PLOTS, [*plots(3), {**plots(4)[3], "crop": "Rug"}], partition="2024")
    (lake.data / old.file).unlink()
    upload(dataset(), lake, database.url)
    after = row_versions(database)
    assert len(after) == 4 and [key for key in after if after[key] != before[key]] == ["2024p3"]


def test_maintenance_keeps_the_file_that_the_next_upload_compares_with(uploaded, lake, monkeypatch):
    monkeypatch.setattr(maintenance, "GRACE", timedelta(seconds=-5))
    sent = lake.state().versions["gold.plots", "2024"].file
    for count in (3, 4):
        put(lake, PLOTS, plots(count), partition="2024")
    assert len(maintenance.carry_out(lake, maintenance.plan(lake, lake.state().snapshot))) == 1
    assert lake.file(sent).exists()


def test_with_nothing_changed_nothing_is_written(uploaded, lake, database):
    put(lake, "silver.fields", [{"field_id": "a"}], partition="2024")
    database.sql(f"ALTER DATABASE {database.name} SET default_transaction_read_only = on")
    assert {report.outcome for report in upload(dataset(), lake, database.url)} == {Outcome.UNCHANGED}


def test_a_partition_may_become_empty(uploaded, lake, database):
    put(lake, PLOTS, [], partition="2024")
    upload(dataset(), lake, database.url)
    assert contents(database) == (0, 5)
    assert {report.outcome for report in upload(dataset(), lake, database.url)} == {Outcome.UNCHANGED}


def test_lost_and_stray_rows_are_put_right(uploaded, lake, database):
    query = "SELECT year, plot_id, crop, geometry FROM plots ORDER BY 2"
    before = database.sql(query)
    for damage in [
        "INSERT INTO plots VALUES (2024, 'stray'), (1999, 'stray')",
        "TRUNCATE plots",
        "ALTER TABLE plots DROP crop",
        "ALTER TABLE plots DROP plot_id",
        "DROP TABLE plots",
    ]:
        database.sql(damage)
        upload(dataset(), lake, database.url)
        assert database.sql(query) == before, damage


def test_columns_change_in_place_and_views_grants_and_policies_survive(uploaded, lake, database):
    database.sql("""
        CREATE VIEW ids AS SELECT plot_id FROM plots; GRANT INSERT ON plots TO authenticated;
        CREATE POLICY theirs ON plots FOR INSERT WITH CHECK (true)""")
    changes = {"crop": {"personal": True}, "cvr": {"type": "BIGINT"}}
    kept = [replace(column, **changes.get(column.name, {})) for column in PLOTS.columns]
    table = replace(PLOTS, columns=(*kept, Number("slope", doc="New.")))
    with pytest.raises(LandbrugetError, match="built without slope"):
        upload(dataset(table, TOTALS), lake, database.url)
    put(lake, table, [{**row, "slope": 2.5} for row in plots(5)], partition="2024")
    upload(dataset(table, TOTALS), lake, database.url)
    assert columns(database) == ["year", "plot_id", "cvr", "geometry", "slope"]
    assert database.sql("SELECT cvr, slope, count(*) FROM plots JOIN ids USING (plot_id) GROUP BY 1, 2") == [
        (25052943, 2.5, 5)
    ]
    database.sql("INSERT INTO plots VALUES (2024, 'theirs')", "authenticated")


def test_a_changed_key_is_taken_over(uploaded, lake, database):
    table = replace(TOTALS, columns=(*TOTALS.columns, Text("kind", doc="")), key=("kind",))
    put(lake, table, [{"cvr": "1", "kind": "a"}, {"cvr": "1", "kind": "b"}, {"kind": "c"}])
    upload(dataset(PLOTS, table), lake, database.url)
    assert database.sql("SELECT cvr, kind FROM totals ORDER BY 2") == [("1", "a"), ("1", "b"), (None, "c")]


def test_a_table_that_stops_being_public_goes_but_never_takes_a_view_with_it(uploaded, lake, database):
    private = dataset(PLOTS, replace(TOTALS, public=False))
    database.sql("CREATE VIEW ranking AS TABLE totals")
    with pytest.raises(LandbrugetError, match=r"view public\.ranking depends"):
        upload(private, lake, database.url)
    database.sql("DROP VIEW ranking")
    upload(private, lake, database.url)
    assert database.sql("SELECT to_regclass('totals')") == [(None,)]


def test_absent_postgis_is_created_or_else_the_message_says_how(lake, postgres):
    with postgres.copy("template0") as bare:
        with pytest.raises(LandbrugetError, match="CREATE EXTENSION postgis"):
            upload(dataset(), lake, bare.url)
        upload(dataset(), lake, bare.superuser_url)
        assert contents(bare) == (5, 5)
