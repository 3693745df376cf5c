"""Readers of the lake and of the database, which give each table as its number of rows and a hash of them."""

import threading
from contextlib import contextmanager, suppress

import psycopg

from landbruget.runtime import duck

# Where and when a row was fetched differs from run to run.
COMPARED = "COLUMNS(lambda name: name NOT LIKE '_bronze_%' AND name NOT IN ('valid_from', 'valid_to'))"
FILES = """
    SELECT schema_name, table_name,
        (SELECT list(path ORDER BY path) FROM catalog.ducklake_data_file f
         WHERE f.table_id = t.table_id AND f.end_snapshot IS NULL),
        (SELECT count(*) FROM catalog.ducklake_delete_file d WHERE d.table_id = t.table_id),
        EXISTS (FROM catalog.ducklake_column c WHERE c.table_id = t.table_id AND column_name = 'valid_to')
    FROM catalog.ducklake_table t JOIN catalog.ducklake_schema USING (schema_id) WHERE t.end_snapshot IS NULL"""


class LakeReader:
    """Reads through DuckLake as an analyst would. It skips a table only if its files are untouched since last time."""

    def __init__(self, lake):
        self.lake = lake
        self._known = {}

    def stamp(self):
        with suppress(FileNotFoundError):
            return _stamp(self.lake.catalog)

    def read(self):
        if not self.lake.catalog.exists():
            return {}
        with self.lake.connect() as con:
            con.execute("SET threads = 1")
            return {f"{row[0]}.{row[1]}": self._table(con, *row) for row in con.execute(FILES).fetchall()}

    def _table(self, con, schema, table, files, deletions, is_history):
        key = (
            schema,
            table,
            deletions,
            *((file, _stamp(self.lake.data / schema / table / file)) for file in files or ()),
        )
        if key not in self._known:
            rows = f"SELECT {COMPARED}{', valid_to IS NULL' * is_history} FROM {schema}.{table}"
            self._known[key] = list(
                duck.row(con, f"SELECT count(*), sum(hash(whole_row::VARCHAR)) FROM ({rows}) whole_row")
            )
        return self._known[key]


def _stamp(path):
    seen = path.stat()
    return seen.st_ino, seen.st_size, seen.st_mtime_ns


class DatabaseReader:
    """Reads all public tables in one transaction, with the API's role. A server that is down shows None."""

    def __init__(self, database):
        self._database = database

    def stamp(self):
        """Changes whenever a transaction that wrote has ended."""
        with suppress(psycopg.OperationalError):
            return self._database.sql("SELECT pg_current_snapshot()::text")

    def read(self):
        with suppress(psycopg.OperationalError), self._database.connect("anon") as pg:
            pg.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            names = pg.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
            query = "SELECT count(*), sum(hashtextextended(t::text, 0))::text FROM {} t"
            return {name: list(pg.execute(query.format(duck.quote(name))).fetchone()) for (name,) in names}


@contextmanager
def polling(reader, judge, seconds):
    """Shows `judge` what is there at the start, after each change, and at the end. Raises what the judge raised."""
    over, failures = threading.Event(), []

    def poll():
        last = object()
        try:
            while not over.is_set():
                if (stamp := reader.stamp()) != last:
                    last = stamp
                    judge(reader.read())
                over.wait(seconds)
        except Exception as error:
            failures.append(error)

    (thread := threading.Thread(target=poll)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()
    if failures:
        raise failures[0]
    judge(reader.read())
