"""The service account that reads Google Drive, in prefect-gcp's `GcpCredentials` block."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from prefect import get_client
from prefect.blocks.core import Block
from prefect.exceptions import ObjectNotFound

from blocks.registry import GOOGLE
from landbruget.clients.google import parse_key


def block_type() -> type[Block]:
    # It takes a second to import, and reading the block does not need it.
    from prefect_gcp import GcpCredentials

    return GcpCredentials


def load() -> dict[str, str] | None:
    """Reads the stored fields and builds no block, since one without a key would look for this machine's own."""
    with get_client(sync_client=True) as client:
        try:
            stored = client.read_block_document_by_name(GOOGLE, "gcp-credentials").data
        except ObjectNotFound:
            return None
    return key_in(stored)


def key_in(stored: Mapping[str, Any]) -> dict[str, str] | None:
    if file := stored.get("service_account_file"):
        return parse_key(Path(file).expanduser().read_bytes())
    return stored.get("service_account_info") or None
