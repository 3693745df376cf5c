"""Typed text is private unless it has a known public form."""

import csv
import hashlib

import geopandas
import pytest
import shapely

from landbruget import datasets
from landbruget.denmark import DENMARK, forms
from landbruget.engine.enrich import enrich
from landbruget.export.formats import Format
from landbruget.export.run import ExportOptions, export
from landbruget.lake.stores import Folder
from landbruget.runtime import duck
from tests.support.lakes import new_lake, only, values
from tests.support.pipeline import import_files

NOTE = "Ring til Test Testesen, tlf. 00 00 00 00"
TYPED = [NOTE, "01 01 00 00 00", "+45 00000000", "00000000", "0000-0000", "01-01-00", "A.B.", "A B", "test@example.dk"]


def kept(form, texts):
    with duck.connect() as con:
        matching = con.execute("SELECT [t FOR t IN ? IF regexp_full_match(t, ?)]", [list(texts), form]).fetchone()
    return matching[0]


def field_map(path, **columns):
    count = max(len(each) for each in columns.values() if isinstance(each, list))
    squares = [shapely.box(500_000 + 200 * n, 6_200_000, 500_100 + 200 * n, 6_200_100) for n in range(count)]
    usual = {"Journalnr": "24-0000001", "CVR": "12345674", "IMK_areal": 1.0, "Afgkode": 1}
    geopandas.GeoDataFrame({**usual, **columns}, geometry=squares, crs=25832).to_file(path)
    return path


def models(*names):
    return only(*(model for model in DENMARK.models if model.table.short_name in names))


def test_every_public_text_column_says_what_it_may_hold():
    undecided = [
        f"{table.name}.{column.name}"
        for name in datasets.NAMES
        for table in datasets.load(name).tables.values()
        for column in table.public_columns
        if column.form is None and ("VARCHAR" in column.type or "JSON" in column.type)
    ]
    assert not undecided, "Give each a `form`: see landbruget/schema/forms.py."


@pytest.mark.parametrize("name", [name for name in vars(forms) if name.isupper() and name[0] != "_"])
def test_no_form_lets_a_note_or_a_telephone_number_through(name):
    notes = [
        NOTE,
        f"Vårbyg ({NOTE})",
        "Vårbyg 00 00 00 00",
        "Produkt godkendt af Test Testesen",
        *TYPED[1:6],
        TYPED[-1],
    ]
    assert kept(getattr(forms, name), notes) == []


@pytest.mark.parametrize("form", [forms.CROP_NAME, forms.SPECIES, forms.SOIL, forms.PRODUCT_STATUS])
def test_a_label_holds_only_the_words_of_its_list(form):
    starts = ("Vårbyg", "Svin", "Lerjord", "Produkt afmeldt")
    assert kept(form, ["Hansen", "Lindskov", *(f"{start} ved jens hansen" for start in starts)]) == []
    assert kept(form, starts) != []


def test_no_number_that_may_be_a_persons_is_exported_and_no_id_is_made_of_it_or_of_a_path(tmp_path):
    def exported(name, number):
        lake, folder = new_lake(tmp_path / name), tmp_path / name
        folder.mkdir(exist_ok=True)
        files = {
            "spray_journals": "Planår;CompanyRegistrationNumber;Code;AcreageSize;AcreageUnit;"
            f"PesticideRegistrationNumber;DosageQuantity;DosageUnit\n2023;{number};1;1;2;18-416;3;4\n"
            + "".join(f"2023;12345674;{crop};1;2;18-416;3;4\n" for crop in (*range(1, 30), number)),
            "welfare_focus_areas": "CHR nummer;Besætningsnummer;Dyreart;Indsatsområde\n"
            f"100001;{number};{number};Halebid",
        }
        for source, text in files.items():
            (folder / f"{source}.csv").write_text(text)
            import_files(lake, source, folder / f"{source}.csv")
        usual = {"Marknr": [f"{n}-0" for n in range(30)], "CVR": [number, *["12345674"] * 29]}
        import_files(lake, "fields", field_map(folder / "Marker_2024.gpkg", **usual, Afgkode=[*[1] * 29, int(number)]))
        enrich(DENMARK, lake)
        export(DENMARK, lake, Folder(folder / "out"), ExportOptions(Format.CSV))
        return {path.stem: sorted(path.read_text().splitlines()) for path in (folder / "out").glob("*.csv")}

    one = exported("one", "20000001")
    assert len(one["pesticide_use"]) == 32
    assert one == exported("other", "20000002")


def test_a_field_id_shows_only_plain_numbers_and_is_not_made_of_other_text(tmp_path):
    plain = ["1-0", "22-a", "21-1b", "55.01", "0010-2", "#21", "3"]

    def ids(name, typed, journal):
        lake, numbers = new_lake(tmp_path / name), [*plain, *typed, "9-0"]
        journals = ["24-0000001"] * (len(numbers) - 1) + [journal]
        import_files(lake, "fields", field_map(tmp_path / f"{name}_2024.gpkg", Marknr=numbers, Journalnr=journals))
        return [each for (each,) in values(lake, "SELECT field_id FROM silver.fields ORDER BY ST_XMin(geometry)")]

    one = ids("one", ["Hansen", *TYPED], NOTE)
    assert one[: len(plain)] == [f"24-0000001/{number}" for number in plain]
    assert one == ids("other", [f"Jensen {n}" for n in range(len(TYPED) + 1)], "Sag hos Jensen")
    assert len(set(one)) == len(one)


def test_no_export_holds_what_was_typed_in_a_cell(lake, tmp_path):
    journal = "Planår;CompanyRegistrationNumber;Code;AcreageSize;AcreageUnit;PesticideRegistrationNumber;"
    files = {
        "welfare_focus_areas": f"CHR nummer;Indsatsområde;Indsatsområde startdato\n100001;{NOTE};2024-01-01\n"
        "100001;Søer - Skuldersår;2024-01-02",
        "spray_journals": f"{journal}DosageQuantity;DosageUnit\n2023;12345674;1;2;2;{NOTE};3;4\n"
        "2023;12345674;1;2;2;18-416;5;4",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
        import_files(lake, name, tmp_path / f"{name}.csv")
    fields = field_map(tmp_path / "Marker_2024.gpkg", Marknr=[NOTE, "1-0"], Afgroede=[NOTE, "Vårbyg"])
    import_files(lake, "fields", fields)
    enrich(DENMARK, lake)
    export(DENMARK, lake, Folder(tmp_path / "out"), ExportOptions(Format.CSV))
    texts = {path.stem: path.read_text() for path in (tmp_path / "out").glob("*.csv")}
    assert [name for name, text in texts.items() if "Testesen" in text] == []
    assert "Vårbyg" in texts["field_environment"]
    assert "Søer - Skuldersår" in texts["veterinary_timeline"]
    used = values(lake, "SELECT product_id, quantity FROM gold.pesticide_use ORDER BY quantity")
    assert used == [(None, 3), ("18-416", 5)]
    assert values(lake, "SELECT products FROM gold.company_pesticides") == [(2,)]
    assert values(lake, f"SELECT count(*) FROM silver.spray_journals WHERE product_id = '{NOTE}'") == [(1,)]
    without_text = hashlib.md5(b'[2023,"12345674",1,null]').hexdigest()[:16]
    assert values(lake, "SELECT row_id FROM gold.pesticide_use WHERE product_id IS NULL") == [(without_text,)]


def test_an_event_id_is_the_same_whatever_was_typed(tmp_path):
    def events(text):
        lake, file = new_lake(tmp_path / text), tmp_path / "focus.csv"
        file.write_text(f"CHR nummer;Indsatsområde;Indsatsområde startdato\n100001;{text};2024-01-01")
        import_files(lake, "welfare_focus_areas", file)
        enrich(models("veterinary_timeline"), lake)
        return values(lake, "SELECT subject, event_id FROM gold.veterinary_timeline")

    assert events("Hansen") == events("Jensen") != []


def test_the_values_in_the_agencies_files_stay_public(real_data):
    def column(file, name):
        frame = geopandas.read_file(real_data / file, columns=[name], ignore_geometry=True)
        return sorted(frame[name].dropna().unique())

    with (real_data / "crops/eurocrops_dk_2019.csv").open() as file:
        listed = [row["original_name"] for row in csv.DictReader(file)]
    new, old = "fields/Marker_2024.zip", "fields/marker2016_small.shp"
    focus = column("animal_welfare/Dyrevelfaerd_indsatsomraader.xlsx", "Indsatsområde")
    for form, real in [
        (forms.FIELD_NUMBER, column(new, "Marknr") + column(old, "MARKNUMMER")),
        (forms.JOURNAL_NUMBER, column(new, "Journalnr") + column(old, "JOURNALNUM")),
        (forms.CROP_NAME, column(new, "Afgroede") + column(old, "Afgroede") + listed),
        (forms.MUNICIPALITY, column("admin/dagi_kommuner_2014.geojson", "KOMNAVN")),
        (forms.FOCUS_AREA, [area for area in focus if "ikke defineret" not in area]),
    ]:
        assert len(real) > 50
        assert set(real) - set(kept(form, real)) == set()
