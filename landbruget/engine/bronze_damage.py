"""Finds damage in the bronze that silver was built from, while a backup or the agency may still have the bytes."""

from landbruget.engine.spreadsheets.intake import arrivals
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake


def damaged_bronze(lake: Lake) -> list[str]:
    """Read every run that a rebuild of the current tables needs, and return a message for each damaged one."""
    holders = {arrival.run: arrival.holder for arrival in arrivals(lake)}
    needed = {holders.get(run) or run for version in lake.state().versions.values() for run in version.bronze}
    # A lake that is published apart from its bronze may have been filled by another machine.
    runs = (run for run in (Run(lake, name) for name in sorted(needed)) if run.finished or not lake.public_bucket)
    return [found for run in runs if (found := run.damage())]
