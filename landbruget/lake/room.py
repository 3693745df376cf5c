"""Tells a full disk from bad data, so that it is not reported or remembered as the data's fault."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from landbruget.runtime.errors import NO_ROOM, LandbrugetError


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Raise OSError for a full disk, which DuckDB reports only in the text of several kinds of error."""
    try:
        yield
    except (duckdb.Error, LandbrugetError) as error:
        cause = error if isinstance(error, duckdb.Error) else error.__cause__
        for number in NO_ROOM:
            if os.strerror(number) in str(cause):
                raise OSError(number, os.strerror(number), str(folder)) from None
        raise
