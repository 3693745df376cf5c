"""Errors meant for the operator. Each says what was expected, what was seen and what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class LandbrugetError(Exception):
    """A failure that is printed as its message alone, without a traceback."""

    retryable = False


class WorkIsDueError(Exception):
    """A step has work to do, in a home that is only being checked. It is no failure, so no step reports it."""


class UsageError(LandbrugetError):
    """The call itself is wrong."""


class OptionError(UsageError):
    """An option asks for what the source turns out not to have. That says nothing about the source's health."""


class FetchError(LandbrugetError):
    """A download failed or could not be proven complete. Trying again may help."""

    retryable = True


class RefusedError(FetchError):
    """The server understood the request and will not answer it, so trying again is pointless."""

    retryable = False


class ReadError(LandbrugetError):
    """A response or file does not hold what its source declares."""


class AmbiguousError(ReadError):
    """The input can be read in more than one way. Rows that are already published stand all the same."""


class DamagedError(ReadError):
    """Bronze no longer holds what was written to it."""


class GateError(LandbrugetError):
    """A table failed a gate and was not published."""


class ConflictError(LandbrugetError):
    """Another run changed the versions that this work was based on."""

    retryable = True


class StorageError(LandbrugetError):
    """A bucket is not set up, refuses the keys, or lacks a file that it should have."""


class DamagedFileError(StorageError):
    """A data file of silver or gold is missing, or no longer holds what was written to it."""


class UnreachableError(StorageError):
    """A bucket did not answer, so a write may or may not have happened."""

    retryable = True


@contextmanager
def naming(origin: str) -> Iterator[None]:
    """Put the file or request in front of a reading error."""
    try:
        yield
    except ReadError as error:
        raise type(error)(str(error) if origin in str(error) else f"{origin}: {error}") from None
