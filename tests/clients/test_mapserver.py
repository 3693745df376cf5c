import shutil
from io import BytesIO

import pyogrio
import pytest
from lxml import etree

from landbruget.clients.wfs import Wfs
from landbruget.runtime.errors import RefusedError
from tests.support.mapserver import mapserver


@pytest.fixture
def shapefile(real_data, tmp_path):
    shutil.unpack_archive(real_data / "fields/Marker_2024.zip", tmp_path)
    return tmp_path / "Marker_2023.shp"


def keys(page):
    if page.format == "geojson":
        frame = pyogrio.read_dataframe(BytesIO(page.body))
        return list(zip(frame.Journalnr, frame.Marknr, strict=True))
    features = etree.fromstring(page.body).iterfind("{*}member/*")
    return [(feature.findtext("{*}Journalnr"), feature.findtext("{*}Marknr")) for feature in features]


@pytest.mark.parametrize(
    ("suffix", "options", "sort_by", "format", "how"),
    [
        (".shp", {"encoding": "LATIN1"}, "Marknr", "gml", "would not sort"),
        (".gpkg", {"feature_id": "serial"}, "serial", "gml", "100 distinct ids"),
        (".gpkg", {"feature_id": "Marknr"}, "absent", "gml", "second reading"),
        (".gpkg", {"json": True}, None, "geojson", "100 distinct by content"),
    ],
)
def test_a_capped_mapserver_gives_every_field(
    shapefile, tmp_path, session, pages, suffix, options, sort_by, format, how
):
    fields = pyogrio.read_dataframe(shapefile)
    pyogrio.write_dataframe(fields.assign(serial=range(100)), shapefile.with_suffix(".gpkg"))
    with mapserver(tmp_path, shapefile.with_suffix(suffix), "Marker_2023", **options) as url:
        proof = Wfs(url, "Marker:Marker_2023", "geojson", sort_by).fetch(session, pages, lambda *_: None)
    fetched = [key for name in proof.pages for key in keys(pages.get(name))]
    assert sorted(fetched) == sorted(zip(fields.Journalnr, fields.Marknr, strict=True))
    assert (proof.rows, {page.format for page in pages.kept.values()}) == (100, {format})
    assert how in proof.how


def test_mapserver_has_no_trusted_count_and_names_the_layer_it_has(shapefile, tmp_path, session):
    with mapserver(tmp_path, shapefile, "Marker_2023", encoding="LATIN1") as url:
        assert Wfs(url, "Marker_2023").count(session) is None
        with pytest.raises(RefusedError, match=r"no layer Marker:Marker_2024.*'ms:Marker_2023'"):
            Wfs(url, "Marker:Marker_2024", "geojson").count(session)
