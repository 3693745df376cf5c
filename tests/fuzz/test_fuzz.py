"""A short form of the fuzzer, and each kind of fault that it has found."""

import io
import json
import struct
import zipfile
from collections import Counter

import pyarrow as pa
import pytest
import shapely

from landbruget.clients.scans import scan_esri
from landbruget.denmark.sources.companies.accounts import figures
from landbruget.geometry.prepare import prepare
from landbruget.readers.jsonstat import read_cube
from landbruget.readers.layers import typed_rows
from landbruget.readers.sheets import sheets
from landbruget.readers.wkt import with_shapes
from landbruget.runtime.errors import FetchError, ReadError
from landbruget.schema.feeds import Records
from landbruget.schema.wkb import from_wkb
from tests.fuzz import documents, maps
from tests.fuzz.run import TARGETS, case, outcome
from tests.readers import test_rds
from tests.readers.test_tables import with_sheet

CASES = 80


def cells(body):
    return [block.row(n) for sheet in sheets(body, bool) for block in sheet.blocks for n in range(len(block))]


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_input_gives_a_clear_error_or_a_right_answer(target):
    tally = Counter(outcome(case(target, 0, number)[1]) for number in range(CASES))
    assert tally["confirmed"] > 3 and tally["refused"] > 3


@pytest.mark.parametrize(
    "header",
    [
        struct.pack("<BII", 1, 7, 1),
        struct.pack(">BII", 0, 7, 1),
        struct.pack("<BII", 1, 1007, 1),
        struct.pack("<BII", 1, 12, 1),
        struct.pack("<BIII", 1, 0xA0000007, 25832, 1),
        struct.pack("<BII", 1, 7, 2) + shapely.Point(1, 2).wkb,
    ],
)
def test_wkb_that_nests_without_end_is_rejected_in_every_spelling(header):
    deep = pa.array([header * 200_000 + maps.DONUT.wkb])
    assert prepare(deep, "EPSG:25832", "any")["problem"].to_pylist() == ["malformed geometry"]
    passed_on = typed_rows([], pa.array([1]), deep, None, typed=False)["_geometry"]
    assert prepare(passed_on, "EPSG:25832", "any")["geometry"].to_pylist() == [None]


@pytest.mark.parametrize(
    "form", [{"flavor": "iso"}, {"byte_order": 0}, {"include_srid": True}, {"output_dimension": 2}]
)
def test_wkb_that_is_wide_but_shallow_is_read(form):
    wide = shapely.set_srid(shapely.force_3d(shapely.GeometryCollection((maps.AREAS + maps.OTHERS) * 400)), 25832)
    (read,), _ = from_wkb(pa.array([shapely.to_wkb(wide, **form)]), "ignore")
    assert shapely.equals_exact(read, wide)


@pytest.mark.parametrize("text", ["CIRCULARSTRING (0 0, 1 1)", "CompoundCurve (" * 200_000], ids=["arc", "deep"])
def test_a_broken_curve_in_wkt_rejects_its_own_row_only(text):
    rows = with_shapes(Records(pa.table({"a": ["", ""]})), [text, "POINT (1 2)"], "EPSG:25832").rows
    assert rows["_problem"].to_pylist() == ["malformed geometry", None]


def test_an_esri_page_whose_attributes_are_no_object_is_broken():
    with pytest.raises(FetchError, match="Esri JSON features"):
        scan_esri(b'{"features": [{"attributes": [1]}]}', "OBJECTID")


def test_a_ring_whose_first_repair_is_invalid_ends_valid_with_its_area():
    ring = [(0.3001602173, 0.1), (0.3, 0.3), (0.3, 0.2), (0.2, 0.2), (0.3, 0.4), (0.3, 0.1)]
    given = shapely.Polygon([(500_000 + x, y) for x, y in ring])
    result = shapely.from_wkb(prepare(pa.array([given.wkb]), "EPSG:25832", "polygon")["geometry"][0].as_py())
    assert result.is_valid and result.area == pytest.approx(0.1 * 0.2 / 2 + 0.00016 * 0.2 / 2)


def test_a_negative_zero_gives_the_same_bytes_as_zero():
    points = pa.array([shapely.Point(-0.0, 1).wkb, shapely.Point(0, 1).wkb])
    assert len(prepare(points, "EPSG:25832", "point")["geometry"].unique()) == 1


def test_a_curve_inside_a_collection_rejects_its_own_row_only():
    column = pa.array([struct.pack("<BIIBII6d", 1, 7, 1, 1, 8, 3, 0, 0, 1, 1, 2, 0), maps.DONUT.wkb])
    passed_on = typed_rows([], pa.array([1, 2]), column, None, typed=False)["_geometry"]
    assert prepare(passed_on, "EPSG:25832", "polygon")["problem"].is_valid().to_pylist() == [True, False]


def test_coordinates_that_would_overflow_the_repair_are_impossible():
    bow_tie = shapely.Polygon([(0, 0), (1e300, 1e300), (1e300, 0), (0, 1e300)])
    assert prepare(pa.array([bow_tie.wkb]), "EPSG:25832", "polygon")["problem"][0].as_py() == "impossible coordinates"


def test_an_instruction_inside_an_xbrl_figure_does_not_cut_it_short():
    assert figures(documents.REPORT.replace(b">800<", b">8<?p?>00<"), {})["Assets"] == "800.0"


@pytest.mark.parametrize("place", [0, 7, 1.5])
def test_a_cube_whose_index_is_no_numbering_is_refused(place):
    dataset = json.loads(documents.CUBE)
    dataset["dimension"]["Tid"]["category"]["index"]["2024"] = place
    with pytest.raises(ReadError, match="numbered from 0"):
        read_cube(dataset)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="b"><v>true</v></c>', "true"),
        ('<c t="b"><v> 1 </v></c>', "true"),
        ("<c><v>1<!--c-->&#50;</v></c>", "12"),
        ("<c><is><t>Sø</t></is></c>", "Sø"),
        ('<c t="inlineStr"><v>Sø</v></c>', "Sø"),
        ('<c t="unknown"><v>Sø</v></c>', "Sø"),
        ("<c><v>a\u030a</v></c>", "\u00e5"),
    ],
)
def test_a_workbook_cell_is_neither_lost_nor_misread(cell, text):
    assert cells(with_sheet(f"<row>{cell}</row>")) == [[text]]


@pytest.mark.parametrize("rows", ["<row>{0}{0}</row>", '<row r="1">{0}</row><row r="1">{0}</row>'])
def test_a_workbook_with_a_cell_twice_is_refused(rows):
    with pytest.raises(ReadError, match="twice"):
        cells(with_sheet(rows.format('<c r="A1"><v>1</v></c>')))


@pytest.mark.parametrize("number", [9852, 16062])
def test_a_date_cell_that_only_python_takes_for_a_number_is_refused(number):
    """They hold an Arabic digit and `1_0`."""
    assert outcome(case("xlsx", 2027, number)[1]) == "refused"


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_member_is_refused_under_every_compression(method):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("a.csv", "a;b\n" * 99)
    with pytest.raises(ReadError, match="damaged"):
        cells(file.getvalue()[:44] + b"\xff" * 8 + file.getvalue()[52:])


@pytest.mark.parametrize(("state", "why"), [((4e8, 0, 1), "limit"), ((1000, 1e25, 1), "damaged")])
def test_a_sequence_in_an_rds_file_cannot_unfold_without_bounds(state, why):
    vector = test_rds.by_r("altrep_compact_intseq")
    ends = struct.pack(">3d", 1000, 0, 1)
    with pytest.raises(ReadError, match=why):
        test_rds.read(test_rds.framed(vector.replace(ends, struct.pack(">3d", *state))))


def test_a_factor_code_without_a_level_is_damage_and_not_a_missing_value():
    damaged = test_rds.by_r("dataframe").replace(struct.pack(">4i", 3, 1, 2, 2), struct.pack(">4i", 3, 0, 2, 2))
    with pytest.raises(ReadError, match="damaged"):
        test_rds.read(damaged)


def test_an_rds_file_that_repeats_a_column_name_is_refused():
    with pytest.raises(ReadError, match="repeats"):
        test_rds.read(test_rds.rds(pa.table([["a"], ["b"]], ["x", "x"])))
