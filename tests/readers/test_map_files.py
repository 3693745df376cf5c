import json
import random
import sqlite3
import struct
import zipfile
from contextlib import closing, suppress
from datetime import UTC, datetime

import geopandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from landbruget.readers import tree
from landbruget.readers.files import read_file
from landbruget.readers.geojson import read_geojson
from landbruget.readers.gml import read_gml
from landbruget.readers.sidecars import companions
from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError
from tests.readers.writers import UTM, column, geojson_page, gml_geometry, gml_page, named_crs, shapes, tag

BOXES = [shapely.box(500000 + n, 6200000, 500001 + n, 6200001, ccw=False) for n in range(3)]
CROPS = ["Vårbyg", "Græs på Ærø", None]
SUFFIXES = ["shp", "gpkg", "fgb", "geojson", "gml", "parquet"]
ROUNDS = 60


def save(path, geometry=BOXES, crs=25832, **options):
    values = {"Afgrøde": CROPS, "kode": [1, 11, 252], "areal": [1.5, 10257883.0, None], "cvr": ["007", "", "1"]}
    frame = geopandas.GeoDataFrame(values, geometry=geometry, crs=crs)
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".parquet":
        frame.rename_geometry("omrids").to_parquet(path, **options)
    else:
        frame.to_file(path, **options, **({"SPATIAL_INDEX": "NO"} if path.suffix == ".fgb" else {}))
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def only(path, **options):
    (records,) = read_file(path, **options)
    return records


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_same_flat_rows(tmp_path, suffix):
    path = save(tmp_path / "saved" / f"Marker.{suffix}", shapely.force_3d(BOXES, 5))
    path = path.parent.rename(tmp_path / "odd! name") / path.name
    before = set(path.parent.iterdir())
    records = only(path)
    assert (records.layer, records.crs) == ("Marker", "EPSG:25832")
    assert records.rows.drop(["_id"]).to_pydict() == {
        "Afgrøde": CROPS,
        "kode": ["1", "11", "252"],
        "areal": ["1.5", "10257883", None],
        "cvr": ["007", None, "1"],
        "_geometry": [box.wkb for box in BOXES],
        "_problem": [None] * 3,
    }
    assert set(path.parent.iterdir()) == before


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "fgb", "geojson", "parquet"])
def test_typed_attributes_keep_their_types(tmp_path, suffix):
    records = only(save(tmp_path / f"a.{suffix}"), typed=True)
    assert column(records, "kode") == [1, 11, 252]
    assert column(records, "areal") == [1.5, 10257883.0, None]
    assert (column(records, "cvr")[0], column(records, "Afgrøde")) == ("007", CROPS)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_missing_system_is_not_guessed(tmp_path, suffix):
    assert only(save(tmp_path / f"a.{suffix}", crs=None)).crs is None


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_latitude_in_x_is_turned_round(tmp_path, suffix):
    records = only(save(tmp_path / f"a.{suffix}", [shapely.Point(56, 10)] * 3, 4326))
    assert (records.crs, shapes(records)) == ("EPSG:4326", [shapely.Point(10, 56)] * 3)


@pytest.mark.parametrize(
    ("encoding", "label"),
    [(encoding, label) for encoding in ("UTF-8", "ISO-8859-1") for label in (None, "UTF-8", "1252")]
    + [("CP865", "865")],
)
def test_danish_letters_survive_a_missing_or_stale_code_page(tmp_path, encoding, label):
    path = save(tmp_path / "a.shp", encoding=encoding)
    path.with_suffix(".cpg").unlink(missing_ok=True)
    if label:
        path.with_suffix(".cpg").write_text(label)
    assert column(only(path), "Afgrøde") == CROPS


def test_a_zip_made_on_any_desktop_is_read(tmp_path):
    parts = {file.suffix: file.read_bytes() for file in save(tmp_path / "a.shp").parent.iterdir()}
    members = {"__MACOSX/data/._Marker.shp": b"junk", "metadata.xml": "<metadata/>", "Læs mig.txt": "Hej"}
    members |= {f"data/2023/Marker{suffix.upper()}": content for suffix, content in parts.items()}
    members |= {f"..\\..\\Blokke{suffix}": content for suffix, content in parts.items()}
    path = zipped(tmp_path / "DOWNLOAD.ZIP", members | {"data/2023/Marker.shp.xml": "<!DOCTYPE metadata><metadata/>"})
    assert [(records.layer, records.crs) for records in read_file(path, layers=["other"])] == [
        ("Marker", "EPSG:25832"),
        ("Blokke", "EPSG:25832"),
    ]
    assert shapes(only(path, layers=["blokke"])) == BOXES


def test_accents_stored_apart_are_joined(tmp_path):
    path = zipped(tmp_path / "a.zip", {"a\u030a.json": geojson_page((BOXES[0], {"n": "Va\u030arbyg"}), name="a\u030a")})
    records = only(path)
    assert (records.layer, column(records, "n")) == ("å", ["Vårbyg"])


def test_companions_are_found_in_any_case(tmp_path):
    for name in ("a.b.shp", "a.b.SHX", "A.B.dbf", "a.b.prj", "a.dbf", "a.b.txt"):
        (tmp_path / name).touch()
    assert {file.name for file in companions(tmp_path / "a.b.shp")} == {"a.b.SHX", "A.B.dbf", "a.b.prj"}
    assert companions(tmp_path / "a.b.geojson") == []


def test_a_geopackage_gives_its_layers_with_geometry_and_their_keys(tmp_path):
    path = save(tmp_path / "a.gpkg", layer="Marker", FID="kode")
    save(path, layer="Blokke")
    fields, blocks = read_file(path)
    assert (fields.layer, blocks.layer) == ("Marker", "Blokke")
    assert column(fields, "kode") == column(fields, "_id") == ["1", "11", "252"]


def test_a_broken_curve_in_a_geopackage_is_one_problem_row(tmp_path):
    path = save(tmp_path / "a.gpkg", SPATIAL_INDEX="NO")
    arc = b"GP\0\1" + struct.pack("<iBII4d", 25832, 1, 8, 2, 0, 0, 1, 1)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE a SET geom = ? WHERE fid = 2", [arc])
    records = only(path)
    assert shapes(records) == [BOXES[0], None, BOXES[2]]
    assert column(records, "_problem") == [None, "the geometry is malformed", None]


def test_geoarrow_parquet_with_bounding_boxes_is_read(tmp_path):
    records = only(save(tmp_path / "a.parquet", geometry_encoding="geoarrow", write_covering_bbox=True))
    assert shapes(records) == BOXES
    assert "bbox" not in records.rows.column_names


def test_parquet_with_only_a_logical_type_is_read(tmp_path):
    path = tmp_path / "a.parquet"
    query = f"SELECT '{BOXES[0].wkt}'::GEOMETRY('EPSG:25832') AS outline, [1, 2] AS list, 1.50 AS amount"
    duck.connect("spatial").execute(f"COPY ({query}) TO '{path}' (GEOPARQUET_VERSION 'NONE')")
    assert b"geo" not in (pq.read_metadata(path).metadata or {})
    records = only(path)
    assert (records.crs, shapes(records)) == ("EPSG:25832", BOXES[:1])
    assert (column(records, "list"), column(records, "amount")) == (["[1,2]"], ["1.50"])


def test_a_large_table_comes_in_batches_with_distinct_ids(tmp_path):
    moment = datetime(2024, 10, 22, 13, 14, 5, tzinfo=UTC)
    table = pa.table({"g": [BOXES[0].wkb] * 25_000, "at": pa.array([moment] * 25_000, pa.timestamp("ms", "UTC"))})
    geo = {"primary_column": "g", "columns": {"g": {"encoding": "WKB"}}}
    pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), tmp_path / "a.parquet")
    batches = list(read_file(tmp_path / "a.parquet"))
    assert [len(records.rows) for records in batches] == [10_000, 10_000, 5_000]
    assert len({one for records in batches for one in column(records, "_id")}) == 25_000
    assert (batches[0].crs, column(batches[0], "at")[0]) == ("EPSG:4326", "2024-10-22T13:14:05.000Z")


FEATURES = [(BOXES[n % 3], {"navn": f"Ærø {n}", "GB": True}) for n in range(12)]
GML = gml_page(
    *(
        tag("a:navn", f"<![CDATA[{values['navn']}]]>") + tag("a:geom", gml_geometry(shape, f'srsName="{UTM}"'))
        for shape, values in FEATURES
    )
)
GEOJSON = geojson_page(*FEATURES, crs=named_crs())


@pytest.mark.parametrize(("name", "body", "read"), [("a.gml", GML, read_gml), ("a.json", GEOJSON, read_geojson)])
def test_windows_may_end_anywhere(tmp_path, monkeypatch, name, body, read):
    (tmp_path / name).write_bytes(body)
    for size in (1, *range(1000, 1400, 7)):
        monkeypatch.setattr(tree, "WINDOW_BYTES", size)
        batches = list(read_file(tmp_path / name))
        assert len(batches) > 1
        assert pa.concat_tables(records.rows for records in batches) == read(body).rows
        assert {(records.layer, records.crs) for records in batches} == {("Marker", "EPSG:25832")}


@pytest.mark.parametrize(("name", "body"), [("a.gml", GML), ("a.json", GEOJSON)])
def test_a_cut_file_is_refused_before_any_row_is_given(tmp_path, monkeypatch, name, body):
    monkeypatch.setattr(tree, "WINDOW_BYTES", 1000)
    (tmp_path / name).write_bytes(body[:-200])
    with pytest.raises(ReadError, match=f"{name}: .* ends before"):
        next(read_file(tmp_path / name))


@pytest.mark.parametrize("suffix", [*SUFFIXES, "shx", "dbf"])
def test_no_cut_file_passes_for_a_whole_one(tmp_path, suffix):
    path = save(tmp_path / f"a.{suffix if suffix in SUFFIXES else 'shp'}")
    cut = path.with_suffix(f".{suffix}")
    body = cut.read_bytes()
    for length in (0, 50, len(body) // 2, len(body) - 40):
        cut.write_bytes(body[:length])
        with pytest.raises(ReadError, match=path.name):
            list(read_file(path))


def test_flatgeobuf_cut_between_two_features_is_refused(tmp_path):
    path = save(tmp_path / "a.fgb")
    body = path.read_bytes()
    end = 12 + int.from_bytes(body[8:12], "little")
    path.write_bytes(body[: end + 4 + int.from_bytes(body[end : end + 4], "little")])
    with pytest.raises(ReadError, match=r"a\.fgb"):
        list(read_file(path))


def test_an_error_gives_its_place_in_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "WINDOW_BYTES", 1000)
    at = GEOJSON.rindex(b"true")
    (tmp_path / "a.json").write_bytes(GEOJSON[:at] + b"x" + GEOJSON[at:])
    with pytest.raises(ReadError, match=f"byte {at:,}"):
        only(tmp_path / "a.json")


def test_a_shapefile_without_its_table_is_refused(tmp_path):
    save(tmp_path / "a.shp").with_suffix(".dbf").unlink()
    with pytest.raises(ReadError, match=r"a\.shp: .*\.dbf is missing"):
        only(tmp_path / "a.shp")


@pytest.mark.parametrize("suffix", [*SUFFIXES, "vrt", "zip"])
def test_a_file_that_points_to_another_is_not_followed(tmp_path, suffix):
    source = tag("SrcDataSource", save(tmp_path / "private.gpkg"))
    (tmp_path / f"a.{suffix}").write_text(tag("OGRVRTDataSource", tag("OGRVRTLayer", source, 'name="private"')))
    with pytest.raises(ReadError, match=f"a.{suffix}: Expected"):
        only(tmp_path / f"a.{suffix}")


def test_a_zip_bomb_is_refused(tmp_path):
    with pytest.raises(ReadError, match="500 times its own size"):
        only(zipped(tmp_path / "a.zip", {"a.geojson": b" " * 70 * 2**20}))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"notes.txt": "x"}, "a.zip: Expected features with geometry"),
        ({"inner.zip": "x"}, "inner.zip: .* another archive"),
        ({"whole.json": GEOJSON, "in/cut.xml": GML[:-50]}, "a.zip: in/cut.xml: .* ends before"),
    ],
)
def test_a_zip_is_never_read_in_part(tmp_path, members, message):
    with pytest.raises(ReadError, match=message):
        only(zipped(tmp_path / "a.zip", members))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("suffix", ["zip", "parquet", "topojson", "shp", "fgb", "gpkg"])
def test_a_damaged_file_gives_an_error_or_rows(tmp_path, suffix):
    path, rng = tmp_path / f"a.{suffix}", random.Random(3)
    if suffix == "zip":
        zipped(path, {"a.json": GEOJSON})
    elif suffix == "topojson":
        objects = {"a": {"type": "GeometryCollection", "geometries": [{"type": "Polygon", "arcs": [[0, -2]]}]}}
        arcs = [[[0, 0], [4, 0], [4, 4]], [[0, 0], [4, 4]]]
        path.write_text(json.dumps({"type": "Topology", "objects": objects, "arcs": arcs}))
        assert shapes(only(path)) == [shapely.Polygon([(0, 0), (4, 0), (4, 4)])]
    else:
        save(path)
    body = path.read_bytes()
    for _ in range(ROUNDS):
        at = rng.randrange(len(body))
        path.write_bytes(body[:at] + bytes([body[at] ^ 1 << rng.randrange(8)]) + body[at + 1 :])
        with suppress(ReadError):
            for records in read_file(path):
                records.rows.validate(full=True)
