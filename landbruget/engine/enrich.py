"""Builds gold from silver: every model whose fingerprint has changed, from one snapshot, in one commit."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import duckdb

from landbruget.engine import missing, settings
from landbruget.engine.incremental import Update, Updates
from landbruget.engine.model_inputs import Input, builds, lacking
from landbruget.lake import gates
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.lake.transaction import LakeTransaction, redo_on_conflict
from landbruget.lake.versions import State
from landbruget.lake.workspace import SLOTS, workspace
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.threads import when_ready
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model, Sql
from landbruget.schema.results import Outcome, StepResult

REVISION = "2:"
"""The start of each recipe. Change it in a release whose corrections must not wait for the next run."""

Build = Callable[[], list[StepResult]]
"""Builds the partitions of one model that are out of date."""
RunBuild = Callable[[str, Build], list[StepResult]]
"""Runs the build of the named table. A flow passes one that shows it as a task."""

Wait = Callable[[], object]
"""Returns once a source that is being loaded has ended, well or not."""

_building = threading.Semaphore(SLOTS)
_outside_budget = threading.Lock()
"""Held by a model with a step in Python, such as an overlay, whose memory comes on top of DuckDB's budget."""


def build_directly(table: str, build: Build) -> list[StepResult]:
    """Run a build with nothing around it."""
    return build()


@redo_on_conflict
def enrich(
    dataset: Dataset,
    lake: Lake,
    *,
    force: bool = False,
    sources: Sequence[str] = (),
    stale: Collection[str] = (),
    mend: bool = False,
    run_build: RunBuild = build_directly,
    loading: Mapping[str, Wait] = {},
) -> list[StepResult]:
    """Build and commit gold. A run calls it through `stale.update_gold`.

    `force` rebuilds what is unchanged too: all of it, or only the models that read one of `sources`.
    With `force` or `mend`, the files of what is unchanged are checked, and a damaged one is built again.
    The tables in `stale` count as absent, but a model that needs one is left as it stands.
    A model waits for those of its sources that are `loading`, and the commit waits for them all.
    """
    # One build at a time: a second would only repeat the first one's work and then lose the commit.
    # But one that may wait hours for its sources must hold up no other.
    with nullcontext() if loading else run_lock(lake, "gold"), LakeTransaction(lake) as transaction:
        reports = add_gold(
            dataset,
            transaction,
            force=force,
            sources=sources,
            stale=stale,
            mend=mend,
            run_build=run_build,
            loading=loading,
        )
        transaction.commit("gold", read=tables_read(dataset))
    return reports


def tables_read(dataset: Dataset) -> set[str]:
    """Return the tables that must not change while gold is built."""
    tables = dataset.tables
    inputs = {name for model in dataset.models for name in model.inputs}
    return inputs | {tables[name].rejects.name for name in inputs}


def add_gold(
    dataset: Dataset,
    transaction: LakeTransaction,
    *,
    force: bool = False,
    sources: Sequence[str] = (),
    stale: Collection[str] = (),
    mend: bool = False,
    run_build: RunBuild = build_directly,
    loading: Mapping[str, Wait] = {},
) -> list[StepResult]:
    """Add gold to the transaction, from its silver, committed or not. Each model starts once its inputs are ready."""
    theirs = {table.name for name in sources for table in dataset.source(name).tables}
    models, unusable = {model.table.name: model for model in dataset.build_order}, set(stale)
    updates, failed = Updates(transaction), threading.Event()

    def in_turn(name: str, build: Build) -> list[StepResult]:
        is_sql = all(isinstance(step, Sql) for step in models[name].steps)
        with nullcontext() if is_sql else _outside_budget, _building:
            try:
                return [] if failed.is_set() else run_build(name, build)
            except BaseException:
                failed.set()
                raise

    def update(name: str) -> list[StepResult]:
        if name in loading:
            loading[name]()
            transaction.catch_up([each.name for t in dataset.source(name).tables for each in (t, t.rejects)])
            return []
        model = models[name]
        planned = builds(dataset, transaction.state.without(unusable), model)
        if (needed := unusable & set(model.inputs)) and any(lacking(model, each) for each in planned.values()):
            unusable.add(name)
            return [StepResult(name, Outcome.WAITING, why=f"needs {', '.join(sorted(needed))}")]
        forced = force and (not sources or not theirs.isdisjoint(model.inputs))
        return list(_update(dataset, updates, model, planned, forced, mend or force, in_turn))

    makers = {table.name: name for name in loading for table in dataset.source(name).tables} | {m: m for m in models}
    needs = {name: [makers[each] for each in model.inputs if each in makers] for name, model in models.items()}
    needs |= {name: [] for name in loading}
    return [report for reports in when_ready(needs, update).values() for report in reports]


def outdated_gold(dataset: Dataset, state: State) -> list[str]:
    """Return the gold tables of which another revision built any partition."""
    built = (version for model in dataset.models for version in state.of(model.table.name))
    return sorted({version.table for version in built if version.recipe and not version.recipe.startswith(REVISION)})


def model_code(model: Model) -> str:
    """Hash the code that builds a model: this module's and its steps'."""
    return code_fingerprint(__name__, *(type(step).__module__ for step in model.steps))


def _update(
    dataset: Dataset,
    updates: Updates,
    model: Model,
    planned: dict[str, dict[str, Input]],
    force: bool,
    mend: bool,
    run_build: RunBuild,
) -> Iterator[StepResult]:
    """Drop the model's partitions that have lost their input, and build those that are out of date."""
    name, due, transaction = model.table.name, list[Callable[[], StepResult]](), updates.transaction
    for old in transaction.state.of(name):
        if old.partition not in planned or lacking(model, planned[old.partition]):
            transaction.drop(model.table, old.partition)
            yield StepResult(name, Outcome.PUBLISHED, old.partition, "removed with its input", 0)
    for partition, inputs in planned.items():
        if absent := lacking(model, inputs):
            yield StepResult(name, Outcome.WAITING, partition, f"needs {', '.join(absent)}")
            continue
        inputs = {key: _with_settings(dataset, transaction.lake, each) for key, each in inputs.items()}
        recipe = _recipe(model, inputs)
        last = transaction.base.versions.get((name, partition))
        if last and last.recipe == recipe and not force and (not mend or transaction.is_sound(last)):
            yield StepResult(name, Outcome.SKIPPED, partition, "inputs and code are unchanged", last.rows)
        else:
            update = last and last.recipe != recipe and updates.plan(model, last, inputs, partial(_recipe, model))
            due.append(partial(_build, updates, model, partition, inputs, recipe, update or None))
    if due:
        yield from run_build(name, lambda: [build() for build in due])


def _sql(model: Model) -> str:
    return model.ordered(model.sql_file.read_text(encoding="utf-8").strip().removesuffix(";"))


def _recipe(model: Model, inputs: Mapping[str, Input]) -> str:
    seen = [each.meaning for each in inputs.values()]
    return REVISION + fingerprint(model.table, model.steps, _sql(model), seen, model_code(model))


def _with_settings(dataset: Dataset, lake: Lake, each: Input) -> Input:
    if not ((each.rejects and each.table.geometry) or each.absent_layers):
        return each
    source = dataset.origins(each.table.name)[0].name
    chosen = settings.load(lake.home, dataset, source)
    absent = frozenset(name for name in each.absent_layers if not chosen.layers.get(name, {}).get("skip"))
    return replace(each, source=source, allow_unplaced=chosen.allow_unplaced, absent_layers=absent)


def _build(
    updates: Updates, model: Model, partition: str, inputs: dict[str, Input], recipe: str, update: Update | None
) -> StepResult:
    """Write one partition into the transaction, and judge it by its gates."""
    table, transaction, lake = model.table, updates.transaction, updates.transaction.lake
    progress.advance("gold", f"building {table.short_name} {partition}")
    read = [version for each in inputs.values() for version in each.versions]
    spatial = any(each.geometry for each in (table, *(each.table for each in inputs.values())))
    with workspace(lake.home, spatial=spatial, rules=False) as (con, scratch):

        def query() -> str:
            for step in model.steps:
                step.run(con, scratch)
            return _sql(model)

        try:
            lake.show(con, [(each.table, each.versions) for each in inputs.values()])
            notes, advice = missing.install(con, lake, inputs)
            updated = update and updates.write(con, model, inputs, update, query)
            version = replace(
                updated or transaction.write(con, table, partition, query()),
                recipe=recipe,
                complete=all(inputs[name].complete for name in model.requires),
                as_of=min(version.as_of for version in read),
                inputs=[(v.table, v.partition, v.snapshot) for v in read],
                covers=sorted({name for each in inputs.values() for name in each.covers}),
                areas=list(dict.fromkeys(area for each in inputs.values() for area in each.areas)),
            )
            con.execute(f"CREATE VIEW this AS FROM {lake.rows(table, [version])}")
            may_be_empty = table.may_be_empty or not version.complete
            verdicts = tuple(gates.judge(con, table, version, may_be_empty=may_be_empty))
        except duckdb.Error as error:
            raise LandbrugetError(f"{f'{table.name} {partition}'.strip()} could not be built: {error}") from error
    report = StepResult(table.name, Outcome.PUBLISHED, partition, rows=version.rows, gates=verdicts)
    report = replace(report, notes=(*notes, *advice), advice=tuple(advice))
    gates.enforce(report, "All of gold stays as it was. Correct the model or its input.")
    return report if transaction.accept(version) else replace(report, outcome=Outcome.UNCHANGED)
