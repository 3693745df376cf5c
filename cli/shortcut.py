"""Ends a run that has nothing to do without starting Prefect, unless Prefect has a part in the answer."""

import os
import sqlite3
from collections.abc import Callable, Sequence

from cli.terminal import say
from deployments.local import embedded, environment, prefect_internals
from flows import RUNNING
from flows.support import plan
from landbruget.lake import storage
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.areas import Area
from landbruget.schema.results import RunResults

Check = Callable[[], RunResults | None]
"""Returns the results of a run if it is certain that nothing is due."""
ELSEWHERE = ("LANDBRUGET_SOURCES_ON", "LANDBRUGET_DASK")
"""The variables that send work to other processes. The flow checks their values."""


def check_for(home: Home, names: Sequence[str], years: tuple[int, ...] = (), area: Area | None = None) -> Check | None:
    """Return the check of whether a unified run has anything to do, or None if the flow must run in any case."""
    if _is_for_prefect(home) or storage.chosen(home) or not Lake(home).catalog.exists():
        return None
    if not home.synthetic and _may_hold(home, plan.blocks_read(names)):
        return None

    def check() -> RunResults | None:
        from cli.progress import show_progress
        from flows.support import due

        with show_progress("checking what is due"):
            results = due.results_if_idle(home, names, years, area)
        if results:
            say("Nothing is due, so no flow was started.")
        return results

    return check


def _is_for_prefect(home: Home) -> bool:
    """True if a server is there to show the run, or has a killed run to end."""
    if environment.chosen_server() or any(map(os.environ.get, ELSEWHERE)) or any(home.path.glob(f"{RUNNING}/*.run")):
        return True
    presence = embedded.presence_of(home)
    with presence.guard():
        return presence.in_use()


def _may_hold(home: Home, blocks: set[str]) -> bool:
    """True if the home's server may have any of these blocks. Only a flow reads their values."""
    try:
        return not blocks.isdisjoint(prefect_internals.block_names(environment.folder(home) / environment.DATABASE))
    except sqlite3.Error:
        return True
