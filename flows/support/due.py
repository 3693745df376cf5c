"""Finds out whether a unified run has anything to do. This module does not import Prefect.

It runs the flow's own steps in a home that is only being checked, so they stop where their work would begin.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from flows.support import plan
from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import mirror_url
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.engine.stale import update_gold
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import WorkIsDueError
from landbruget.runtime.home import Home
from landbruget.schema.areas import Area
from landbruget.schema.results import Outcome, RunResults, StepResult
from landbruget.schema.sources import DRIVE
from tasks.support.addresses import no_target

THREADS = 8


def results_if_idle(
    home: Home, names: Sequence[str], years: tuple[int, ...] = (), area: Area | None = None
) -> RunResults | None:
    """Return the results of a run with nothing to do, and save its status. None means that the flow must run.

    The caller knows that none of `plan.blocks_read` is set. An error is left for the flow to meet, retry and report.
    """
    lake, pool = Lake(replace(home, only_checking=True)), ThreadPoolExecutor(THREADS)
    try:
        futures = [pool.submit(_subflow, lake, name, names, years, area) for name in plan.subflows(names)]
        for future in as_completed(futures):
            future.result()
        results = {name: reports for future in futures for name, reports in future.result().items()}
        results |= _idle({"gold": update_gold(DENMARK, lake)})
    except Exception:
        return None
    finally:
        # A source that is still being asked holds its own lock, so the flow need not wait for it here.
        pool.shutdown(wait=False, cancel_futures=True)
    for name, reports in results.items():
        run_status.record(lake, name, reports)
    return {**results, "upload": [StepResult("upload", Outcome.SKIPPED, why=no_target(home))]}


def _subflow(lake: Lake, name: str, names: Sequence[str], years: tuple[int, ...], area: Area | None) -> RunResults:
    if name == DRIVE:
        from tasks.support.drive import take_files  # Most runs leave the folder out, and it is slow to import.

        return _idle(take_files(lake, lambda: None))
    source = DENMARK.source(name)
    request = Request(**plan.year_options(source, names, years), area=area, attempts=1)
    if lake.home.synthetic:
        secrets = secrets_for(source.credential) if source.credential else None
        request = replace(request, secrets=secrets, mirror=mirror_url(lake.home))
    fetched = fetch(DENMARK, source, lake, request)
    return _idle({name: [*fetched.skipped, *clean(source, lake, fetched.runs)]})


def _idle(results: RunResults) -> RunResults:
    """Return the results, unless one has failed. Only a flow notifies the operator."""
    if any(report.outcome is Outcome.FAILED for reports in results.values() for report in reports):
        raise WorkIsDueError
    return results
