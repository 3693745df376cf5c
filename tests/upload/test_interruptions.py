import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.upload.postgres import upload
from landbruget.upload.run import DatabaseUnavailableError
from tests.upload.farms import contents, dataset, fill

DIES_HALFWAY = """
import os, signal, sys
from pathlib import Path
from landbruget.upload.postgres import upload
from landbruget.runtime import progress
from tests.upload.farms import dataset
from tests.support.lakes import new_lake

with progress.listening(lambda _, doing, *__: doing == "sending totals" and os.kill(os.getpid(), signal.SIGKILL)):
    upload(dataset(), new_lake(Path(sys.argv[1])), sys.argv[2])
"""


@pytest.fixture
def lake(lake, database):
    """The database holds five plots, and the lake has moved on to eight."""
    upload(dataset(), lake, database.url)
    fill(lake, 8, "Rug")
    return lake


@contextmanager
def halfway(action):
    """Runs `action` once, when the plots are written and the totals are being sent."""
    pending = [action]
    with progress.listening(lambda _, doing, *__: doing == "sending totals" and pending and pending.pop()()):
        yield
    assert not pending


def on_every_row(database, body):
    database.sql(f"""
        CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; END $$;
        CREATE TRIGGER meddle BEFORE INSERT ON plots FOR EACH ROW EXECUTE FUNCTION meddle()""")


def test_a_killed_upload_loses_nothing_and_the_next_completes(lake, database, tmp_path):
    command = [sys.executable, "-c", DIES_HALFWAY, tmp_path, database.url]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode == -signal.SIGKILL
    assert contents(database) == (5, 5)
    upload(dataset(), lake, database.url)
    assert contents(database) == (8, 8)


@pytest.mark.parametrize("stop", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_load_that_the_server_stops_halfway_changes_nothing_and_can_be_retried(lake, database, stop):
    query = f"SELECT {stop}(pid) FROM pg_stat_activity WHERE usename = 'operator' AND datname = current_database()"
    with halfway(lambda: database.sql(query)), pytest.raises(DatabaseUnavailableError, match="Run it again"):
        upload(dataset(), lake, database.url)
    assert contents(database) == (5, 5)
    upload(dataset(), lake, database.url)
    assert contents(database) == (8, 8)


def test_the_servers_statement_timeout_does_not_stop_an_upload(lake, database):
    on_every_row(database, "PERFORM pg_sleep(0.1); RETURN NEW")
    database.sql(f"ALTER ROLE operator IN DATABASE {database.name} SET statement_timeout = '500ms'")
    upload(dataset(), lake, database.url)
    assert contents(database) == (8, 8)


def test_rows_that_do_not_arrive_undo_the_upload(lake, database):
    on_every_row(database, "RETURN CASE WHEN NEW.plot_id <> 'p7' THEN NEW END")
    with pytest.raises(LandbrugetError, match=r"8.*but counted.*7"):
        upload(dataset(), lake, database.url)
    assert contents(database) == (5, 5)


def test_a_second_upload_waits_its_turn_and_then_brings_the_newest_data(lake, database):
    second = []

    def overtake():
        second.append(pool.submit(upload, dataset(), lake, database.url))
        while not database.sql("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted LIMIT 1"):
            assert not second[0].done()
            time.sleep(0.02)
        fill(lake, 11)

    with ThreadPoolExecutor(1) as pool, halfway(overtake):
        upload(dataset(), lake, database.url)
    second[0].result()
    assert contents(database) == (11, 11)
