from pathlib import Path

import pytest

from landbruget.denmark import DENMARK
from landbruget.publish.dictionary import pages

FOLDER = Path(__file__).parents[2] / "docs" / "dictionary"


def test_the_committed_dictionary_is_current():
    committed = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()}
    assert committed == pages(DENMARK), "run: python -m landbruget.publish.dictionary docs/dictionary"


@pytest.mark.parametrize("table", DENMARK.tables.values(), ids=lambda table: table.name)
def test_every_column_is_explained_once_and_the_key_is_among_them(table):
    names = [column.name for column in table.columns]
    assert len(names) == len(set(names))
    assert set(table.key) <= set(names)
    assert all(column.doc for column in table.columns)
