"""The tasks that build gold from silver."""

from collections.abc import Sequence

from landbruget import datasets
from landbruget.engine.stale import update_gold
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import StepResult
from tasks.support.context import current_lake
from tasks.support.dask import on_dask
from tasks.support.step import guarded, step


@step("build gold")
def enrich(force: bool, dataset: str = DEFAULT, sources: Sequence[str] = (), mend: bool = False) -> list[StepResult]:
    with guarded(), on_dask():
        return update_gold(datasets.load(dataset), current_lake(dataset), force=force, sources=sources, mend=mend)
