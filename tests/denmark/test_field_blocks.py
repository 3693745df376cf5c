import geopandas
import pytest
import shapely

from tests.support.lakes import query
from tests.support.maps import assert_as_generated, empty_columns, fetched, years
from tests.support.pipeline import import_files, run

TABLE = "silver.field_blocks"


def test_the_newest_year_is_fetched_and_every_field_lies_in_its_block(tmp_path, world, replicas):
    lake = fetched(tmp_path, "field_blocks", replicas)
    assert years(lake, TABLE) == [2026]
    assert_as_generated(lake, TABLE, world.layer("field_blocks", 2026))
    assert empty_columns(lake, TABLE) == {"tare_area_ha", "support_pct"}

    run(lake, "fields", replicas, years=(2026,))
    inside = f"""SELECT count(*) AS n FROM silver.fields f JOIN {TABLE} b USING (year, block_id)
        WHERE ST_Area(ST_Intersection(f.geometry, b.geometry)) > 0.99 * ST_Area(f.geometry)"""
    assert query(lake, inside) == query(lake, "SELECT count(block_id) AS n FROM silver.fields")


@pytest.mark.parametrize("year", [2005, 2017])
def test_older_years_have_other_attributes(tmp_path, world, replicas, year):
    lake = fetched(tmp_path, "field_blocks", replicas, years=(year,))
    assert_as_generated(lake, TABLE, world.layer("field_blocks", year))


@pytest.mark.parametrize(
    ("name", "key", "first", "other", "rows"),
    [
        ("field_blocks", "block_id", {"MARKBLOKNR": "1", "GEOMETRISK": 2}, {"GEOMETRISK": 1}, [("1", 2), ("1~2", 1)]),
        (
            "cadastre",
            "bfe",
            {"BFEnummer": 1, "registreringFra": "2026-02-01"},
            {"registreringFra": "2025-01-01"},
            [(1, 2)],
        ),
    ],
)
def test_pieces_are_joined_and_a_different_row_with_their_key_stops_nothing(
    lake, tmp_path, name, key, first, other, rows
):
    squares = [shapely.box(500_000 + west, 6_200_000, 500_100 + west, 6_200_100) for west in (0, 200, 400)]
    frame = geopandas.GeoDataFrame([first, first, first | other], geometry=squares, crs=25832)
    frame.to_file(tmp_path / "Markblokke_2025.gpkg")
    (report,) = import_files(lake, name, tmp_path / "Markblokke_2025.gpkg")
    assert [tuple(row.values()) for row in query(lake, f"SELECT {key}, area_ha FROM silver.{name} ORDER BY 1")] == rows
    assert any("of a different row" in note for note in report.notes) == (len(rows) > 1)
