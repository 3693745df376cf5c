"""Every deployment. `python -m deployments.catalogue > prefect.yaml` renders them for `prefect deploy`."""

from dataclasses import dataclass, field
from typing import Any

import yaml

from flows.plan import DRIVE, PIPELINES
from landbruget.denmark import DENMARK

POOL = "landbruget"
TIMEZONE = "UTC"
# A crawl of the herds takes hours. Both have ended by Monday, when other sources look up their keys.
OWN_SCHEDULES = {"chr": "0 2 * * 6", "svineflytning": "0 2 * * 0"}


@dataclass(frozen=True)
class Deployment:
    name: str
    entrypoint: str
    """A module path, which needs no checkout and no pull step."""
    description: str
    parameters: dict[str, Any] = field(default_factory=dict)
    crons: tuple[str, ...] = ()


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
        if name in PIPELINES
    ),
    Deployment("manual", "flows.upload.upload", "Upload the public tables as they are now."),
    *(
        Deployment(
            "refresh",
            f"flows.sources.{source.name}",
            f"Fetch {source.name} now, build gold, and upload.",
            {"refresh": True},
        )
        for source in DENMARK.sources
        if source.pipeline != DRIVE
    ),
)


def render() -> str:
    deployments = [
        {
            "name": each.name,
            "entrypoint": each.entrypoint,
            "description": each.description,
            "parameters": each.parameters,
            "work_pool": {"name": POOL},
            "schedules": [{"cron": cron, "timezone": TIMEZONE} for cron in each.crons],
        }
        for each in DEPLOYMENTS
    ]
    header = "# Generated: python -m deployments.catalogue > prefect.yaml\n"
    return header + yaml.safe_dump({"name": "landbruget", "pull": [], "deployments": deployments}, sort_keys=False)


if __name__ == "__main__":
    print(render(), end="")
