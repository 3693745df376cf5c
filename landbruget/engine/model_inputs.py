"""Which partitions a model has, and what each of them reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from landbruget.lake.versions import State, Version
from landbruget.schema.areas import Area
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
    rejects: Sequence[Version] = ()
    """The partitions of its rejects that have rows which may belong here."""
    year: str = ""
    """Set if only this year is shown."""
    source: str = ""
    allow_unplaced: int = 0
    """The operator has found that so many rejected rows without a place stand for no land."""
    has_known_extent: bool = False
    """Each of its partitions is complete, or holds all that touches the areas that it records."""
    absent_layers: frozenset[str] = frozenset()
    """The needed layers that a table of whole layers lacks. Their rows may lie anywhere, and name any firm."""

    @property
    def meaning(self) -> object:
        """All that a model's result depends on."""
        versions = [(v.key, v.meaning) for v in (*self.versions, *self.rejects)]
        return self.complete, versions, self.allow_unplaced, sorted(self.absent_layers)

    @property
    def limited(self) -> list[Version]:
        """The partitions of silver that were fetched by area, unless the input is complete without them."""
        is_partial = self.table.schema == "silver" and not self.complete
        return [version for version in self.versions if version.areas and is_partial]

    @property
    def areas(self) -> list[Area]:
        """The areas that it is limited to. An optional layer's do not count once the rest is complete."""
        limited = self.limited if self.table.schema == "silver" else self.versions
        return [area for version in limited for area in version.areas]

    @property
    def covers(self) -> list[str]:
        if self.table.schema == "gold":
            return [name for version in self.versions for name in version.covers]
        return [self.label] if self.complete else []


def builds(dataset: Dataset, state: State, model: Model) -> dict[str, dict[str, Input]]:
    """Return the inputs of each partition that a model should have.

    The partitions are those of the required inputs that are partitioned like the model. If there are none, the model
    has one partition, whose name is empty.
    """
    leading = model.requires or model.optional
    alike = [name for name in leading if _alike(dataset.tables[name], model) and name not in model.years_later]
    partitions = sorted({version.partition for name in alike for version in state.of(name)}) or [""]
    return {p: {name: _input(dataset, state, name, model, p) for name in model.inputs} for p in partitions}


def lacking(model: Model, inputs: Mapping[str, Input]) -> list[str]:
    """Return the inputs that a model needs and does not have, named for a message."""
    if not model.requires and not any(each.versions for each in inputs.values()):
        return ["one of its inputs"]
    return [inputs[name].label for name in model.requires if not inputs[name].versions]


def is_whole(dataset: Dataset, table: Table, versions: Sequence[Version]) -> bool:
    """Return whether these partitions of a table are complete, and make up all of a table of layers."""
    return _is_made_up_by({version.partition for version in versions if version.complete}, versions, dataset, table)


def _is_made_up_by(partitions: set[str], versions: Sequence[Version], dataset: Dataset, table: Table) -> bool:
    layers, needed = _layers(dataset, table)
    # Every needed layer, or else a file of its own that the operator imported as the whole source.
    return needed <= partitions or bool(partitions - layers) if layers else 0 < len(partitions) == len(versions)


def _layers(dataset: Dataset, table: Table) -> tuple[set[str], set[str]]:
    """Return the layers of a silver table that is kept by layer, and those of them that are needed."""
    if table.schema != "silver" or table.partition != "layer":
        return set(), set()
    feed = dataset.origins(table.name)[0].feed
    return set(feed.layers), set(feed.layers) - set(feed.optional_layers)


def _alike(table: Table, model: Model) -> bool:
    return table.partition is not None and table.partition == model.table.partition


def _input(dataset: Dataset, state: State, name: str, model: Model, partition: str) -> Input:
    table, versions = dataset.tables[name], state.of(name)
    rejects = [version for version in state.of(table.rejects.name) if version.rows and table.schema == "silver"]
    if partition and name in model.years_later:
        partition = str(int(partition) + model.years_later[name])
    if partition if name in model.years_later else _alike(table, model):
        versions = [version for version in versions if version.partition == partition]
        # Where each row states its own year, a rejected one may have been filed under another.
        by_row = table.partition and table.partition == table.year_column and table.column(table.partition).wire
        rejects = [version for version in rejects if by_row or version.partition == partition]
        label, year = f"{name} {partition}".strip(), partition if by_row else ""
    else:
        label, year = name, ""
    known = {v.partition for v in versions if v.complete or (v.areas and table.schema == "silver")}
    has_known_extent = _is_made_up_by(known, versions, dataset, table)
    is_imported_extract = len(known) < len(versions)
    absent = _layers(dataset, table)[1] - known if known and not (has_known_extent or is_imported_extract) else ()
    each = Input(table, versions, is_whole(dataset, table, versions), label, rejects, year)
    return replace(each, has_known_extent=has_known_extent, absent_layers=frozenset(absent))
