"""Every deployment. `python -m deployments.catalogue > prefect.yaml` renders them for `prefect deploy`."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import yaml

from flows.support.plan import DEPLOYED
from landbruget.schema.sources import DRIVE

POOL = "landbruget"
TIMEZONE = "UTC"
FILES_ARRIVED = "landbruget.files.arrived"
# A crawl of the herds takes hours. Both have ended by Monday, when other sources look up their keys.
OWN_SCHEDULES = {"chr": "0 2 * * 6", "svineflytning": "0 2 * * 0"}


@dataclass(frozen=True)
class Deployment:
    """A flow with the parameters, schedules and triggers that it is registered with."""

    name: str
    entrypoint: str
    """A module path, which needs no checkout and no pull step."""
    description: str
    parameters: dict[str, Any] = field(default_factory=dict)
    crons: tuple[str, ...] = ()
    triggers: tuple[dict[str, Any], ...] = ()
    served: bool = True
    """False if `serve` does the job another way, and so pauses the schedule."""

    @property
    def full_name(self) -> str:
        return f"{self.entrypoint.rpartition('.')[2]}/{self.name}"

    @property
    def runs_at_once(self) -> int | None:
        """The concurrency limit. Runs that an event starts have none, since a queued run starts half a minute late."""
        return None if self.triggers else 1

    @property
    def stale_after(self) -> timedelta | None:
        """How long it may go without a good run before an alarm: its schedule's period and one day."""
        if not self.crons or not self.served:
            return None
        return timedelta(days=1 + (1 if self.crons[0].endswith("*") else 7))


DEPLOYMENTS = (
    Deployment(
        "weekly",
        "flows.unified.unified",
        "Fetch the weekly sources and any other that is due, build gold, and upload.",
        {"refresh_weekly": True},
        crons=("0 2 * * 1",),
    ),
    *(
        Deployment(
            "weekly", f"flows.sources.{name}", f"Fetch {name}, build gold, and upload.", {"refresh": True}, (cron,)
        )
        for name, cron in OWN_SCHEDULES.items()
    ),
    Deployment(
        DEPLOYED[DRIVE],
        "flows.drive.drive",
        f"Load the folder's new files, build gold, and upload. The event {FILES_ARRIVED} starts it.",
        triggers=(
            {
                "type": "event",
                "expect": [FILES_ARRIVED],
                # With no default, or a value that is not text, the event would start no run.
                "parameters": {"path": "{{ (event.payload.path or event.payload.id or '') | string }}"},
            },
        ),
    ),
    Deployment(
        "poll",
        "flows.drive.drive",
        "Look for new files on a schedule, where no `landbruget serve` watches the folder.",
        crons=("*/15 * * * *",),
        served=False,
    ),
    Deployment("daily", "flows.air.air", "Fetch North Macedonia's air quality and build gold.", crons=("0 2 * * *",)),
    Deployment("on-demand", "flows.charities.charities", "Evaluate the listed charities, export, and upload."),
    Deployment("manual", "flows.upload.upload", "Upload the public tables as they are now."),
    *(
        Deployment(deployed, f"flows.sources.{name}", f"Fetch {name} now, build gold, and upload.", {"refresh": True})
        for name, deployed in DEPLOYED.items()
        if name != DRIVE
    ),
)


def render() -> str:
    """Return the content of `prefect.yaml`."""
    deployments = [
        {
            "name": each.name,
            "entrypoint": each.entrypoint,
            "description": each.description,
            "parameters": each.parameters,
            "concurrency_limit": each.runs_at_once,
            "work_pool": {"name": POOL},
            "schedules": [{"cron": cron, "timezone": TIMEZONE} for cron in each.crons],
            **({"triggers": list(each.triggers)} if each.triggers else {}),
        }
        for each in DEPLOYMENTS
    ]
    header = "# Generated: python -m deployments.catalogue > prefect.yaml\n"
    return header + yaml.safe_dump({"name": "landbruget", "pull": [], "deployments": deployments}, sort_keys=False)


if __name__ == "__main__":
    print(render(), end="")
