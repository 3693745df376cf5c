"""A full disk is no fault of the data, so it must not be reported or remembered as one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from landbruget.runtime.errors import NO_ROOM, LandbrugetError


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """DuckDB tells of it only in the text of several kinds of error. Here it becomes the OSError that it is."""
    try:
        yield
    except (duckdb.Error, LandbrugetError) as error:
        cause = error if isinstance(error, duckdb.Error) else error.__cause__
        for number in NO_ROOM:
            if os.strerror(number) in str(cause):
                raise OSError(number, os.strerror(number), str(folder)) from None
        raise
