import json
import unicodedata

import pyogrio
import pytest
import shapely

from landbruget.denmark.municipalities import find_area, municipalities
from landbruget.runtime.errors import UsageError

SPELLINGS = {
    "Lemvig": ["lemvig", " LEMVIG ", "Lemvig Kommune", "Lemvig municipality", "665", "0665", 665],
    "Aarhus": ["Århus", "arhus", unicodedata.normalize("NFD", "Århus")],
    "København": ["Københavns Kommune", "Koebenhavn", "Kobenhavn", "Köbenhavn", "Copenhagen"],
    "Ringkøbing-Skjern": ["Ringkøbing Skjern", "ringkoebing-skjern", "Ringkøbing\u2013Skjern"],
    "Høje-Taastrup": ["Høje Tåstrup"],
    "Vesthimmerlands": ["Vesthimmerland"],
    "Bornholm": ["Bornholms Regionskommune"],
    "Ærø": ["Aeroe", "aero"],
}


@pytest.mark.parametrize(("name", "given"), [(name, each) for name in SPELLINGS for each in SPELLINGS[name]])
def test_usual_spellings_name_the_municipality(name, given):
    assert find_area(given).name == name


def test_no_two_municipalities_are_taken_for_each_other():
    known = municipalities()
    assert len(known) == 99
    assert all(find_area(area.name) == find_area(code) == area for code, area in known.items())


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ("Lemvik", "The nearest: Lemvig"),
        ("Skjern", "The nearest: Ringkøbing-Skjern"),
        ("Kommune", "No municipality is called 'Kommune'"),
        ("666", "No municipality has the code 666"),
        ("", "Expected an area"),
        ("8.2,56.4,8.4", "Expected an area"),
        ("8,2;56,4;8,4;56,6", "Expected an area"),
        ("8.4,56.4,8.2,56.6", "west below east"),
        ("56.4,8.2,56.6,8.4", "longitude or easting first"),
        ("4,55,5,56", "does not lie in Denmark"),
        ("912000,7620000,935000,7660000", "does not lie in Denmark"),
    ],
)
def test_what_is_no_area_is_refused(given, says):
    with pytest.raises(UsageError, match=says):
        find_area(given)


def test_a_box_is_read_in_metres_or_degrees():
    assert find_area("[450000.5, 6250000, 460000.5, 6260000]").box == (450_000, 6_250_000, 460_001, 6_260_000)
    # The zone's central meridian is 9° east, and 56° north lies 6,206,079.6 m up on it.
    assert find_area("9 56 9.1 56.1").box[:2] == pytest.approx((500_000, 6_206_079), abs=1)


def test_each_box_holds_its_municipality(real_data):
    stated = json.loads((real_data / "admin/dawa_kommuner.json").read_bytes())
    assert {each["kode"]: each["navn"] for each in stated} == {c: a.name for c, a in municipalities().items()}
    outlines = pyogrio.read_dataframe(real_data / "admin/dagi_kommuner_2014.geojson").to_crs(25832)
    for code, islands in outlines.groupby("KOMKODE"):
        box = shapely.box(*find_area(code).box)
        assert islands.intersection(box).area.sum() > 0.99 * islands.area.sum(), code
