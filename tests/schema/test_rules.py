from datetime import date, datetime

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from landbruget.runtime import duck
from landbruget.schema import macros


@pytest.fixture(scope="module")
def con():
    with duck.connect("spatial") as con:
        macros.install(con)
        yield con


@pytest.fixture(scope="module")
def apply(con):
    return lambda macro, value: con.execute(f"SELECT {macro}(v) FROM (SELECT ?::VARCHAR v)", [value]).fetchone()[0]


@pytest.mark.parametrize(
    "text",
    [
        "12345674",
        "12345674.0",
        "12345674,00",
        "12 34 56 74",
        "DK12345674",
        "dk-12345674",
        "_x0031_2345674",
        "1.2345674E7",
    ],
)
def test_every_spelling_of_a_cvr_is_the_same_number(apply, text):
    assert apply("read_cvr", text) == "12345674"


@pytest.mark.parametrize(
    "text",
    [
        "",
        None,
        "0",
        "00000000",
        "Ukendt CVR",
        "0101901234",
        "010190-1234",
        "101901234",
        "1.23457E+07",
        "-1234567",
        "1234.5",
    ],
)
def test_what_is_no_cvr_becomes_null(apply, text):
    assert apply("read_cvr", text) is None


def test_a_short_cvr_is_padded_and_never_valid(apply):
    assert apply("read_cvr", "1000004") == "01000004"
    assert (1 * 7 + 4) % 11 == 0
    assert apply("is_valid_cvr", "01000004") is False
    assert apply("is_valid_cvr", None) is False


@given(st.integers(10_000_000, 99_999_990))
def test_the_check_digit_follows_modulus_11(apply, start):
    for number in range(start, start + 4):
        weighted = sum(int(digit) * weight for digit, weight in zip(str(number), (2, 7, 6, 5, 4, 3, 2, 1), strict=True))
        assert apply("is_valid_cvr", str(number)) == (weighted % 11 == 0)


@pytest.mark.parametrize(
    ("macro", "text", "value"),
    [
        ("is_valid_cvr", "12345674", True),
        ("is_valid_cvr", "12345678", False),
        ("read_chr", "10021", "010021"),
        ("read_chr", "138223.0", "138223"),
        ("read_chr", "0", None),
        ("read_chr", "1234567", None),
        ("read_bfe", "100403386", 100403386),
        ("read_bfe", "9100403386.0", 9100403386),
        ("read_bfe", "0", None),
        ("read_bfe", "-4", None),
        ("read_number", "4.03", 4.03),
        ("read_number", "4,03", 4.03),
        ("read_number", "-1.234,5", -1234.5),
        ("read_number", "1,234.5", 1234.5),
        ("read_number", "1,2,3", None),
        ("read_number", "nan", None),
        ("read_number", "<5", None),
        ("read_integer", "11.0", 11),
        ("read_integer", "11.5", None),
        ("read_integer", "9007199254740993", 9007199254740993),
        ("read_flag", "TRUE", True),
        ("read_flag", "Nej", False),
        ("read_flag", "maybe", None),
        ("read_timestamp", "2024-10-22T13:14:05.275Z", datetime.fromisoformat("2024-10-22 13:14:05.275")),
        ("read_timestamp", "2024-10-22T13:14:05+02:00", datetime.fromisoformat("2024-10-22 11:14:05")),
        ("read_timestamp", "2024/10/22 13:14:05", datetime.fromisoformat("2024-10-22 13:14:05")),
        ("read_timestamp", "0001-01-01T00:00:00.000Z", datetime.fromisoformat("0001-01-01")),
        ("read_timestamp", "1767472223000", datetime.fromisoformat("2026-01-03 20:30:23")),
        ("read_timestamp", "soon", None),
        ("read_date", "2021-08-31T00:00:00Z", date(2021, 8, 31)),
        ("read_date", "2021-12-31T23:00:00Z", date(2022, 1, 1)),
        ("read_date", "2021-08-31Z", date(2021, 8, 31)),
        ("read_date", "01-02-2022", date(2022, 2, 1)),
        ("read_date", "1.2.2022", date(2022, 2, 1)),
        ("read_date", "20220201", date(2022, 2, 1)),
        ("read_date", "31-02-2022", None),
    ],
)
def test_wire_text_is_read_by_rule(apply, macro, text, value):
    assert apply(macro, text) == value


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("ejer 010190-1234.", "ejer [CPR]."),
        ("CPR3112991234", "CPR[CPR]"),
        ("101901234", "[CPR]"),
        ("010190 1234,020290-1234,030390-1234", "[CPR],[CPR],[CPR]"),
        *((typed, "[CPR]") for typed in ("010190 - 1234", "010190\u00a01234", "010190–1234", "010190/1234")),
        *((typed, "[CPR]") for typed in ("010190.1234", "01.01.90-1234", "01-01-90-1234", "01011990-1234")),
        ("01-01-2020 1200", "01-01-2020 1200"),
        ("10190.1234", "10190.1234"),
        ("23-0040956", "23-0040956"),
        ("467208-23", "467208-23"),
        ("12345674", "12345674"),
        ("9913901234", "9913901234"),
    ],
)
def test_cpr_numbers_are_masked_and_other_numbers_are_not(apply, text, masked):
    assert apply("mask_cpr", text) == masked


def test_an_outline_has_one_id_however_it_is_drawn(con):
    def outline(*points):
        return con.execute("SELECT outline_id(ST_GeomFromText(?))", [shapely.Polygon(points).wkt]).fetchone()

    assert outline((0, 0), (1, 0), (1, 1)) == outline((1, 1), (1, 0), (0, 0)) != outline((0, 0), (2, 0), (1, 1))
