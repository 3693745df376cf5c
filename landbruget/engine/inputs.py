"""Which partitions a model has, and what each of them reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from landbruget.lake.versions import State, Version
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.tables import Table


@dataclass(frozen=True)
class Input:
    """The part of a table that one partition of a model reads."""

    table: Table
    versions: Sequence[Version]
    complete: bool
    label: str

    @property
    def covers(self) -> list[str]:
        if self.table.schema == "gold":
            return [name for version in self.versions for name in version.covers]
        return [self.label] if self.complete else []


def builds(dataset: Dataset, state: State, model: Model) -> dict[str, dict[str, Input]]:
    """The inputs of each partition: those of the required inputs that are partitioned alike, or one nameless one."""
    alike = [name for name in model.requires if _alike(dataset.tables[name], model) and name not in model.years_later]
    partitions = sorted({version.partition for name in alike for version in state.of(name)}) or [""]
    return {p: {name: _input(dataset, state, name, model, p) for name in model.inputs} for p in partitions}


def lacking(model: Model, inputs: Mapping[str, Input]) -> list[str]:
    if not model.requires and not any(each.versions for each in inputs.values()):
        return ["one of its inputs"]
    return [inputs[name].label for name in model.requires if not inputs[name].versions]


def _alike(table: Table, model: Model) -> bool:
    return table.partition is not None and table.partition == model.table.partition


def _input(dataset: Dataset, state: State, name: str, model: Model, partition: str) -> Input:
    table, versions = dataset.tables[name], state.of(name)
    if partition and name in model.years_later:
        partition = str(int(partition) + model.years_later[name])
    if _alike(table, model) or (partition and name in model.years_later):
        versions = [version for version in versions if version.partition == partition]
        return Input(table, versions, any(v.complete for v in versions), f"{name} {partition}".strip())
    complete = {version.partition for version in versions if version.complete}
    layers = set(dataset.origins(name)[0].feed.layers) if table.schema == "silver" else set()
    if layers and table.partition:
        # Every declared layer, or else a file of its own that the operator imported as the whole source.
        return Input(table, versions, layers <= complete or bool(complete - layers), name)
    return Input(table, versions, 0 < len(complete) == len(versions), name)
