"""The task that cleans bronze into silver."""

from collections.abc import Sequence

from landbruget import datasets
from landbruget.engine import clean as engine
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import StepResult
from tasks.support.context import current_lake
from tasks.support.step import step


@step("clean {name}")
def clean(
    name: str, runs: Sequence[str], replay: bool, accept_loss: bool = False, dataset: str = DEFAULT
) -> list[StepResult]:
    """Clean these bronze runs of a source into silver, or with `replay` all of its runs."""
    source = datasets.load(dataset).source(name)
    return engine.clean(source, current_lake(dataset), runs, replay=replay, accept_loss=accept_loss)
