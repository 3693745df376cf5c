"""The task that cleans bronze into silver."""

from collections.abc import Sequence

from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import StepResult
from tasks.support.context import current_lake
from tasks.support.processes import clean_source
from tasks.support.step import step


@step("clean {name}")
def clean(
    name: str, runs: Sequence[str], replay: bool, accept_loss: bool = False, dataset: str = DEFAULT
) -> list[StepResult]:
    """Clean these bronze runs of a source into silver, or with `replay` all of its runs."""
    return clean_source(current_lake(dataset), name, runs, replay=replay, accept_loss=accept_loss)
