"""Reads blocks as they are stored, without building them. Google's would look for this machine's own key."""

from prefect import get_client
from prefect.client.schemas.objects import BlockDocument
from prefect.exceptions import ObjectNotFound


def document(name: str, slug: str) -> BlockDocument | None:
    """Return the stored block of this name and type, with its secrets, or None if there is none."""
    with get_client(sync_client=True) as client:
        try:
            return client.read_block_document_by_name(name, slug)
        except ObjectNotFound:
            return None
