"""Several machines, each a home of its own, commit to one bucket while things go wrong."""

import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from landbruget.lake import locks
from landbruget.lake.stores import open_bucket
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.errors import ConflictError, UnreachableError
from tests.support.buckets import lake_in
from tests.support.counted import COUNTS, commit, counts


def unanswered(monkeypatch, location, fates):
    """Each write of the catalog meets the next fate: it lands or is lost, and the writer does not learn which."""
    kind = type(open_bucket(location))
    put = kind.put

    def faulty(self, key, content, only_if):
        fate = next(fates, "") if key.endswith(".ducklake") else ""
        tag = None if fate == "lost" else put(self, key, content, only_if)
        if fate in ("lost", "lands"):
            raise UnreachableError("no answer")
        return None if fate == "lands, and the client's own retry is refused" else tag

    monkeypatch.setattr(kind, "put", faulty)


def files_registered(lake):
    with lake.connect() as con:
        return con.execute("SELECT count(*), count(DISTINCT path) FROM catalog.ducklake_data_file").fetchone()


def test_eight_racing_machines_lose_no_commit_on_one_table_or_several(gcs_bucket, tmp_path, monkeypatch):
    """That each kind of bucket lets one of eight racers win is a test of the stores."""
    unanswered(monkeypatch, gcs_bucket, itertools.cycle(["", "lands, and the client's own retry is refused"]))
    lakes, start = [lake_in(gcs_bucket, tmp_path / str(number)) for number in range(8)], threading.Barrier(8)
    tables = [COUNTS] * 4 + [replace(COUNTS, name=f"gold.own_{number}") for number in range(4)]

    def write(number):
        start.wait()
        while True:
            try:
                return commit(lakes[number], 2000 + number, number, tables[number])
            except ConflictError:
                continue

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    assert [row for table in tables[3:] for row in counts(lakes[0], table)] == [(2000 + n, n) for n in range(8)]
    assert (lakes[0].state().snapshot, files_registered(lakes[0])) == (8, (8, 8))


@pytest.mark.parametrize("fate", ["lands", "lost"])
def test_a_write_that_gets_no_answer_is_made_exactly_once(s3_bucket, tmp_path, monkeypatch, fate):
    lake = lake_in(s3_bucket, tmp_path / "a")
    commit(lake, 2024, 1)
    unanswered(monkeypatch, s3_bucket, iter([fate]))
    commit(lake, 2024, 2)
    assert (counts(lake), files_registered(lake)) == ([(2024, 2)], (2, 2))


def test_a_commit_that_fails_after_it_landed_removes_no_file(s3_bucket, tmp_path, monkeypatch):
    unanswered(monkeypatch, s3_bucket, iter(["lost", "lost", "lands"]))
    with pytest.raises(UnreachableError):
        commit(lake_in(s3_bucket, tmp_path / "a"), 2024, 1)
    assert counts(lake_in(s3_bucket, tmp_path / "b")) == [(2024, 1)]


@pytest.mark.parametrize(("step", "landed"), [("publish._changed_copy", 1), ("publish._swap", 2)])
def test_a_kill_before_or_after_the_swap_leaves_a_whole_version(gcs_bucket, tmp_path, step, landed):
    lake = lake_in(gcs_bucket, tmp_path / "home")
    commit(lake, 2024, 1)
    code = f"""
import os, pathlib, signal, sys
from landbruget.lake import publish
from tests.support.counted import commit
from tests.support.lakes import new_lake
step = {step}
{step} = lambda *arguments: (step(*arguments), os.kill(os.getpid(), signal.SIGKILL))
commit(new_lake(pathlib.Path(sys.argv[1])), 2024, 2)"""
    assert subprocess.call([sys.executable, "-c", code, tmp_path], cwd=Path(__file__).parents[2]) == -9
    assert counts(lake_in(gcs_bucket, tmp_path / "other")) == [(2024, landed)]
    commit(lake, 2024, 3)
    assert counts(lake) == [(2024, 3)]


def test_a_transaction_that_is_given_up_leaves_nothing_in_the_bucket(gcs_bucket, tmp_path):
    lake = lake_in(gcs_bucket, tmp_path / "a")
    commit(lake, 2024, 1)
    with LakeTransaction(lake) as transaction:
        transaction.restore(COUNTS, replace(lake.state().of(COUNTS.name)[0], partition="2025"))
    assert len(list(lake.published.store.files("data"))) == len(list(lake.data.rglob("*.parquet"))) == 1


def test_machines_take_turns_and_a_dead_ones_turn_lapses(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "POLL_SECONDS", 0.01)
    lakes, inside, seen = [lake_in(bucket, tmp_path / name) for name in "abc"], [], []

    def work(lake):
        with locks.run_lock(lake, "fetch"):
            inside.append(lake)
            lake.state()
            seen.append(len(inside))
            inside.remove(lake)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, lakes * 2))
    lakes[0].private.store.write("turns/fetch", b"a machine that was killed")
    monkeypatch.setattr(locks, "LAPSE_SECONDS", 0.05)
    work(lakes[0])
    assert seen == [1] * 7
