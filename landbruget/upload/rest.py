"""The API route: uploads the company tables and other summaries with a project's URL and service key."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx
import pyarrow as pa
from supabase import Client, ClientOptions, PostgrestAPIError, create_client
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import Column
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import StepResult
from landbruget.schema.tables import Table
from landbruget.upload import run, sql
from landbruget.upload.layout import SHAPES, postgres_type
from landbruget.upload.ledger import UploadRefusedError
from landbruget.upload.plan import Load
from landbruget.upload.project_url import check_project
from landbruget.upload.run import DIRECT, DatabaseUnavailableError

MAX_ROWS = 5_000_000
"""For one table. Supabase ends a request after a minute, and applying takes 4 to 8 seconds a million rows."""
DETAIL = {"field_id", "h3_cell", "row_id"}
"""Tables with one of these in their key have a row for each field, map cell or line of a journal."""
BATCH_BYTES = 1_000_000
ATTEMPTS = 4
MIGRATE = "Print the migration with `landbruget upload --print-migration`, and run it in Supabase's SQL editor."


def upload(
    dataset: Dataset, lake: Lake, project_url: str, service_key: str, *, replace: bool = False
) -> list[StepResult]:
    """Upload as `postgres.upload` does, but through the API. Tables too large for it are reported as skipped."""
    url, key = check_project(project_url, service_key)
    with run.reading_lake(lake), httpx.Client(timeout=httpx.Timeout(90, connect=20)) as http, duck.connect() as con:
        client = create_client(url, key, ClientOptions(httpx_client=http, auto_refresh_token=False))
        return run.run(Api(client, con), dataset, lake, replace)


@dataclass
class Api:
    """The `Route` through Supabase's REST API."""

    client: Client
    con: duck.Connection
    batches: int = 0

    def carries(self, table: Table, versions: Sequence[Version]) -> bool:
        # By kind and not by size, so that the same tables go every week.
        if DETAIL.intersection(table.key) or any(column.shape in SHAPES for column in table.public_columns):
            return False
        if (rows := sum(version.current_rows for version in versions)) > MAX_ROWS:
            raise UploadRefusedError(
                f"{table.name} has {rows:,} rows, and the API route takes at most {MAX_ROWS:,} of a table. "
                f"Nothing was uploaded. Use {DIRECT}."
            )
        return True

    def call(self, routine: str, request: Mapping[str, Any]) -> Any:
        """Call a database function. Each returns one JSON value, so the API's row limit cannot truncate it."""
        # Only `apply` cannot be repeated. If its answer is lost, the next upload finds out what became of it.
        attempts = 1 if routine == "apply" else ATTEMPTS
        answer = _retrying(attempts)(self._request, routine, json.dumps(request))
        if routine == "survey" and not (isinstance(answer, dict) and answer.get("version") == sql.VERSION):
            raise LandbrugetError(f"The project's upload functions are not those of this release. {MIGRATE}")
        return answer

    def _request(self, routine: str, request: str) -> Any:
        try:
            return self.client.rpc(f"landbruget_{routine}", {"request": request}).execute().data
        except PostgrestAPIError as error:
            failure = _explain_error(error)
        except httpx.HTTPError as error:
            failure = NoAnswerError(f"{type(error).__name__}: {error}")
        # Raised out here so that it has no context: those errors hold the request, and so the key.
        raise failure

    def send(self, place: Mapping[str, str], load: Load, batches: Iterator[pa.RecordBatch]) -> None:
        fields = ", ".join(f"{duck.literal(column.name)}, {_as_text(column)}" for column in load.columns)
        for batch in batches:
            rows = self.con.from_arrow(batch).select(f"json_object({fields})").fetchall()
            for group in _within_size([row for (row,) in rows]):
                self.batches += 1
                head = json.dumps({**place, "number": self.batches}).removesuffix("}")
                _retrying(ATTEMPTS)(self._request, "stage", f'{head}, "rows": [{",".join(group)}]}}')


class NoAnswerError(DatabaseUnavailableError):
    def __init__(self, detail: str) -> None:
        super().__init__(
            f"The project's API did not answer ({detail}). Readers see all of the upload or none of it. Check the URL, "
            "and that the project is not paused, and run it again."
        )


def _retrying(attempts: int) -> Retrying:
    unanswered = retry_if_exception_type(NoAnswerError)
    return Retrying(retry=unanswered, stop=stop_after_attempt(attempts), wait=wait_exponential(0.25), reraise=True)


def _as_text(column: Column) -> str:
    """Return SQL for a column as text, since JSON numbers can hold neither a long decimal nor infinity."""
    kind = postgres_type(column)
    if column.shape:
        return f"hex({column.quoted})"
    return f"{column.quoted}::{'JSON' if kind == 'jsonb' else 'VARCHAR[]' if kind.endswith('[]') else 'VARCHAR'}"


def _within_size(rows: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, row in enumerate(rows):
        length = len(json.dumps(row))
        if size and size + length > BATCH_BYTES:
            yield rows[start:end]
            start, size = end, 0
        size += length
    if rows:
        yield rows[start:]


def _explain_error(error: PostgrestAPIError) -> LandbrugetError:
    """Return an API error as a message for the operator. Its code is PostgreSQL's, PostgREST's or an HTTP status."""
    code, detail = str(error.code or ""), " ".join(str(error.message).split()).rstrip(".")
    if code == "PGRST202":
        return LandbrugetError(f"The project lacks the upload's functions, so nothing was uploaded. {MIGRATE}")
    if code in ("", "401", "403", "42501") or code.startswith("PGRST3"):
        return LandbrugetError(
            f"The project refused the request: {detail}. Nothing was uploaded. Check that the key is this project's "
            "secret or service_role key, not the public one, and that the owner of the tables ran the migration."
        )
    if code in ("57014", "413"):
        return UploadRefusedError(f"The upload is too large for the API: {detail}. Nothing was changed. Use {DIRECT}.")
    if re.fullmatch(r"PGRST0..|408|429|5..", code):
        return NoAnswerError(detail)
    if re.fullmatch(r"PGRST...|...", code):
        return LandbrugetError(f"Expected Supabase's API, but the answer was {code} {detail}. Check the project URL.")
    return run.explain_error(code, "; ".join([detail, *filter(None, [error.details])]).rstrip("."))
