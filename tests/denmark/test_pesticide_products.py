"""The pesticide register, through its replica and from workbooks."""

import json
from datetime import date

import pytest
import xlsxwriter

from landbruget.demo.service import Response
from landbruget.demo.sources.pesticide_products import NAME, UNASSESSED, UNEVEN, Register
from landbruget.runtime.errors import FetchError, ReadError
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, import_files, run
from tests.support.truth import assert_same_rows

HEADERS = ["Produktnavn", "Registrerings-nr.", "Aktivstofnavn(e)", "CAS-nr.", "Koncentration(er)", "Enhed(er)"]
SUBSTANCES = "SELECT name, cas_number, concentration, concentration_unit FROM silver.pesticide_substances"


def workbook(path, rows, headers=HEADERS):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd-mm-yyyy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([headers, *rows], 3):
            sheet.write_row(number, 0, row)
    return path


def values(lake, sql):
    return [tuple(row.values()) for row in query(lake, sql)]


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("products"))
    return lake, run(lake, "pesticide_products", _replicas)


def test_silver_holds_the_generated_products_and_a_repeated_one_once(fetched, world):
    lake, reports = fetched
    names = "product_id name unit status holder approved_on sale_deadline use_deadline pfas glyphosate diquat"
    truth = world.layer("pesticide_products")
    assert_same_rows(lake, "silver.pesticide_products", truth, {name: name for name in names.split()})
    assert [note for report in reports for note in report.notes] == []
    assert sum(reports[0].rejects.values()) == 1


def test_every_column_is_read(fetched):
    (filled,) = query(fetched[0], "SELECT count(COLUMNS(*)) FROM silver.pesticide_products")
    assert [name for name, count in filled.items() if not count] == []


def test_substances_are_paired_with_their_concentrations(fetched, world):
    expected = [
        (product["product_id"], name, amount, f"g/{product['unit']}")
        for product in world.layer("pesticide_products").to_pylist()
        if product["product_id"] != UNEVEN
        for name, amount in zip(product["substances"], product["concentrations"], strict=True)
    ]
    sql = "SELECT product_id, name, concentration, concentration_unit FROM silver.pesticide_substances"
    assert sorted(values(fetched[0], f"{sql} WHERE product_id <> '{UNEVEN}'")) == sorted(expected)
    flagged = values(fetched[0], "SELECT name FROM silver.pesticide_substances WHERE pfas ORDER BY 1")
    assert flagged == [("Fluopyram",), ("diflufenican",)]


def test_a_shorter_list_is_paired_with_no_substance(fetched):
    assert values(fetched[0], f"{SUBSTANCES} WHERE product_id = '{UNEVEN}' ORDER BY position") == [
        ("2,4-D", "94-75-7", None, None),
        ("fedtsyre, umættede kaliumsalte", None, None, None),
    ]


def test_loads_of_zero_throughout_are_unknown(fetched, world):
    loads = dict(values(fetched[0], "SELECT product_id, load_total FROM silver.pesticide_products"))
    assert loads == {p["product_id"]: p["load_total"] or None for p in world.layer("pesticide_products").to_pylist()}
    assert loads[UNASSESSED] is None


@pytest.mark.parametrize(
    ("fault", "asks", "says"),
    [
        ("html", "index", "no token"),
        ("error", "schema", "did not accept the order"),
        ("html", "schema", "an HTML page"),
        ("truncate", "page", "a whole workbook"),
    ],
)
def test_a_step_that_fails_inside_a_200_is_named(tmp_path, replicas, fault, asks, says):
    replicas.fault(fault, layer=NAME, asks=asks)
    with pytest.raises(FetchError, match=says):
        run(demo_lake(tmp_path), "pesticide_products", replicas, attempts=1)


def test_an_export_on_another_host_is_not_fetched(tmp_path, replicas, monkeypatch):
    usual = Register.answer

    def answer(self, request, view):
        moved = Response.json({"Validated": True, "Url": "//files.invalid/export"})
        return moved if request.address.endswith("GenerateDocument") else usual(self, request, view)

    monkeypatch.setattr(Register, "answer", answer)
    replicas.clear_requests()
    with pytest.raises(FetchError, match="own host"):
        run(demo_lake(tmp_path), "pesticide_products", replicas)
    assert {request["host"] for request in replicas.requests()} == {"bmd.mst.dk"}


def test_an_imported_workbook_keeps_gaps_in_lists_and_rejects_a_number_that_became_a_date(tmp_path, lake):
    rows = [
        ["Blanding", "2-1", "a; b; c;", "1-1-1; ; 3-3-3;", "1,5; ; 3;", "g/l; ; g/kg;"],
        ["Uden stof", "2-2"],
        ["Gemt i regneark", date(2026, 10, 1), "d"],
    ]
    products, _ = import_files(lake, "pesticide_products", workbook(tmp_path / "bmd.xlsx", rows))
    assert products.rejects == {"no readable product_id": 1}
    assert values(lake, f"{SUBSTANCES} ORDER BY position") == [
        ("a", "1-1-1", 1.5, "g/l"),
        ("b", None, None, None),
        ("c", "3-3-3", 3.0, "g/kg"),
    ]
    assert values(lake, "SELECT unit, pfas FROM silver.pesticide_products ORDER BY name") == [
        (None, False),
        (None, None),
    ]


def test_another_workbook_is_refused_by_name(tmp_path, lake):
    with pytest.raises(ReadError, match=r"other\.xlsx.*registrerings_nr"):
        import_files(lake, "pesticide_products", workbook(tmp_path / "other.xlsx", [["x", 1]], ["Navn", "Pris"]))


def test_real_names_and_concentrations_are_read(tmp_path, lake, real_data):
    real = json.loads((real_data / "pesticides" / "bmd_midler_2026-07-27.json").read_bytes())["midler"]
    rows = []
    for product in real:
        # The file has the numbers and the units in one text, such as `800; 10 g/l; g/l`.
        words = product["k"].split(" ")
        cut = next(n for n, word in enumerate(words) if not word[0].isdigit())
        rows.append([product["n"], product["r"], product["a"], "", " ".join(words[:cut]), " ".join(words[cut:])])
    reports = import_files(lake, "pesticide_products", workbook(tmp_path / "bmd.xlsx", rows))
    assert (reports[0].rows, [report.notes for report in reports]) == (440, [("an extract",)] * 2)

    def of(number):
        return values(lake, f"{SUBSTANCES} WHERE product_id = '{number}' ORDER BY position")

    assert of("964-1") == [("1,4-dimethylnaphthalen", None, 993.7, "g/l")]
    assert of("1-228") == [("prosulfocarb", None, 800, "g/l"), ("clodinafop-propargyl", None, 10, "g/l")]
    assert {0.0459, 6.254, 12.508, 3e13} <= {amount for _, _, amount, _ in values(lake, SUBSTANCES)}
    flagged = values(lake, "SELECT DISTINCT name FROM silver.pesticide_substances WHERE pfas OR glyphosate ORDER BY 1")
    assert " ".join(name for (name,) in flagged) == (
        "fludioxonil gamma-cyhalothrin glyphosat lambda-cyhalothrin oxathiapiprolin picolinafen pyroxsulam tefluthrin"
    )


def test_a_number_that_two_products_share_is_given_to_neither_and_holds_up_no_other(tmp_path, lake):
    rows = [["En", "2-1", "a"], ["Anden", "2-1", "b"], ["Tredje", "2-2", "Tefluthrin"]]
    products, _ = import_files(lake, "pesticide_products", workbook(tmp_path / "bmd.xlsx", rows))
    assert products.rejects == {"a registration number that differing rows share": 2}
    for table in ("products", "substances"):
        assert values(lake, f"SELECT product_id, pfas FROM silver.pesticide_{table}") == [("2-2", True)]
