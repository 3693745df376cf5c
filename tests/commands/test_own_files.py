"""`sql --with`: a user's workbook, CSV file or map, joined to the lake for one query."""

import json

import openpyxl
import pytest
import shapely
from pyproj import Transformer

from cli.query import sql
from landbruget.query.own_files import read_own_files
from landbruget.runtime.errors import LandbrugetError
from tests.commands.calling import call
from tests.support.lakes import new_lake, put


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("own"))
    field = {"field_id": "a", "cvr": "99000015", "geometry": shapely.box(500_000, 6_200_000, 500_100, 6_200_100)}
    put(lake, "silver.fields", [field], partition="2025")
    return lake.home


def asked(home, query, file):
    result = call(sql, home, query, "--with", f"mine={file}", "--format", "csv")
    return result.stdout.splitlines()[1:], result.stderr


def test_a_danish_csv_joins_on_its_cvr_numbers_however_they_are_typed(home, tmp_path):
    rows = ["DK 99 00 00 15;1.234,50;0101;01-02-2024", "99.000.015;-;0101;13-02-2024", "010101-9996;2,25;0147;"]
    text = "\r\n".join(["Mine tal", "", "CVR-nr.;Beløb;Kommune;Dato", *rows, "I alt;1.236,75;;"])
    (tmp_path / "a.csv").write_text(text, "cp1252")
    query = "SELECT count(*), sum(beløb), min(kommune), min(dato) FROM mine JOIN silver.fields USING (cvr)"
    found, said = asked(home, query, tmp_path / "a.csv")
    assert found == ["2,1234.5,0101,2024-02-01"]
    assert "3 rows of a.csv" in said
    assert "1 value that no firm can have" in said
    with pytest.raises(LandbrugetError, match="no other file"):
        asked(home, f"FROM read_csv('{tmp_path / 'a.csv'}')", tmp_path / "a.csv")


def test_a_workbooks_other_sheet_is_named_and_can_be_chosen(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Navn i CVR", "Ejers CVR", "CVR"], ["=1+1 ApS", 99000015.0, "99000023"]):
        book.active.append([str(cell).lstrip("=") if isinstance(cell, str) else cell for cell in row])
    other = book.create_sheet("Bøder")
    for row in (["Sag", "Bøde", "Sag"], ["a", 1.234, "b", "anket"]):
        other.append(row)
    book.save(tmp_path / "a.xlsx")
    first, second = read_own_files([f"a={tmp_path}/a.xlsx", f"b={tmp_path}/a.xlsx#bøder"])
    assert first.rows.to_pylist() == [{"Navn i CVR": "1+1 ApS", "Ejers CVR": "99000015", "cvr": "99000023"}]
    assert "Not read: Bøder" in first.summary
    assert second.rows.to_pylist() == [{"Sag": "a", "Bøde": 1.234, "Sag_": "b", "column_4": "anket"}]


def test_a_map_in_degrees_is_measured_in_the_lakes_metres(home, tmp_path):
    place = Transformer.from_crs(25832, 4326, always_xy=True).transform(500_350, 6_200_050)
    well = {"type": "Feature", "properties": {"CVR": 99000015}, "geometry": {"type": "Point", "coordinates": place}}
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [well]}))
    query = "SELECT round(ST_Distance(mine.geometry, fields.geometry), 2) FROM mine JOIN silver.fields USING (cvr)"
    assert asked(home, query, tmp_path / "a.geojson")[0] == ["250.0"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("99000015\n99000023\n", "a row of headers"),
        ("cvr,ha\n99000015,1.234\n", "could be 1.234 or 1234"),
        ("cvr,ha\n99000015,1,5\n", "Line 2 has more cells"),
        ("", "saw none"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_by_name(tmp_path, text, says):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(LandbrugetError, match=f"a.csv: .*{says}"):
        read_own_files([f"mine={tmp_path}/a.csv"])


def test_a_real_workbook_gives_its_known_sum(real_data):
    (aid,) = read_own_files([f"aid={real_data}/subsidies/Deminimis_stoette.xlsx"])
    assert (len(aid.rows), aid.rows["cvr"].null_count) == (13_520, 212)
    assert sum(aid.rows["Beløb"].to_pylist()) == pytest.approx(157_402_797.26, abs=0.005)
