import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from landbruget.runtime.errors import ConflictError, LandbrugetError
from landbruget.runtime.home import Home
from tests.support.counted import COUNTS, commit, counts
from tests.support.lakes import put, query
from tests.support.toy import load, plots

PRELUDE = """
import os, signal, sys
from pathlib import Path
from landbruget.lake import catalog, publish
from tests.support.counted import commit
from tests.support.lakes import new_lake
from tests.support.toy import load, plots
lake = new_lake(Path(sys.argv[1]))
"""


def python(code, *arguments):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, *map(str, arguments)], cwd=Path(__file__).parents[2])


def test_racing_processes_and_threads_on_one_table_lose_no_commit(lake, tmp_path):
    writers = [python("load(lake, plots(3), year=sys.argv[2])", tmp_path, year) for year in (2001, 2002)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda year: load(lake, plots(3), year=str(year)), range(2003, 2006)))
    assert [writer.wait() for writer in writers] == [0, 0]
    assert query(lake, "SELECT count(DISTINCT year) y, count(*) n FROM silver.plots") == [{"y": 5, "n": 15}]


@pytest.mark.parametrize("dying_in", ["catalog._register", "publish.flush"])
def test_a_kill_during_a_commit_leaves_the_last_version_and_no_lock(lake, tmp_path, dying_in):
    commit(lake, 2024, 3)
    code = f"""
step = {dying_in}
{dying_in} = lambda *arguments: (step(*arguments), os.kill(os.getpid(), signal.SIGKILL))
commit(lake, 2024, 4)"""
    assert python(code, tmp_path).wait() == -9
    assert counts(lake) == [(2024, 3)]
    commit(lake, 2024, 5)
    assert counts(lake) == [(2024, 5)]


def test_a_reader_keeps_its_version_and_blocks_no_writer(lake):
    load(lake, plots(3))
    with lake.connect() as reader:
        load(lake, plots(4))
        assert reader.execute("SELECT count(*) FROM silver.plots").fetchall() == [(3,)]
        assert len(query(lake, "FROM silver.plots")) == 4
        with pytest.raises(duckdb.Error, match="read-only"):
            reader.execute("DELETE FROM silver.plots")


def test_a_commit_is_refused_when_what_it_read_has_moved(lake):
    load(lake, plots(3))
    with LakeTransaction(lake) as transaction:
        with workspace(lake.home) as (con, _):
            transaction.accept(transaction.write(con, COUNTS, "2024", "SELECT 2024 AS year, 3 AS n"))
        load(lake, plots(4))
        with pytest.raises(ConflictError, match=r"silver\.plots"):
            transaction.commit("stale", read=["silver.plots"])
    assert lake.state().of("gold.counts") == []
    assert not list(lake.data.glob("gold/**/*.parquet"))


def test_a_partition_can_become_empty(lake):
    put(lake, COUNTS, [{"n": 1}], partition="2023")
    put(lake, COUNTS, [{"n": 2}], partition="2024")
    put(lake, COUNTS, [], partition="2024")
    assert query(lake, "FROM gold.counts") == [{"year": 2023, "n": 1}]


def test_a_moved_lake_can_be_read_written_and_moved_again(lake, tmp_path):
    load(lake, plots(3), year="2023")
    second = Lake(Home(Path(shutil.move(lake.home.path, tmp_path / "it's year=1 æ"))))
    load(second, plots(4))
    third = Lake(Home(Path(shutil.move(second.home.path, tmp_path / "third"))))
    assert query(third, "SELECT count(*) n, min(year) y FROM silver.plots") == [{"n": 7, "y": 2023}]


def test_a_lake_of_a_later_format_is_refused(lake):
    load(lake, plots(1))
    with duckdb.connect(lake.catalog) as con:
        con.execute("UPDATE landbruget_lake SET format = 99")
    for opening in (lake.state, lake.connect):
        with pytest.raises(LandbrugetError, match="lake format 99"):
            opening()


def test_a_damaged_catalog_is_named_and_never_replaced(lake):
    load(lake, plots(1))
    lake.catalog.write_bytes(b"not a database" * 1000)
    with pytest.raises(LandbrugetError, match="--replay"):
        load(lake, plots(2))
    assert lake.catalog.read_bytes().startswith(b"not a database")


def test_a_change_in_nothing_but_the_bounds_of_lists_is_published(lake):
    for sites, herds in (["1"], ["2", "3"]), (["1", "2"], ["3"]), ([], ["3"]), (None, ["3"]), ([None], ["3"]):
        put(lake, "gold.company_records", [{"cvr": "12345674", "_sites": sites, "_chr": herds}])
        assert query(lake, "SELECT _sites, _chr FROM gold.company_records") == [{"_sites": sites, "_chr": herds}]


def test_a_new_empty_partition_leaves_the_earlier_snapshot_as_it_was(lake):
    commit(lake, 2023, 3)
    before = lake.state().snapshot
    put(lake, COUNTS, [], partition="2024")
    history = VersionHistory.of(lake)
    assert [version.partition for version in history.at(COUNTS.name, before)] == ["2023"]
    assert [version.partition for version in history.at(COUNTS.name, before + 1)] == ["2023", "2024"]
