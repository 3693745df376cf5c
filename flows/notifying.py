"""Tells the operator of a failed run, through every notification block that is named `landbruget`."""

from prefect import get_client
from prefect.blocks.core import Block
from prefect.client.schemas.objects import BlockDocument
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

BLOCK_NAME = "landbruget"


def blocks() -> list[BlockDocument]:
    wanted = {
        "block_documents": {"name": {"any_": [BLOCK_NAME]}},
        "block_schemas": {"block_capabilities": {"all_": ["notify"]}},
    }
    with get_client(sync_client=True) as client:
        found = client.request("POST", "/block_documents/filter", json=wanted).json()
    return [BlockDocument.model_validate(document) for document in found]


def notify_of_failure(names: list[str], *, synthetic: bool) -> None:
    """A subflow leaves it to its parent. No reason is given, since a server's words would be markup in a chat."""
    if flow_run.parent_flow_run_id:
        return
    subject = f"{'SYNTHETIC DEMO. ' * synthetic}landbruget: {flow_run.name} failed"
    body = f"{subject} in {', '.join(names)}. The last good data stands. `landbruget status` gives the reasons."
    for document in blocks():
        slug = document.block_type.slug if document.block_type else ""
        try:
            Block.load(f"{slug}/{BLOCK_NAME}").notify(body=body, subject=subject)  # type: ignore[union-attr]
        except Exception as error:
            # The message could hold the webhook's address, which is its secret.
            get_run_logger().error("The block %s/%s could not notify: %s", slug, BLOCK_NAME, type(error).__name__)
