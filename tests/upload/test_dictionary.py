from pathlib import Path

import pytest

from landbruget import datasets
from landbruget.export.dictionary import folder_of, pages

FOLDER = Path(__file__).parents[2] / "docs" / "dictionary"
TABLES = [table for name in datasets.NAMES for table in datasets.load(name).tables.values()]


@pytest.mark.parametrize("name", datasets.NAMES)
def test_the_committed_dictionary_is_current(name):
    committed = {path.name: path.read_text(encoding="utf-8") for path in folder_of(name, FOLDER).glob("*.md")}
    assert committed == pages(datasets.load(name)), "run: python -m landbruget.export.dictionary docs/dictionary"


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_every_column_is_explained_once_and_the_key_is_among_them(table):
    names = [column.name for column in table.columns]
    assert len(names) == len(set(names))
    assert set(table.key) <= set(names)
    assert all(column.doc for column in table.columns)
