"""The service account that reads Google Drive, in prefect-gcp's `GcpCredentials` block."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from prefect.blocks.core import Block

from blocks.documents import document
from blocks.registry import GOOGLE
from landbruget.clients.google import parse_key


def block_type() -> type[Block]:
    """Return the block class."""
    # It takes a second to import, and reading the block does not need it.
    from prefect_gcp import GcpCredentials

    return GcpCredentials


def load() -> dict[str, str] | None:
    """Return the service account's key, or None if it is not set."""
    stored = document(GOOGLE, "gcp-credentials")
    return key_in(stored.data) if stored else None


def key_in(stored: Mapping[str, Any]) -> dict[str, str] | None:
    """Return the key that a stored block holds, or that lies in the file which it names."""
    if file := stored.get("service_account_file"):
        return parse_key(Path(file).expanduser().read_bytes())
    return stored.get("service_account_info") or None
