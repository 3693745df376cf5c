"""Each format is read back by a program other than the one that wrote it."""

import csv
import json
import math
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import date

import geopandas
import openpyxl
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from pyproj import Transformer

from landbruget.export import tiles, workbook
from landbruget.export.formats import Format
from landbruget.export.run import ExportOptions, export
from landbruget.lake.stores import Folder
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import Column, Date, Flag, Integer, Number, Text
from tests.support.lakes import new_lake, put
from tests.support.showcase import synthetic
from tests.upload.farms import PLOTS, TOTALS, dataset, plots

TEXTS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "<r><t>x</t></r>", 'Vårbyg, "så"\nlinje', "http://a.example"]
KINDS = replace(
    TOTALS,
    name="gold.kinds",
    columns=(
        *TOTALS.columns,
        Text("text", doc="Text."),
        Integer("count", doc="A count."),
        Flag("flag", doc="A flag."),
        Date("day", doc="A day."),
        Column("codes", "VARCHAR[]", "A list."),
        Number("secret", doc="Personal.", personal=True),
    ),
)
FIRST = {"area_ha": -1.5, "count": 2**60, "flag": False, "day": date(2024, 3, 1), "codes": ["a", "b"], "secret": 7.0}
DATASET = dataset(PLOTS, KINDS)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = synthetic(new_lake(tmp_path_factory.mktemp("it's here!")))
    put(lake, "silver.fields", [{"field_id": "a", "geometry": plots(1)[0]["geometry"]}], partition="2024")
    put(lake, PLOTS, plots(3), partition="2024")
    put(lake, PLOTS, plots(2, "Hvede"), partition="2025", complete=False)
    put(lake, KINDS, [{"cvr": f"{n:08}", "text": text, **({} if n else FIRST)} for n, text in enumerate(TEXTS)])
    return lake


@pytest.fixture
def exported(lake, tmp_path):
    def run(form, *tables, **options):
        export(DATASET, lake, Folder(tmp_path), ExportOptions(Format(form), tables, **options))
        return tmp_path

    return run


def assert_credited(text):
    assert "SYNTHETIC DEMO DATA" in text
    assert "Grøn Arealomlægning" in text
    assert "CC0-1.0" in text


def test_geoparquet_has_its_crs_its_credit_and_only_public_columns(exported):
    path = exported("parquet") / "plots.parquet"
    frame = geopandas.read_parquet(path).sort_values(["year", "plot_id"])
    assert frame.crs.to_epsg() == 25832
    assert list(frame.columns) == ["year", "plot_id", "cvr", "crop", "geometry"]
    assert list(frame.year) == [2024] * 3 + [2025] * 2
    assert frame.geometry.iloc[1].equals(plots(2)[1]["geometry"])
    metadata = pq.read_metadata(path).metadata
    assert_credited(metadata[b"description"].decode())
    assert json.loads(metadata[b"landbruget"])["synthetic"] is True


def test_parquet_keeps_every_value_as_it_is(exported):
    rows = pq.read_table(exported("parquet") / "kinds.parquet").sort_by("cvr").to_pylist()
    assert [row["text"] for row in rows] == TEXTS
    assert rows[0] == {"cvr": "00000000", "text": "=1+1", **{k: v for k, v in FIRST.items() if k != "secret"}}


def test_a_geopackage_has_its_crs_its_credit_and_its_nulls(exported):
    out = exported("gpkg")
    with closing(sqlite3.connect(out / "plots.gpkg")) as database:
        srs, description = database.execute("SELECT srs_id, description FROM gpkg_contents").fetchone()
        (blob,) = database.execute("SELECT geom FROM plots WHERE plot_id = 'p1' AND year = 2025").fetchone()
    assert srs == 25832
    assert_credited(description)
    header_and_envelope = 8 + 32
    assert shapely.from_wkb(blob[header_and_envelope:]).equals(plots(2)[1]["geometry"])
    with closing(sqlite3.connect(out / "kinds.gpkg")) as database:
        rows = database.execute("SELECT cvr, area_ha, count, flag, day, codes FROM kinds ORDER BY cvr").fetchall()
    assert rows[:2] == [("00000000", -1.5, 2**60, 0, "2024-03-01", '["a","b"]'), ("00000001", *[None] * 5)]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_runs_no_formula_and_keeps_zeros_and_negative_numbers(exported):
    rows = read_csv(exported("csv") / "kinds.csv")
    assert [row["text"] for row in rows] == [f"'{text}" for text in TEXTS[:6]] + TEXTS[6:]
    assert [(row["cvr"], row["area_ha"]) for row in rows[:2]] == [("00000000", "-1.5"), ("00000001", "")]
    assert {row["synthetic"] for row in rows} == {"true"}


def test_csv_has_a_point_in_each_shape_and_a_credit_beside_it(exported):
    out = exported("csv")
    row = read_csv(out / "plots.csv")[0]
    point = Transformer.from_crs(4326, 25832, always_xy=True).transform(row["point_longitude"], row["point_latitude"])
    assert plots(1)[0]["geometry"].contains(shapely.Point(point))
    assert "owner" not in row
    assert_credited((out / "plots.csv.about.txt").read_text())


def test_only_a_file_that_rests_on_an_extract_says_so(exported):
    assert "extract" not in (exported("csv", "plots", year=2024) / "plots_2024.csv.about.txt").read_text()
    assert "extract" in (exported("csv", "plots", year=2025) / "plots_2025.csv.about.txt").read_text()


def test_real_data_is_not_marked_synthetic(tmp_path):
    put(real := new_lake(tmp_path), PLOTS, plots(1), partition="2024")
    export(DATASET, real, Folder(tmp_path / "out"), ExportOptions(Format.CSV))
    assert not any("synthetic" in path.read_text().lower() for path in (tmp_path / "out").iterdir())


def test_a_workbook_holds_text_as_text_and_no_formula(exported):
    path = exported("xlsx") / "kinds.xlsx"
    sheet, about = openpyxl.load_workbook(path).worksheets
    header, *rows = sheet.values
    assert header == ("cvr", "area_ha", "text", "count", "flag", "day", "codes")
    assert [row[2] for row in rows] == TEXTS
    assert rows[0][:2] + rows[0][3:5] == ("00000000", -1.5, str(2**60), False)
    assert rows[0][5].date() == date(2024, 3, 1)
    assert rows[1][1] is None
    xml = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in xml
    assert b"hyperlink" not in xml
    assert sheet.title.startswith("SYNTHETIC")
    assert_credited(" ".join(filter(None, (line for (line,) in about.values))))


def test_rows_past_the_limit_of_a_sheet_continue_on_the_next_and_say_so(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 4)
    (written,) = export(DATASET, lake, Folder(tmp_path), ExportOptions(Format.XLSX, ["kinds"]))
    *sheets, about = openpyxl.load_workbook(tmp_path / "kinds.xlsx").worksheets
    assert [sheet.title.removeprefix("SYNTHETIC ") for sheet in sheets] == ["rows 1-4", "rows 5-8", "rows 9-9"]
    assert [row[2] for sheet in sheets for row in list(sheet.values)[1:]] == TEXTS
    assert "over 3 sheets" in written.warning
    assert about["A1"].value == written.warning


def test_text_that_a_cell_would_cut_is_refused(tmp_path):
    put(lake := new_lake(tmp_path), KINDS, [{"cvr": "1", "text": "x" * 40_000}])
    with pytest.raises(LandbrugetError, match="more than a cell holds"):
        export(DATASET, lake, Folder(tmp_path / "out"), ExportOptions(Format.XLSX))
    assert not (tmp_path / "out").exists()


def read_tiles(path, layer, zoom):
    return pyogrio.read_dataframe(path, layer=layer, ZOOM_LEVEL=str(zoom), CLIP="NO").to_crs(25832)


def test_tiles_hold_each_year_apart_with_its_shapes_in_place(exported):
    out = exported("pmtiles")
    assert sorted(path.name for path in out.glob("*.pmtiles")) == ["plots_2024.pmtiles", "plots_2025.pmtiles"]
    found = read_tiles(out / "plots_2025.pmtiles", "plots", 13).dissolve("plot_id")
    assert list(found.crop) == ["Hvede"] * 2
    assert "owner" not in found
    assert found.geometry["p1"].hausdorff_distance(plots(2)[1]["geometry"]) < 1
    assert_credited(pyogrio.read_info(out / "plots_2025.pmtiles", layer="plots")["dataset_metadata"]["attribution"])


def test_every_zoom_accounts_for_all_the_land(tmp_path, monkeypatch):
    """Over 40 km, so that shapes cross the tiles' edges. One crosses itself."""
    monkeypatch.setattr(tiles, "SHAPES_A_PASS", 150)
    corners = [(500_000 + 1000 * x, 6_200_000 + 1000 * y) for x in range(40) for y in range(10)]
    shapes = [shapely.box(x, y, x + 200, y + 150) for x, y in corners]
    knot = shapely.Polygon([(500_000, 6_220_000), (540_000, 6_220_100), (540_000, 6_220_000), (500_000, 6_220_100)])
    rows = [{"plot_id": str(number), "geometry": shape} for number, shape in enumerate([*shapes, knot])]
    put(lake := new_lake(tmp_path), PLOTS, rows, partition="2024")
    export(DATASET, lake, Folder(tmp_path), ExportOptions(Format.PMTILES, file="all.pmtiles"))
    for zoom in range(4, 10):
        squares = read_tiles(tmp_path / "all.pmtiles", "overview", zoom)
        assert (squares.features.sum(), round(squares.area_ha.sum())) == (401, 1200)
    for zoom in range(10, 13):
        found = read_tiles(tmp_path / "all.pmtiles", "plots", zoom).dissolve("plot_id")
        assert len(found) == 401
        assert math.isclose(found.drop("400").area.sum(), 400 * 30_000, rel_tol=0.01)
