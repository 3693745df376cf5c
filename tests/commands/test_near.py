"""The `near` command and the story of a school, on a worked example, and addresses against their replica."""

import json

import pyproj
import pytest
import shapely
from typer.testing import CliRunner

from cli.main import application
from landbruget.denmark import DENMARK, addresses
from landbruget.denmark.gold.exposure import sites
from landbruget.denmark.stories import STORIES
from landbruget.engine.enrich import enrich
from landbruget.export.snapshot import open_snapshot
from landbruget.export.stories import answer
from landbruget.lake.transaction import LakeTransaction
from landbruget.query.near.places import Place, from_coordinates
from landbruget.query.near.surroundings import Surroundings
from landbruget.runtime import duck
from landbruget.runtime.errors import FetchError, UsageError
from landbruget.schema.areas import Area
from tests.support.lakes import add, new_lake, only
from tests.support.models import SOUTH, WEST, strip

HERE = Place("here", WEST, SOUTH + 50)
FIRM = "99000015"


def point(east, **values):
    return {"geometry": shapely.Point(WEST + east, SOUTH + 50), **values}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The journals give 2024, the other party 2020, and nobody 2025. The school's grounds reach 30 m east."""
    lake = new_lake(tmp_path_factory.mktemp("near"))
    known = {"area_m2": 1e4, "bnbo_m2": 0.0, "crop_code": 1, "crop_name": "Vårbyg"}
    corner = shapely.box(WEST + 400, SOUTH + 450, WEST + 500, SOUTH + 550)  # within the box of 500 m, but 566 m away
    fields = [
        strip(100, 200, field_id="sprayed", cvr=FIRM, cvr_valid=True, **known | {"bnbo_m2": 5.0}),
        strip(300, 400, field_id="clean", **known),
        strip(500, 600, field_id="silent", **known),
        {"field_id": "corner", "geometry": corner, **known},
    ]
    statuses = {"sprayed": "allocated", "clean": "reported_unsprayed", "silent": "no_report", "corner": "no_report"}
    boxer = {"product_id": "1-211", "product_name": "Boxer", "unit": "l"}
    facility = {"is_playground": True}
    facilities = [point(10, facility_id="yard", **facility), point(-70, facility_id="park", **facility), point(-5)]
    school = point(-1, building_id="b", use_code=421, use_group="school", is_standing=True)
    with LakeTransaction(lake) as draft:
        add(draft, "gold.field_environment", fields, partition="2024")
        add(draft, "gold.field_environment", fields[:1], partition="2025", areas=[Area("Vest", (0, 0, WEST, 10**7))])
        reported = [{"field_id": key, "status": status, "year": 2024} for key, status in statuses.items()]
        add(draft, "gold.field_pesticides", reported, partition="2023")
        add(draft, "gold.companies", [{"cvr": FIRM, "name": "Demo ApS", "advertising_protected": True}])
        for year, key, basis in (("2023", "sprayed", "spray journals"), ("2019", "uuid", "Landbruget.dk")):
            sprayed = strip(100, 200, field_key=key, basis=basis, area_ha=1.0, crop_code=1, placed_share_of_rows=0.9)
            add(draft, "gold.sprayed_fields", [sprayed], partition=year)
            used = [{"field_key": key, "quantity": litres, **boxer} for litres in (1.0, 1.5)]
            add(draft, "gold.sprayed_field_products", [*used, {"field_key": key}], partition=year)
        add(draft, "silver.buildings", [school])
        add(draft, "silver.cadastre", [strip(-30, 30, bfe=7)])
        add(draft, "silver.outdoor_facilities", facilities)
        draft.commit("test")
    enrich(only(sites.MODEL), lake)
    return lake


def near(lake, year):
    with duck.connect("spatial") as con:
        things, notes = Surroundings(con, lake, lake.state(), HERE, 500).find(year)
    return [thing for thing in things if thing.year], " ".join(notes)


def test_the_command_lists_the_latest_estimate_with_unknown_fields_and_sites(built, monkeypatch):
    monkeypatch.setenv("LANDBRUGET_HOME", str(built.home.path))
    words = ["near", f"{HERE.x},{HERE.y}"]
    rows = json.loads(CliRunner().invoke(application("near"), [*words, "--format", "json"]).stdout)
    names = ("kind", "id", "distance_m", "year", "firm", "pesticide_use", "zones")
    assert [tuple(row[name] for name in names) for row in rows] == [
        ("field", "sprayed", 100, 2024, "Demo ApS", "estimated", "well protection zone (under 1%)"),
        ("field", "clean", 300, 2024, None, "none reported", None),
        ("field", "silent", 500, 2024, None, "unknown", None),
        ("school and playground", "7/1", 0, None, None, None, None),
        ("playground", "park", 70, None, None, None, None),
    ]
    assert rows[0]["estimated_products"] == "Boxer (1-211) 2.5 l; unknown product (no number) in an unknown amount"
    shown = CliRunner().invoke(application("near"), words).stdout
    assert all(text in shown for text in ("unknown for 1.", "Demo ApS *", "Not known for every field: carbon-rich"))


def test_the_other_partys_estimate_is_labelled_and_names_no_firm(built):
    (field,), notes = near(built, 2020)
    assert (field.kind, field.basis, field.cvr, field.distance_m) == ("sprayed field", "Landbruget.dk", None, 100)
    assert "no field map for 2020" in notes


def test_a_year_without_an_estimate_is_unknown_and_the_edge_of_an_area_is_told(built):
    (field,), notes = near(built, 2025)
    assert (field.pesticide_use, field.estimated_products) == ("unknown", None)
    assert "only for Vest" in notes
    with pytest.raises(UsageError, match="2020, 2024, 2025"):
        near(built, 2021)


@pytest.mark.parametrize(
    ("east", "title", "fields"),
    [
        (-60, "the school at here", [(70, "estimated"), (270, "none reported"), (470, "unknown")]),
        (1000, "of here", [(400, "unknown")]),
    ],
)
def test_the_story_measures_from_the_schools_grounds_if_there_is_a_school(built, east, title, fields):
    with open_snapshot(DENMARK, built) as snapshot:
        found = answer(snapshot, STORIES["school"], None, HERE._replace(x=WEST + east))
    assert found.title.endswith(f"{title}, 2024")
    assert [(row[0], row[4]) for row in found.rows] == fields
    products = {row[1]: row[-1] for row in found.rows if row[-1]}
    assert products == ({} if east > 0 else {"sprayed": "Boxer (1-211); unknown product (no number)"})


def test_coordinates_are_read_as_people_write_them():
    expected = pyproj.Transformer.from_crs(4326, 25832, always_xy=True).transform(12.57, 55.68)
    with duck.connect("spatial") as con:
        for text in ("12.57,55.68", "55.68, 12.57", "12,57 55,68", "55.68°N 12.57°E"):
            assert from_coordinates(con, text)[1:] == pytest.approx(expected, abs=0.01)
        for text in ("12.57", "2.35,48.85", "1,2,3", ""):
            with pytest.raises(UsageError):
                from_coordinates(con, text)


def test_an_address_is_taken_only_if_one_surely_fits(lake, world, replicas):
    def look_up(text, token=""):
        return addresses.look_up(lake.home, text, token, replicas.url)

    assert look_up("demovej 1 9999") == tuple(world.layer("addresses").to_pylist()[1].values())[1:]
    with pytest.raises(UsageError, match=r"\n  Demovej 1, 9998 Demoby\n  Demovej 1, 9999 Prøvested$"):
        look_up("Demovej 1")
    with pytest.raises(UsageError, match="Demovej 12, 9998"):
        look_up("Demo 12, 9998")
    with pytest.raises(UsageError, match="no address like"):
        look_up("Ingenvej 1")
    with pytest.raises(UsageError, match=r"no house number\. Give its street.*cannot be found by its name"):
        look_up("Demoby Skole")
    with pytest.raises(FetchError, match="address_token") as refused:
        look_up("Demovej 1", "hemmelig")
    assert "hemmelig" not in str(refused.value)
