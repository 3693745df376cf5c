import pytest

from landbruget.runtime.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "§", "\n°", "ø", "Vårbyg", "2 µg/l", "Øxedal Vandværk " * 500, "1," * 9000 + "æ"])
def test_short_and_long_text_survives_each_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text
