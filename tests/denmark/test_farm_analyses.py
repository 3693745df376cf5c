import pytest

from landbruget.demo.sources.farm_analyses import snapshot
from tests.support.lakes import query
from tests.support.maps import assert_as_generated, empty_columns, fetched, wire_frame, years
from tests.support.pipeline import import_files

FIELDS, SITES = "silver.analysis_fields", "silver.livestock_snapshots"


def test_two_digit_years_give_the_newest_fields_and_livestock(tmp_path, world, replicas):
    lake = fetched(tmp_path, "farm_analyses", replicas)
    assert years(lake, FIELDS) == years(lake, SITES) == [2024]
    assert_as_generated(lake, FIELDS, world.layer("farm_analyses", 2024))
    assert_as_generated(lake, SITES, snapshot(world, 2024), unserved=["stated_chr"])
    assert empty_columns(lake, FIELDS) == empty_columns(lake, SITES) == set()


def test_the_livestock_reaches_back_further_than_the_fields(tmp_path, replicas):
    lake = fetched(tmp_path, "farm_analyses", replicas, years=(2000,))
    assert (years(lake, FIELDS), years(lake, SITES)) == ([], [2000])


def test_an_owner_number_that_is_a_cpr_number_is_masked(tmp_path, replicas):
    replicas.change("Jordbrugsanalyser:Marker24", "EjerNr", 101019996, rows=2)
    lake = fetched(tmp_path, "farm_analyses", replicas)
    assert query(lake, f"SELECT count(*) AS n FROM {FIELDS} WHERE owner_number = '[CPR]'") == [{"n": 2}]


@pytest.mark.parametrize(
    ("species", "last_label", "counts", "animals"),
    [
        (12, "Køer", (5, 20, 70), 95),
        (13, "Får i alt", (30, 0, 45), 45),
        (31, "", (900, 0, 0), 900),
        (61, "Andre", (30, 0, 45), None),
    ],
)
def test_groups_are_added_only_where_they_divide_the_herd(lake, tmp_path, world, species, last_label, counts, animals):
    herd = {"DYRKODE": species, "BSTRTEKST4": last_label, **dict(zip(("BSTR1", "BSTR2", "BSTR4"), counts, strict=True))}
    wire_frame(world, "farm_analyses", "CHR24")[:1].assign(**herd).to_file(tmp_path / "CHR24.gpkg")
    import_files(lake, "farm_analyses", tmp_path / "CHR24.gpkg")
    assert query(lake, f"SELECT year, animals FROM {SITES}") == [{"year": 2024, "animals": animals}]
