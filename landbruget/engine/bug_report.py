"""Writes what `doctor` asked and what came back, masked so that it can be attached to a bug report."""

import json
import platform
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from landbruget.clients.transcript import Transcript
from landbruget.engine.doctor import Diagnosis
from landbruget.engine.request import Request
from landbruget.runtime.errors import UsageError
from landbruget.runtime.files import atomic_write
from landbruget.schema.sources import Source


def check_target(path: Path) -> None:
    """Raise UsageError unless `path` is a new file in a folder that exists."""
    if path.exists():
        raise UsageError(f"{path} exists. Give --save the name of a new file.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Create it, or give --save another path.")


def section(source: Source, request: Request, diagnosis: Diagnosis) -> dict[str, Any]:
    """Return one source's part of the report."""
    attributes = {name for table in source.tables for column in table.columns for name in column.wire}
    transcript = Transcript(source.feed.urls, attributes, request.secrets or {}, diagnosis.exchanges)
    return {
        "source": source.name,
        "state": diagnosis.state,
        "findings": [transcript.sentence(finding) for finding in diagnosis.findings],
        "rows": diagnosis.rows,
        "forecast": asdict(diagnosis.forecast),
        "exchanges": transcript.exchanges(),
    }


def save(path: Path, sections: Sequence[dict[str, Any]], *, synthetic: bool) -> None:
    """Write the report as JSON."""
    report = {
        "landbruget": version("landbruget"),
        "python": platform.python_version(),
        "system": platform.system(),
        "saved_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "synthetic": synthetic,
        "sources": sections,
    }
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(report, indent=1, ensure_ascii=False), encoding="utf-8", errors="replace")
