"""Validates a run's arguments and environment variables. It imports quickly, so that a wrong call fails at once."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from dotenv import dotenv_values

from landbruget.air_quality.moepp.selection import Selection
from landbruget.air_quality.moepp.windows import LOG
from landbruget.lake.stores import Location
from landbruget.runtime.errors import UsageError

DESTINATIONS = ("ducklake", "duckdb")
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
DEFAULT_FILE = "moepp.duckdb"
R2_VARIABLES = ("MOEPP_R2_KEY_ID", "MOEPP_R2_SECRET", "MOEPP_R2_ACCOUNT_ID", "MOEPP_R2_BUCKET")


@dataclass(frozen=True)
class Job:
    """What one run fetches, and where it writes: to `file`, to R2, or else to the home's lake. It holds no secret."""

    selection: Selection
    file: Path | None = None
    to_r2: bool = False
    force: bool = False
    replay: bool = False
    accept_loss: bool = False


def build_job(
    selection: Selection,
    destination: str | None = None,
    output_db: str | Path | None = None,
    *,
    force: bool = False,
    replay: bool = False,
    accept_loss: bool = False,
) -> Job:
    """Validate a run's destination and options, and return the `Job` for this selection."""
    if destination not in (None, *DESTINATIONS):
        raise UsageError(f"There is no destination {destination!r}. Choose from {', '.join(DESTINATIONS)}.")
    if replay and selection != Selection():
        raise UsageError("--replay rebuilds all that bronze holds and fetches nothing. Leave out dates and filters.")
    if destination == "ducklake":
        r2()
        return Job(selection, None, True, force, replay, accept_loss)
    file = output_db or variable("MOEPP_OUTPUT_DB") or (destination and DEFAULT_FILE)
    path = Path(file).expanduser().absolute() if file else None
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise UsageError(f"Expected --output-db to name a file in a folder that exists, but saw {path}.")
    return Job(selection, path, False, force, replay, accept_loss)


def variable(name: str) -> str:
    """Return a variable from the environment, or else from `.env` in the working directory."""
    found = os.environ[name] if name in os.environ else dotenv_values(".env", encoding="utf-8-sig").get(name)
    return (found or "").strip()


def set_log_level(level: str | None) -> None:
    """Set the log level from the argument, MOEPP_LOG_LEVEL, or else INFO."""
    level = (level or variable("MOEPP_LOG_LEVEL") or "INFO").upper()
    if level not in LOG_LEVELS:
        raise UsageError(f"There is no log level {level!r}. Choose from {', '.join(LOG_LEVELS)}.")
    LOG.setLevel(level)


def r2() -> Location:
    """Return the R2 bucket that the MOEPP_R2_* variables describe."""
    if missing := [name for name in R2_VARIABLES if not variable(name)]:
        raise UsageError(
            f"--destination ducklake needs {', '.join(missing)}. Set them, or leave it out to use the local lake."
        )
    key_id, secret, account, bucket = map(variable, R2_VARIABLES)
    # It becomes part of a host's name, to which signed requests go.
    if not re.fullmatch("[A-Za-z0-9_-]+", account):
        raise UsageError("Expected MOEPP_R2_ACCOUNT_ID to be the id alone, without any address around it.")
    location = Location.r2(bucket, account, key_id, secret).within("ducklake")
    return replace(location, endpoint=variable("MOEPP_R2_ENDPOINT") or location.endpoint)
