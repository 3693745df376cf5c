"""Files of the sources that also have a service: saved searches, series of years, and maps in folders."""

import json
import shutil
import zipfile

import pytest
from shapely import box

from landbruget.charities import CHARITIES
from landbruget.demo.documents import workbook
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.runtime.errors import GateError, ReadError
from tests.support.files import C, cells, table
from tests.support.lakes import values
from tests.support.pipeline import import_features, import_files

SERIES = {
    "statistics": ("OMRÅDE;AFGRØDE;MÆNGDE4;TID;INDHOLD", "Hele landet;Byg;Udbytte;{};70,5", "year"),
    "surface_water_chemistry": (
        "StedID;Medie;Dato;Stofparameter;Resultat-attribut;Resultat;Enhed;x-koordinat;y-koordinat",
        "1;Sø;{}-05-02;Bly;<;0,5;µg/l;500000;6200000",
        "year(sampled_at_local)",
    ),
}


def series(path, source, *years):
    header, row, _ = SERIES[source]
    text = table(header, *map(row.format, years))
    path.write_bytes(workbook({"Ark1": cells(text)}) if path.suffix == ".xlsx" else text.encode())
    return path


def years(lake, source):
    return [year for (year,) in values(lake, f"SELECT {SERIES[source][2]} FROM silver.{source} ORDER BY 1")]


@pytest.mark.parametrize("source", SERIES)
def test_an_import_into_a_series_removes_no_year_unless_the_loss_is_accepted(lake, tmp_path, source):
    import_files(lake, source, series(tmp_path / "HST77.csv", source, 2021, 2022))
    import_files(lake, source, series(tmp_path / "HST77.xlsx", source, 2021, 2022, 2023))
    later = series(tmp_path / "HST77.csv", source, 2023, 2024)
    with pytest.raises(GateError, match=r"it would remove 2021, 2022.*give the file again with --accept-loss"):
        import_files(lake, source, later)
    clean(DENMARK.source(source), lake, replay=True)
    assert years(lake, source) == [2021, 2022, 2023]
    import_files(lake, source, later, accept_loss=True)
    assert years(lake, source) == [2023, 2024]


def test_a_copy_of_a_statbank_table_is_known_and_json_without_cells_is_named(lake, tmp_path):
    (tmp_path / "info.json").write_text('{"variables": []}')
    copy = series(tmp_path / "Kopi af HST77.csv", "statistics", 2022)
    (report,) = import_files(lake, "statistics", copy, tmp_path / "info.json")
    assert (report.partition, report.unread) == ("hst77", ("JSON without cells in info.json",))


@pytest.mark.parametrize(
    ("attributes", "layer"),
    [
        (["stofkode", "kort_navn"], "pesticides"),
        (["KORT_NAVN"], "pfas"),
        (["KORT_NAVN", "CASNUMBER"], None),
        ([], None),
    ],
)
def test_a_groundwater_file_is_not_taken_for_pfas_because_it_lacks_a_column(attributes, layer):
    assert DENMARK.source("groundwater_pesticides").feed.partition_named("a", attributes) == layer


@pytest.mark.parametrize(
    ("pages", "total", "more", "is_complete"),
    [
        ([[C, "10000009"]], 2, {}, True),
        ([[C], ["10000009"]], {"value": 2, "relation": "eq"}, {}, True),
        ([[C]], 2, {}, False),
        ([[C], [C]], 2, {}, False),
        ([[C]], {"value": 1, "relation": "gte"}, {}, False),
        ([[C]], 1, {"timed_out": True}, False),
    ],
)
def test_a_saved_search_is_complete_only_if_its_pages_reach_its_total(lake, tmp_path, pages, total, more, is_complete):
    paths = [tmp_path / f"{number}.json" for number in range(len(pages))]
    for path, firms in zip(paths, pages, strict=True):
        hits = [{"_id": cvr, "_source": {"Vrvirksomhed": {"cvrNummer": int(cvr)}}} for cvr in firms]
        path.write_text(json.dumps({"took": path.stem, **more, "hits": {"total": total, "hits": hits}}))
    (report,) = import_files(lake, "companies", *paths, complete=True)
    assert [version.complete for version in lake.state().of("silver.companies")] == [is_complete]
    assert any("not complete, since 0.json says" in note for note in report.notes) is not is_complete


def test_a_maps_folder_may_contradict_its_year(lake, tmp_path):
    patch = {"CVR": C, "Kategori": "Bio", "IMK_areal": 1, "geometry": box(500000, 6200000, 500100, 6200100)}
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
    with pytest.raises(ReadError, match=r"says 2024, and the name 2023 says 2023. Give --year"):
        import_features(lake, "small_biotopes", [patch], "2023/biotoper 2024")
    shutil.copy(tmp_path / "2023" / "biotoper 2024.geojson", tmp_path / "2024")
    assert [report.partition for report in import_files(lake, "small_biotopes", tmp_path / "2024")] == ["2024"]


def test_the_members_of_an_archive_that_are_no_returns_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "returns.zip", "w") as archive:
        archive.writestr("more/inner.zip", "x")
    source = CHARITIES.source("irs990")
    (records,) = source.feed.read_file(source.tables[0].name, tmp_path / "returns.zip")
    assert records.unread == ("more/inner.zip (not XML)",)
