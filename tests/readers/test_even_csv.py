import csv
import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from landbruget.readers.even_csv import even_blocks

CELLS = st.sampled_from(["", "a", " ø ", "NA", "null", '"b;c"', '""', '"d""e"', ' "f"', 'g"h', '"i\nj"', '"k', "\r"])


@settings(deadline=None, max_examples=150)
@example([["a", '"b;c"'], ["", ""], ["NA", '"d""e"']] * 3, "\r\n")
@given(st.lists(st.lists(CELLS, min_size=2, max_size=3), min_size=1, max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_arrow_gives_the_cells_and_lines_of_pythons_reader_or_declines(rows, end):
    text = "".join(";".join(row) + end for row in rows)
    if blocks := even_blocks(text.encode(), ";", 8, 100):
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=";", skipinitialspace=True, strict=True)
        expected = [(reader.line_num, n, cell.strip()) for row in reader for n, cell in enumerate(row) if cell.strip()]
        found = [(line, block.row(n)) for block in blocks for n, line in enumerate(block.lines)]
        assert [(line, n, cell) for line, row in found for n, cell in enumerate(row) if cell] == expected


@pytest.mark.parametrize("text", [b"a;b\n1\n", b"a;b\n\n1;2\n", b"a;b\n1;2", b'a;b\n"1\n2";3\n', b'a;b\n1"x;2\n'])
def test_only_a_regular_file_is_taken(text):
    assert even_blocks(b'a;b\r\n"1;2";3\r\n', ";", 8, 100) is not None
    assert even_blocks(text, ";", 8, 100) is None
