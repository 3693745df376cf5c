import csv
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cli.output import Format, show


def printed(names, rows, form, *, terminal=False):
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="")
    out.isatty = lambda: terminal
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        patch.setenv("COLUMNS", "80")
        show(names, rows, form)
    return out.buffer.getvalue().decode()


def test_null_zero_and_empty_differ_in_every_format():
    names, rows = list("abcd"), [(None, 0, "", "NULL")]
    assert printed(names, rows, Format.CSV) == 'a,b,c,d\n,0,"",NULL\n'
    assert json.loads(printed(names, rows, Format.JSON)) == [{"a": None, "b": 0, "c": "", "d": "NULL"}]
    assert printed(names, rows, Format.TABLE).splitlines()[2].split() == ["NULL", "0", '""', '"NULL"']


def test_csv_disarms_formulas_but_not_negative_numbers():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", '=HYPERLINK("x","y")']
    harmless = [-5, -0.25, "-12.5", "Søgård, I/S", "two\nlines"]
    text = printed(["=name"], [(value,) for value in formulas + harmless], Format.CSV)
    assert [cell for (cell,) in csv.reader(io.StringIO(text))] == [
        *(f"'{value}" for value in ["=name", *formulas]),
        *map(str, harmless),
    ]


@pytest.mark.parametrize("form", Format)
def test_data_brings_no_escape_or_markup_to_the_terminal(form):
    text = printed(["\x1b]0;title\x07"], [("\x1b[2J\x9b1m[bold]x[/bold]",)], form, terminal=True)
    assert not set(text) & set("\x1b\x07\x9b") and "[bold]x[/bold]" in text


@given(st.lists(st.tuples(st.text(), st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False))))
def test_json_gives_back_exactly_what_went_in(rows):
    assert json.loads(printed(["a", "b"], rows, Format.JSON)) == [{"a": a, "b": b} for a, b in rows]


def test_a_terminal_cuts_text_but_no_number_and_a_pipe_cuts_neither(capsys):
    names, rows = ["name", "note", "amount"], [("n" * 70, "t" * 70, 12345678901234567890123)]
    assert "n" * 70 in printed(names, rows, Format.TABLE) and not capsys.readouterr().err
    lines = printed(names, rows, Format.TABLE, terminal=True).splitlines()
    assert max(map(len, lines)) == 80 and lines[2].endswith("…  12345678901234567890123")
    assert "are cut" in capsys.readouterr().err


def test_more_columns_than_a_terminal_holds_are_listed_downwards():
    names = [f"column_{n}" for n in range(20)]
    lines = printed(names, [range(20)], Format.TABLE, terminal=True).splitlines()
    assert [line.split() for line in lines if line] == [[f"column_{n}", str(n)] for n in range(20)]
