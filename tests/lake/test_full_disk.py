import errno
import resource
from contextlib import contextmanager

import httpx
import pytest

from deployments.local.connection import explained
from landbruget.engine.clean import clean
from tests.support.counted import commit, counts
from tests.support.lakes import query
from tests.support.toy import land, load, plots, toy


@contextmanager
def no_file_over(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("size", [6_000, 13_000, 40_000, 100_000])
def test_a_catalog_with_no_room_says_so_and_the_same_process_commits_afterwards(lake, size):
    with pytest.raises(OSError) as failure, no_file_over(size):
        commit(lake, 2024, 3)
    assert (failure.value.errno, lake.catalog.exists()) == (errno.EFBIG, False)
    commit(lake, 2024, 4)
    assert counts(lake) == [(2024, 4)]


def test_a_table_with_no_room_is_not_blamed_on_its_rows(lake):
    load(lake, plots(3))
    run = land(lake, plots(4))
    with pytest.raises(OSError, match="File too large"), no_file_over(100):
        clean(toy(), lake, [run])
    clean(toy(), lake, [run])
    assert len(query(lake, "FROM silver.plots")) == 4


def test_a_full_disk_under_prefects_database_reaches_the_operator_as_that(monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", "somewhere")
    answer = httpx.Response(507, request=httpx.Request("POST", "http://127.0.0.1/api/logs/"))
    with pytest.raises(OSError, match="No space left on device: 'somewhere'"), explained():
        answer.raise_for_status()
