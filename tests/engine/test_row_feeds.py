from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from landbruget.engine.clean import clean
from landbruget.lake.bronze import Manifest, Run
from landbruget.readers.row_feed import RowFeed
from landbruget.runtime.errors import DamagedError
from landbruget.schema.columns import Code
from landbruget.schema.feeds import Page
from landbruget.schema.tables import Table
from tests.support.lakes import query
from tests.support.toy import toy

PACKS = {
    "a": [("cows", b"Ann Bea"), ("cows", b""), ("pigs", b"Cy"), ("cows", b"Dot")],
    "b": [("pigs", b"Ed Flo")],
    "c": [("notes", b"unread")],
}


@dataclass(frozen=True)
class Names(RowFeed):
    def parts(self, session, context):
        return []

    def may_fill(self, table, format):
        return table == f"silver.{format}"

    def rows(self, table, page):
        return [{"name": name} for name in page.body.decode().split() if self.may_fill(table, page.format)]


TABLES = tuple(Table(f"silver.{kind}", "", (Code("name", "name", doc=""),), ("name",)) for kind in ("cows", "pigs"))
SOURCE = replace(toy(), feed=Names(), tables=TABLES)


@pytest.fixture
def run(lake):
    run = Run.start(lake, SOURCE.name)
    for name, pages in PACKS.items():
        run.add(name, *(Page(body, "GET /", datetime.now(UTC), format) for format, body in pages))
    run.finish(Manifest(True, "", list(PACKS)))
    return run


def test_rows_that_are_read_together_each_point_at_their_own_response(lake, run):
    clean(SOURCE, lake, [run.id])
    rows = query(lake, "FROM silver.cows UNION ALL FROM silver.pigs ORDER BY name")
    assert [(row["name"], row["_bronze_page"], row["_bronze_row"]) for row in rows] == [
        *[("Ann", "a#1", 1), ("Bea", "a#1", 2), ("Cy", "a#3", 1), ("Dot", "a#4", 1)],
        *[("Ed", "b", 1), ("Flo", "b", 2)],
    ]


def test_a_pack_that_fills_no_table_is_still_held_against_its_hash(lake, run):
    pack = pq.read_table(file := run.file("c.parquet"))
    file.unlink()
    pq.write_table(pack.set_column(1, "body", pa.array([b"changed"], pa.large_binary())), file)
    with pytest.raises(DamagedError, match="no longer match their hash"):
        clean(SOURCE, lake, [run.id])
