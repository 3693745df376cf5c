from tests.support.lakes import query
from tests.support.maps import assert_as_generated, empty_columns, fetched, years
from tests.support.pipeline import run

TABLE = "silver.organic_areas"


def test_the_newest_three_years_are_fetched_and_each_area_is_a_field(tmp_path, world, replicas):
    lake = fetched(tmp_path, "organic_areas", replicas)
    assert years(lake, TABLE) == [2022, 2023, 2024]
    assert_as_generated(lake, TABLE, world.layer("organic_areas", 2024), "year = 2024")
    assert empty_columns(lake, TABLE) == set()

    run(lake, "fields", replicas, years=(2024,))
    same = f"""SELECT count(*) AS n FROM {TABLE} o JOIN silver.fields f USING (year, journal_number)
        WHERE ST_Equals(o.geometry, f.geometry)"""
    assert query(lake, same) == [{"n": len(world.layer("organic_areas", 2024))}]


def test_the_application_had_another_name_in_2019(tmp_path, world, replicas):
    lake = fetched(tmp_path, "organic_areas", replicas, years=(2019,))
    assert_as_generated(lake, TABLE, world.layer("organic_areas", 2019))
