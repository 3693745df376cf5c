"""Automations for what only the server can notice: a run that crashed, fell silent or never came.

`landbruget serve` and `landbruget deploy` install them. After `prefect deploy --all`, run
`python -m deployments.alarms`.
"""

import sys
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState, SendNotification
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.exceptions import ObjectNotFound

from blocks.credentials import register_types
from deployments.catalogue import DEPLOYMENTS, POOL, Deployment
from flows.support import notifications

PREFIX = "landbruget: "
SILENCE = timedelta(minutes=10)
"""A run's heart beats every three minutes."""
STATE = "prefect.flow-run."
ENDED = {f"{STATE}{name}" for name in ("Completed", "Skipped", "Failed", "Crashed", "Cancelled", "TimedOut")}


def install(deployed: Mapping[UUID, Deployment]) -> None:
    """Install the alarms for these deployments. One that is unchanged is left alone, so that its clock runs on."""
    wanted = {each.name: each for each in _automations(deployed, [block.id for block in notifications.blocks()])}
    with get_client(sync_client=True) as client:
        for present in client.read_automations():
            if (same := wanted.get(present.name)) and same.description == present.description:
                del wanted[present.name]
            elif present.name.startswith(PREFIX):
                client.delete_automation(present.id)
        for automation in wanted.values():
            client.create_automation(automation)


def main() -> None:
    """Install the alarms and the block types on a server that has the deployments already."""
    with get_client(sync_client=True) as client:
        try:
            deployed = {client.read_deployment_by_name(each.full_name).id: each for each in DEPLOYMENTS}
        except ObjectNotFound:
            sys.exit("The server lacks some of the deployments. Run `prefect deploy --all` first.")
    install(deployed)
    register_types()
    print("Installed the alarms and the block types.")


def _automations(deployed: Mapping[UUID, Deployment], blocks: list[UUID]) -> Iterator[AutomationCore]:
    def notifying_of(name: str, trigger: EventTrigger, text: str) -> AutomationCore:
        actions: list[Any] = [
            SendNotification(block_document_id=block, subject=PREFIX + name, body=text) for block in blocks
        ]
        description = f"{text} Watches {trigger.match_related} and notifies {', '.join(sorted(map(str, blocks)))}."
        return AutomationCore(name=PREFIX + name, description=description, trigger=trigger, actions=actions)

    ours: dict[str, Any] = {"prefect.resource.role": "work-pool", "prefect.resource.name": POOL}
    yield AutomationCore(
        name=f"{PREFIX}end a silent run",
        description=f"Ends a run that has not been heard from for {SILENCE}, so that what waits for it goes on.",
        trigger=EventTrigger(
            match_related=ours,
            # A worker may also die between taking a run and starting it.
            after={f"{STATE}Pending", f"{STATE}heartbeat"},
            expect={f"{STATE}heartbeat", f"{STATE}Scheduled", *ENDED},
            for_each={"prefect.resource.id"},
            posture=Posture.Proactive,
            within=SILENCE,
        ),
        actions=[
            ChangeFlowRunState(name=None, state=StateType.CRASHED, message="Its machine stopped answering.", force=True)
        ],
    )
    if not blocks:
        return
    crashed = EventTrigger(match_related=ours, expect={f"{STATE}Crashed", f"{STATE}TimedOut"})
    yield notifying_of("a run crashed", crashed, "{{ flow_run.name }} crashed. Nothing published was lost.")
    for identity, each in deployed.items():
        if each.stale_after:
            overdue = EventTrigger(
                match_related={"prefect.resource.id": f"prefect.deployment.{identity}"},
                expect={f"{STATE}Completed", f"{STATE}Skipped"},
                posture=Posture.Proactive,
                within=each.stale_after,
            )
            text = f"{each.full_name} has had no good run for {each.stale_after}. See `landbruget status`."
            yield notifying_of(f"{each.full_name} is stale", overdue, text)


if __name__ == "__main__":
    main()
