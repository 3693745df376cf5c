"""What an analyst does with the demo's lake."""

import re
from pathlib import Path

import pytest

from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.publish.history import History
from landbruget.publish.lineage import Lineage
from landbruget.publish.originals import originals
from landbruget.publish.querying import answer, scratchpad

COOKBOOK = (Path(__file__).parents[2] / "docs/cookbook.md").read_text(encoding="utf-8")
QUERIES = re.findall(r"```sql\n(.*?)```", COOKBOOK, re.DOTALL)


@pytest.mark.parametrize("number", range(1, 11))
def test_a_query_of_the_cookbook_has_an_answer(demo, number):
    assert len(QUERIES) == 10
    with answer(demo[0], DENMARK.name, QUERIES[number - 1]) as result:
        assert result.fetchall()


@pytest.mark.parametrize("table", [model.table for model in DENMARK.models], ids=lambda table: table.name)
def test_a_row_of_every_gold_table_leads_to_bronze(demo, table):
    lake, key = Lake(demo[0]), ", ".join(f'"{name}"::VARCHAR' for name in table.key)
    with scratchpad(lake) as con:
        history = History.read(con)
        # A list that could not be made has no row behind it.
        made = "WHERE firms_ranked > 0" if table.short_name == "ranking_lists" else ""
        (row,) = con.execute(f"SELECT {key} FROM lake.{table.name} {made} ORDER BY hash({key}) LIMIT 1").fetchall()
        lineage = Lineage(con, DENMARK, lake, history, history.latest)
        lineage.start(table, row)
        places = {used.place for rows in lineage.follow().values() for used in rows if used.place}
    sources = {original.run.id.partition("/")[0] for found in originals(lake, places).values() for original in found}
    assert sources
    assert sources <= {source.name for source in DENMARK.origins(table.name)}
