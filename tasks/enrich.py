"""The tasks that build gold from silver: one for the commit, and inside it one for each model that is rebuilt."""

from collections.abc import Mapping, Sequence

from prefect import task
from prefect.cache_policies import NO_CACHE

from landbruget import datasets
from landbruget.engine.enrich import Build, Wait
from landbruget.engine.stale import update_gold
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import StepResult
from tasks.support.context import current_lake
from tasks.support.dask import on_dask
from tasks.support.step import guarded, step


@step("build gold")
def enrich(
    force: bool,
    dataset: str = DEFAULT,
    sources: Sequence[str] = (),
    mend: bool = False,
    loading: Mapping[str, Wait] = {},
) -> list[StepResult]:
    """Rebuild the models whose inputs or code have changed, and publish them in one commit."""
    declared, lake = datasets.load(dataset), current_lake(dataset)
    with on_dask():
        return update_gold(
            declared, lake, force=force, sources=sources, mend=mend, run_build=build_as_task, loading=loading
        )


def build_as_task(table: str, build: Build) -> list[StepResult]:
    """Run one model's build as a task named after its table.

    Prefect gets an error without its secrets. The engine gets the error itself, since it recovers from some.
    """
    errors: list[Exception] = []

    def run() -> list[StepResult]:
        with guarded():
            try:
                return build()
            except Exception as error:
                errors.append(error)
                raise

    try:
        return _build_model(table, run)
    except Exception:
        if not errors:
            raise
    raise errors[0]


@task(name="build model", task_run_name="build {table}", cache_policy=NO_CACHE, persist_result=False)
def _build_model(table: str, run: Build) -> list[StepResult]:
    return run()
