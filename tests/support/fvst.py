"""For tests against the replicas of Fødevarestyrelsen's services."""

import pyarrow.parquet as pq
import pytest

from landbruget.clients.http import HttpSession
from landbruget.demo.credentials import secrets_for
from landbruget.denmark.fvst import LOGIN


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setitem(HttpSession.__init__.__kwdefaults__, "backoff_seconds", 0)


def login(**changes):
    return {**secrets_for(LOGIN), **changes}


def stored(folder):
    """Every value in a folder's Parquet files, and its other files' bytes, as one text."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return "".join(str(pq.read_table(p).to_pylist() if p.suffix == ".parquet" else p.read_bytes()) for p in files)
