"""The direct route: uploads all public tables of a lake to PostgreSQL, in one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from psycopg.copy import QueuedLibpqWriter
from psycopg.types.json import Jsonb

from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import StepResult
from landbruget.schema.tables import Table
from landbruget.upload import binary_copy, connection, run, sql
from landbruget.upload.layout import postgres_type
from landbruget.upload.plan import Load


def upload(dataset: Dataset, lake: Lake, database_url: str, *, replace: bool = False) -> list[StepResult]:
    """Make the database match the lake's public tables. A refusal or failure raises, and changes nothing."""

    def work(pg: connection.Connection) -> list[StepResult]:
        [(installed,)] = pg.execute("SELECT to_regproc('landbruget_private.version') IS NOT NULL")
        if not installed or pg.execute("SELECT landbruget_private.version()").fetchone() != (sql.VERSION,):
            pg.execute(sql.PRIVATE)
        return run.run(Direct(pg), dataset, lake, replace)

    warning = connection.tls_warning(database_url)
    try:
        with run.reading_lake(lake):
            results = connection.run_locked(database_url, work)
    except LandbrugetError as error:
        if warning:
            error.args = (f"{error} {warning}",)
        raise
    return run.add_note(results, warning) if warning else results


@dataclass(frozen=True)
class Direct:
    """The `Route` over a PostgreSQL connection."""

    pg: connection.Connection

    def carries(self, table: Table, versions: Sequence[Version]) -> bool:
        return True

    def call(self, routine: str, request: Mapping[str, Any]) -> Any:
        [(answer,)] = self.pg.execute(f"SELECT landbruget_private.{routine}(%s)", [Jsonb(request)])
        return answer

    def send(self, place: Mapping[str, str], load: Load, batches: Iterator[pa.RecordBatch]) -> None:
        """COPY rows into a staging table. FREEZE saves the table's first readers from rewriting its pages."""
        cursor, types = self.pg.cursor(), [postgres_type(column) for column in load.columns]
        statement = f"COPY {place['table']} FROM STDIN (FORMAT binary, FREEZE)"
        # A thread writes, so that the server stores one batch while we make the next.
        with cursor.copy(statement, writer=QueuedLibpqWriter(cursor)) as copy:
            copy.write(binary_copy.HEADER)
            for batch in batches:
                copy.write(binary_copy.encode(self.pg, types, batch))
            copy.write(binary_copy.TRAILER)
