from datetime import date

import pytest

from landbruget.runtime.errors import ReadError
from tests.support.lakes import query
from tests.support.maps import assert_as_generated, wire_frame
from tests.support.pipeline import demo_lake, import_files, run

LAYER = "theme_pdk_skovrejsningsomraade_vedtaget_v"


def test_unwanted_is_not_wanted_and_other_text_is_neither(tmp_path, world, replicas):
    lake = demo_lake(tmp_path)
    (report,) = run(lake, "afforestation", replicas)
    assert ["other than Ønsket" in note for note in report.notes if "repaired" not in note] == [True]
    assert_as_generated(lake, "silver.afforestation", world.layer("afforestation"))


def test_a_layer_without_the_designation_stops(tmp_path, replicas):
    replicas.fault("rename", layer=f"pdk:{LAYER}", attribute="omraadenavn", to="omrnavn")
    with pytest.raises(ReadError, match="Expected the attribute omraadenavn"):
        run(demo_lake(tmp_path), "afforestation", replicas)


def test_each_likely_form_of_the_date_is_read(lake, tmp_path, world):
    forms = ["20210314", "2021-03-14Z", "2021-03-14T00:00:00Z"]
    wire_frame(world, "afforestation", LAYER)[:3].assign(datovedt=forms).to_file(tmp_path / "zones.gpkg")
    import_files(lake, "afforestation", tmp_path / "zones.gpkg")
    assert query(lake, "SELECT adopted_on FROM silver.afforestation") == [{"adopted_on": date(2021, 3, 14)}] * 3


def test_a_layer_with_only_unforeseen_texts_is_loaded_without_a_designation(tmp_path, world, replicas):
    replicas.change(f"pdk:{LAYER}", "omraadenavn", "Positivområde", rows=len(world.layer("afforestation")))
    run(lake := demo_lake(tmp_path), "afforestation", replicas)
    assert query(lake, "SELECT DISTINCT designation FROM silver.afforestation") == [{"designation": None}]


def test_other_texts_are_counted_in_the_account(lake, tmp_path, world):
    texts = ["Ønsket", "Uønsket", "Neutralt", None]
    wire_frame(world, "afforestation", LAYER)[:4].assign(omraadenavn=texts).to_file(tmp_path / "zones.gpkg")
    (report,) = import_files(lake, "afforestation", tmp_path / "zones.gpkg")
    assert "1 row with a text other than Ønsket or Uønsket" in report.notes
