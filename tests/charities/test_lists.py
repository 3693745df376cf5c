import pytest

from landbruget.charities.eins import Entry, read_list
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
