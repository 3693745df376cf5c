"""Blocks as they are stored. Building Google's without a key would look for this machine's own."""

from prefect import get_client
from prefect.client.schemas.objects import BlockDocument
from prefect.exceptions import ObjectNotFound


def document(name: str, slug: str) -> BlockDocument | None:
    with get_client(sync_client=True) as client:
        try:
            return client.read_block_document_by_name(name, slug)
        except ObjectNotFound:
            return None
