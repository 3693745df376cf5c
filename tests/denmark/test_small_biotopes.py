from tests.support.maps import assert_as_generated, empty_columns, fetched, years

TABLE = "silver.small_biotopes"


def test_the_newest_year_names_applicant_and_scheme(tmp_path, world, replicas):
    lake = fetched(tmp_path, "small_biotopes", replicas)
    assert years(lake, TABLE) == [2025]
    assert_as_generated(lake, TABLE, world.layer("small_biotopes", 2025))


def test_an_earlier_year_has_only_areas(tmp_path, world, replicas):
    lake = fetched(tmp_path, "small_biotopes", replicas, years=(2023,))
    assert_as_generated(lake, TABLE, world.layer("small_biotopes", 2023))
    assert empty_columns(lake, TABLE) == {"cvr", "scheme"}
