"""What a lake holds, in a form that does not depend on the release that reads it."""

import hashlib
import json

from landbruget.denmark import DENMARK
from landbruget.lake.history import VersionHistory
from tests.support.lakes import only

GOLD = only(*(model for model in DENMARK.models if model.table.short_name in ("field_soil", "livestock_sites")))


def contents(lake):
    """Each version of each table: its name, snapshot, number of rows, and a hash of every value."""
    with lake.connect() as con:
        history = VersionHistory.read(con)
        return [
            [table, edition.snapshot, *_measured(con.execute(f"FROM {table} AT (VERSION => {edition.snapshot})"))]
            for table in sorted(history.records)
            for edition in history.table_versions(table)
        ]


def _measured(result):
    """Geometry comes as WKB."""
    rows = sorted(json.dumps(row, default=_text) for row in result.to_arrow_table().to_pylist())
    return len(rows), hashlib.sha256("\n".join(rows).encode()).hexdigest()[:16]


def _text(value):
    return value.hex() if isinstance(value, bytes) else str(value)
