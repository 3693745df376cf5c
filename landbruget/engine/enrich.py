"""Silver to gold: every model whose fingerprint has changed, from one snapshot, in one commit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import duckdb

from landbruget.lake import gates
from landbruget.lake.drafts import Draft, redo_on_conflict
from landbruget.lake.fingerprints import fingerprint
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.lake.workspace import workspace
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.slots import slot
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.reports import Outcome, Report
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


@redo_on_conflict
def enrich(dataset: Dataset, lake: Lake, *, force: bool = False) -> list[Report]:
    # One build at a time: a second would only repeat the first one's work and then lose the commit.
    with slot(lake.folder("locks"), "gold"), Draft(lake) as draft:
        reports = [report for model in dataset.build_order for report in _update(dataset, draft, model, force)]
        draft.commit("gold", read={name for model in dataset.models for name in model.inputs})
    return reports


def _update(dataset: Dataset, draft: Draft, model: Model, force: bool) -> Iterator[Report]:
    name = model.table.name
    for partition in _partitions(dataset, draft.state, model):
        inputs = {n: _input(dataset, draft.state, n, model, partition) for n in model.inputs}
        if absent := [inputs[n].label for n in model.requires if not inputs[n].versions]:
            yield Report(name, Outcome.WAITING, partition, f"needs {', '.join(absent)}")
            continue
        seen = [(i.complete, [(v.slot, v.meaning) for v in i.versions]) for i in inputs.values()]
        sql = model.sql_file.read_text(encoding="utf-8").strip().removesuffix(";")
        recipe = fingerprint(model.table, model.steps, sql, seen)
        last = draft.base.versions.get((name, partition))
        if last and last.recipe == recipe and not force:
            yield Report(name, Outcome.SKIPPED, partition, "inputs and code are unchanged", last.rows)
        else:
            progress.advance("gold", f"building {model.table.short_name} {partition}")
            yield _build(draft, model, partition, sql, inputs, recipe)


def _partitions(dataset: Dataset, state: State, model: Model) -> list[str]:
    """Those of the required inputs that are partitioned alike, or one nameless one if there are none."""
    alike = [n for n in model.requires if model.table.partition == dataset.tables[n].partition]
    return sorted({version.partition for name in alike for version in state.of(name)}) or [""]


def _input(dataset: Dataset, state: State, name: str, model: Model, partition: str) -> Input:
    table, versions = dataset.tables[name], state.of(name)
    if table.partition and table.partition == model.table.partition:
        versions = [version for version in versions if version.partition == partition]
        return Input(table, versions, any(v.complete for v in versions), f"{name} {partition}".strip())
    complete = {version.partition for version in versions if version.complete}
    layers = set(dataset.origins(name)[0].feed.layers) if table.schema == "silver" else set()
    if layers and table.partition:
        # Every declared layer, or else a file of its own that the operator imported as the whole source.
        return Input(table, versions, layers <= complete or bool(complete - layers), name)
    return Input(table, versions, 0 < len(complete) == len(versions), name)


def _build(draft: Draft, model: Model, partition: str, sql: str, inputs: dict[str, Input], recipe: str) -> Report:
    table, lake = model.table, draft.lake
    read = [version for each in inputs.values() for version in each.versions]
    whole = ", ".join(duck.literal(name) for name, each in inputs.items() if each.complete)
    with workspace(lake.home) as (con, scratch):
        try:
            lake.show(con, [(each.table, each.versions) for each in inputs.values()])
            con.execute(f"CREATE MACRO is_complete(name) AS list_contains([{whole}]::VARCHAR[], name)")
            for step in model.steps:
                step.run(con, scratch)
            version = replace(
                draft.write(con, table, partition, f"{sql}\n"),
                recipe=recipe,
                complete=all(inputs[name].complete for name in model.requires),
                as_of=min(version.as_of for version in read),
                inputs=[(v.table, v.partition, v.snapshot) for v in read],
                covers=sorted({name for each in inputs.values() for name in each.covers}),
            )
            con.execute(f"CREATE VIEW this AS FROM {lake.rows(table, [version])}")
            may_be_empty = table.may_be_empty or not version.complete
            verdicts = tuple(gates.judge(con, table, version, may_be_empty=may_be_empty))
        except duckdb.Error as error:
            raise LandbrugetError(f"{table.name} {partition} could not be built: {error}") from error
    notes = [
        f"{each.label} is an extract" if each.versions else f"{each.label} is absent, so its columns are null"
        for each in inputs.values()
        if not each.complete and each.table.schema == "silver"
    ]
    report = Report(table.name, Outcome.PUBLISHED, partition, rows=version.rows, gates=verdicts, notes=tuple(notes))
    gates.enforce(report, "All of gold stays as it was. Correct the model or its input.")
    return report if draft.accept(version) else replace(report, outcome=Outcome.UNCHANGED)
