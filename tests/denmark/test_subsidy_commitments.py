import pytest

from landbruget.demo.sources.subsidy_commitments import SCHEMES, commitments
from landbruget.runtime.errors import GateError
from tests.support.lakes import query
from tests.support.maps import assert_as_generated, fetched, wire_frame, years
from tests.support.pipeline import import_files

NAME = "subsidy_commitments"


def held(lake):
    return {scheme: years(lake, f"silver.{scheme}_commitments") for scheme in SCHEMES}


def test_each_scheme_gets_its_own_newest_year(tmp_path, world, replicas):
    lake = fetched(tmp_path, NAME, replicas)
    assert held(lake) == {"organic": [2024], "grassland": [2024], "environmental": [2023]}
    for scheme, (year,) in held(lake).items():
        assert_as_generated(lake, f"silver.{scheme}_commitments", commitments(world, scheme, year), unserved=["scheme"])


def test_both_date_forms_are_read_and_the_code_outlives_lost_letters(tmp_path, world, replicas):
    lake = fetched(tmp_path, NAME, replicas, years=(2021, 2022))
    for scheme, year in [("environmental", 2021), ("grassland", 2022)]:
        truth = commitments(world, scheme, year)
        assert_as_generated(lake, f"silver.{scheme}_commitments", truth, f"year = {year}", ["scheme"])
    grazed = "SELECT DISTINCT measure FROM silver.grassland_commitments WHERE measure_code = 66 ORDER BY 1"
    assert [row["measure"][:9] for row in query(lake, grazed)] == ["66 Afgr?s", "66 Afgræs"]


def test_a_year_that_one_scheme_lacks_loads_the_others(tmp_path, replicas):
    lake = fetched(tmp_path, NAME, replicas, years=(2024,))
    assert held(lake) == {"organic": [2024], "grassland": [2024], "environmental": []}


def test_a_grassland_file_that_looks_organic_is_refused(lake, tmp_path, world):
    frame = wire_frame(world, NAME, "Tilsagn_til_pleje_af_graes_2015-2020_2024")
    frame.drop(columns="Graesnings").to_file(tmp_path / "2024.gpkg")
    with pytest.raises(GateError, match="no other scheme's measures"):
        import_files(lake, NAME, tmp_path / "2024.gpkg")
