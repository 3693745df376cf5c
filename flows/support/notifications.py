"""Tells the operator of a failed run, through every notification block that is named `landbruget`."""

import re
from typing import Any

from prefect import State, get_client
from prefect.blocks.core import Block
from prefect.client.schemas.objects import BlockDocument, FlowRun
from prefect.logging.loggers import flow_run_logger

from landbruget.runtime.home import Home

BLOCK_NAME = "landbruget"
NAMES = re.compile(r"Failed: ([\w, -]+)\.")
"""Finds the failed sources in the message of a run's final state."""


def blocks() -> list[BlockDocument]:
    """Return the notification blocks that are named `landbruget`."""
    wanted = {
        "block_documents": {"name": {"any_": [BLOCK_NAME]}},
        "block_schemas": {"block_capabilities": {"all_": ["notify"]}},
    }
    with get_client(sync_client=True) as client:
        found = client.request("POST", "/block_documents/filter", json=wanted).json()
    return [BlockDocument.model_validate(document) for document in found]


def notify_of_failure(flow: Any, flow_run: FlowRun, state: State) -> None:
    """Send a message that names what failed. This is every flow's `on_failure` hook.

    A subflow leaves that to its parent. The reason is left out, since a chat would render a server's words as markup.
    """
    if flow_run.parent_task_run_id:
        return
    subject = f"{'SYNTHETIC DEMO. ' * Home.locate().synthetic}landbruget: {flow_run.name} failed"
    if names := NAMES.match(state.message or ""):
        body = f"{subject} in {names[1]}. The last good data stands. `landbruget status` gives the reasons."
    else:
        body = f"{subject} outside its steps. The last good data stands. Its log in Prefect gives the reason."
    for document in blocks():
        slug = document.block_type.slug if document.block_type else ""
        try:
            Block.load(f"{slug}/{BLOCK_NAME}").notify(body=body, subject=subject)  # type: ignore[union-attr]
        except Exception as error:
            # The message could hold the webhook's address, which is its secret.
            log = flow_run_logger(flow_run, flow)
            log.error("The block %s/%s could not notify: %s", slug, BLOCK_NAME, type(error).__name__)
