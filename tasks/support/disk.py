"""Checks the disk at the start of a flow."""

from collections.abc import Mapping
from contextlib import suppress

from landbruget.demo.replicas import scale_of
from landbruget.denmark import DENMARK
from landbruget.engine import disk
from landbruget.engine.request import Request
from landbruget.runtime.errors import UsageError
from landbruget.schema.sources import Source
from tasks.support.context import current_lake, load_secrets


def check_disk(requests: Mapping[str, Request]) -> None:
    """Raise LandbrugetError if the named sources are likely to fill the disk. One without its key needs no room."""
    lake = current_lake()
    disk.check(DENMARK, lake, requests, scale_of(lake.home), can_fetch=_has_key)


def _has_key(source: Source) -> bool:
    # A block that is filled in wrongly fails its own source, and no other.
    with suppress(UsageError):
        return not source.credential or load_secrets(source.credential) is not None
    return False
