"""What an analyst does with the demo's lake."""

import re

import pytest
from typer.testing import CliRunner

from cli.main import application
from landbruget.denmark import DENMARK
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.query.bronze import find_originals
from landbruget.query.sql import run_query, scratch_connection
from landbruget.query.trace import Lineage
from tests.support.manual import ROOT, blocks, command_lines

QUESTIONS = ROOT / "docs/questions.md"


@pytest.mark.parametrize("query", blocks(QUESTIONS, "sql"), ids=lambda query: re.search(r"FROM (\S+)", query)[1])
def test_a_query_of_the_manual_has_an_answer(demo, query):
    with run_query(demo[0], DENMARK.name, query) as result:
        assert result.fetchall()


def test_the_manuals_reading_commands_and_notebook_run_on_the_demo(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("LANDBRUGET_HOME", str(demo[0].path))
    monkeypatch.chdir(tmp_path)
    lines = [words for page in (ROOT / "README.md", QUESTIONS) for words in command_lines(page)]
    reading = [words for words in lines if words[:1] == ["--demo"] and words[1] != "report"]
    assert len(reading) > 8
    for words in reading:
        result = CliRunner().invoke(application(), words, catch_exceptions=False)
        assert (result.exit_code, bool(result.stdout)) == (0, True), words
    (notebook,) = blocks(QUESTIONS, "python")
    exec(notebook, {})


@pytest.mark.parametrize("table", [model.table for model in DENMARK.models], ids=lambda table: table.name)
def test_a_row_of_every_gold_table_leads_to_bronze(demo, table):
    lake, key = Lake(demo[0]), ", ".join(f'"{name}"::VARCHAR' for name in table.key)
    with scratch_connection(lake) as con:
        history = VersionHistory.read(con)
        # A list that could not be made has no row behind it.
        made = "WHERE firms_ranked > 0" if table.short_name == "ranking_lists" else ""
        (row,) = con.execute(f"SELECT {key} FROM lake.{table.name} {made} ORDER BY hash({key}) LIMIT 1").fetchall()
        lineage = Lineage(con, DENMARK, lake, history, history.latest)
        lineage.start(table, row)
        places = {used.place for rows in lineage.follow().values() for used in rows if used.place}
    sources = {
        original.run.id.partition("/")[0] for found in find_originals(lake, places).values() for original in found
    }
    assert sources
    assert sources <= {source.name for source in DENMARK.origins(table.name)}
