import io

import openpyxl
import pytest

from landbruget.charities.eins import Entry
from landbruget.charities.lists import get_pilot_eins, read_list
from landbruget.runtime.errors import UsageError

LIST = """# Three forms
Café Aid | 04-3091431 | cafe.example | HIDE: TRUE | zakat:false
13-4134071  # Second | Ltd

200049703
Nobody | N/A
Again | 043091431
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_all_three_forms_are_read_however_the_file_was_saved(encoding, newline):
    assert read_list(LIST.replace("\n", newline).encode(encoding), "list") == [
        Entry("043091431", "Café Aid", "cafe.example", hidden=True, no_zakat=True),
        Entry("134134071", "Second | Ltd"),
        Entry("200049703"),
    ]


@pytest.mark.parametrize("line", ["43091431", "00-1234567", "Name | 12-345678x", "Just a name", "Name | | a.example"])
def test_a_bad_ein_is_refused_with_its_line(line):
    with pytest.raises(UsageError, match=r"list\.txt, line 2: Expected an EIN"):
        read_list(f"200049703\n{line}".encode(), "list.txt")


@pytest.mark.parametrize(
    "line",
    [
        "Aid, Inc. | 20-0049703 | HIDE:TRUE",
        "Aid, Inc. | 20-0049703 | N/A | hide:true",
        "20–0049703  # Aid, Inc. HIDE:TRUE",
        '"Aid, Inc. | 20-0049703 | | HIDE:TRUE"',
    ],
)
def test_a_mark_counts_wherever_it_stands_and_only_an_address_is_a_website(line):
    assert read_list(line.encode(), "list") == [Entry("200049703", "Aid, Inc.", hidden=True)]


def test_a_bare_ein_takes_nothing_from_an_earlier_line_and_a_full_one_replaces_it():
    known = Entry("200049703", "Aid", "aid.example", hidden=True)
    assert known.updated(Entry("200049703")) == known
    assert not known.updated(Entry("200049703", "Aid", "aid.example")).hidden


LANTERN = Entry("991000001", "Example Lantern Fund")


@pytest.mark.parametrize(
    ("mark", "hidden", "no_zakat"),
    [
        ("HIDE=TRUE", True, False),
        ("HIDE:YES", True, False),
        ("hide true", True, False),
        ("HIDE: no", False, False),
        ("ZAKAT:NO", None, True),
        ("96% CN; hidden=1, zakat = false", True, True),
        ("Accepts zakat, no fees. Note: a hidden gem", None, False),
        ("ZAKAT not verified", None, False),
    ],
)
def test_a_mark_in_another_spelling_is_obeyed(mark, hidden, no_zakat):
    (entry,) = read_list(f"Example Lantern Fund | 99-1000001 | | {mark}".encode(), "list")
    assert (entry.hidden, entry.no_zakat) == (hidden, no_zakat)


@pytest.mark.parametrize("form", ["Aid | 99-1000001 | | {}", "99-1000001  # Aid {}", "Aid,99-1000001,,{}"])
@pytest.mark.parametrize(
    "mark",
    [
        *("HIDE:TURE", "HIDE:", "HIDE", "HDIE:TRUE", "HID:YES", "ZAKAAT:NO", "ZAKAT:TRUE", "NO ZAKAT", "HIDE:1 HIDE:0"),
        *("HIDE;TRUE", "HIDE TURE", "ZAKAT NO", "ZAKATFALSE", "hdie:ture"),
    ],
)
def test_a_mistyped_mark_is_refused_with_its_line(form, mark):
    with pytest.raises(UsageError, match=r"list, line 3: .*(The marks are|Keep one)"):
        read_list(f"# Ours\n200049703\n{form.format(mark)}".encode(), "list")


def test_a_name_with_a_colon_is_no_mark_and_a_mark_on_a_repeated_line_counts():
    (entry,) = read_list(b"Zakat: The Third Pillar | 99-1000001\nAgain | 991000001 | HIDE:TRUE", "list")
    assert entry == Entry("991000001", "Zakat: The Third Pillar", hidden=True)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "text",
    [
        "Example Lantern Fund,99-1000001",
        "991000001,Example Lantern Fund,,",
        '"Example Lantern Fund","99-1000001","N/A"',
        "1,Example Lantern Fund,99-1000001,Tulsa",
        "Our list for 2026,,\n,,\nCity,Tax ID,Charity name\nTulsa,99-1000001,Example Lantern Fund\n,,",
        'sep=,\nName,EIN,Notes\nExample Lantern Fund,99-1000001,"two\nlines"',
        '"Example Lantern Fund | 99-1000001",,',
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(text, separator):
    assert read_list(text.replace(",", separator).encode(), "list") == [LANTERN]


def test_a_workbook_is_read_with_its_columns_of_marks():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Pilot"], ["EIN", "Name", "Website", "Hide"], [991000001, "Aid, Inc.", "aid.example", True]):
        book.active.append(row)
    book.save(file)
    assert read_list(file.getvalue(), "list.xlsx") == [Entry("991000001", "Aid, Inc.", "aid.example", hidden=True)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("Aid,43091431", "leading zero"), ("Aid,200049703,123456789", "header row"), ("Aid,20-00497", "Expected an EIN")],
)
def test_a_row_that_could_mean_another_charity_is_refused(line, cause):
    with pytest.raises(UsageError, match=f"line 1: .*{cause}"):
        read_list(line.encode(), "list")


def test_the_pilot_eins_are_those_of_a_file_or_of_the_lake(tmp_path, processed, monkeypatch, world):
    (file := tmp_path / "pilot.txt").write_text(LIST, encoding="utf-8")
    assert get_pilot_eins(file) == ["04-3091431", "13-4134071", "20-0049703"]
    monkeypatch.setenv("LANDBRUGET_HOME", str(processed.home.path))
    assert [ein.replace("-", "") for ein in get_pilot_eins()] == sorted(world.layer("charities")["ein"].to_pylist())
