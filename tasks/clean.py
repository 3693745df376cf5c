"""The task that cleans bronze into silver."""

from collections.abc import Sequence

from landbruget import datasets
from landbruget.engine import clean as cleaning
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import StepResult
from tasks.support.context import current_lake
from tasks.support.step import guarded, step


@step("clean {name}")
def clean(
    name: str, runs: Sequence[str], replay: bool, accept_loss: bool = False, dataset: str = DEFAULT
) -> list[StepResult]:
    with guarded():
        return cleaning.clean(
            datasets.load(dataset).source(name), current_lake(dataset), runs, replay=replay, accept_loss=accept_loss
        )
