"""Reports the status of each table in a lake, from its catalog and run records without reading any data."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from landbruget.engine.failures import held_note
from landbruget.engine.model_inputs import builds, lacking
from landbruget.lake import drive_ledger, run_status
from landbruget.lake.lake import Lake
from landbruget.lake.run_status import RunStatus
from landbruget.lake.versions import State, Version
from landbruget.schema import areas
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.sources import DRIVE, Cadence, Source
from landbruget.schema.tables import Table


class TableStatus(NamedTuple):
    """One line of `landbruget status`."""

    table: str
    partitions: int | None = None
    rows: int | None = None
    rejects: int | None = None
    coverage: str | None = None
    fetched: datetime | None = None
    """When it was fetched. For gold, when its oldest input was."""
    state: str = ""
    note: str | None = None


def table_statuses(dataset: Dataset, lake: Lake) -> Iterator[TableStatus]:
    """Yield a status for every table, each file not loaded, a failed folder or gold run, and the last upload."""
    state, latest = lake.state(), run_status.latest(lake)
    for source in dataset.sources:
        for table in source.tables:
            status = _table_counts(state, table)._replace(state=_freshness(source, table, state.of(table.name)))
            if source.name in state.held:
                status = status._replace(state="held", note=held_note(dataset.name, lake, source.name))
            yield _with_failure(status, latest.get(source.name))
    for model in dataset.build_order:
        readiness, note = _readiness(dataset, state, model)
        status = _table_counts(state, model.table)
        yield status._replace(state=readiness, note=note or status.note)
    for file in drive_ledger.stuck(drive_ledger.read(lake)):
        yield TableStatus("file", state="not loaded", note=f"{file.path}: {file.problem}")
    for name in (DRIVE, "gold"):
        if (last_run := latest.get(name)) and last_run.failure:
            yield _with_failure(TableStatus(name), last_run)
    if upload := latest.get("upload"):
        yield _with_failure(TableStatus("upload", state="done", note=f"at {upload.ended:%Y-%m-%d %H:%M} UTC"), upload)


def _table_counts(state: State, table: Table) -> TableStatus:
    versions, rejects = state.of(table.name), state.of(table.rejects.name)
    if not versions:
        return TableStatus(table.name)
    coverage, *others = {"area" if v.areas else "complete" if v.complete else "extract" for v in versions}
    limited = areas.names(area for version in versions for area in version.areas)
    related = "; its rejects include the related rows beyond the area" * bool(rejects and table.read.related_by)
    return TableStatus(
        table.name,
        len(versions),
        sum(version.rows for version in versions),
        sum(version.rows for version in rejects) if table.schema == "silver" else None,
        "mixed" if others else coverage,
        max(version.as_of for version in versions),
        note=f"only {limited}{related}" if limited else None,
    )


def _freshness(source: Source, table: Table, versions: Sequence[Version]) -> str:
    """Return `absent`, `static`, `fresh` or `due` for a silver table.

    An extract is always due. Old years are not fetched again, so a yearly table is judged by its newest year.
    """
    if not versions:
        return "absent"
    if source.cadence is Cadence.STATIC and all(version.complete for version in versions):
        return "static"
    deciding = versions[-1:] if table.partition == "year" else versions
    now = datetime.now(UTC)
    return "fresh" if all(v.complete and now < v.as_of + source.cadence.value for v in deciding) else "due"


def _with_failure(status: TableStatus, last_run: RunStatus | None) -> TableStatus:
    if not last_run or not last_run.failure:
        return status
    return status._replace(state="failed", note=f"at {last_run.ended:%Y-%m-%d %H:%M} UTC: {last_run.failure}")


def _readiness(dataset: Dataset, state: State, model: Model) -> tuple[str, str | None]:
    """Return `waiting`, `due` or `built` for a gold table, with a note on any missing inputs.

    It compares the table with the current silver. A change of code is noticed only by a run.
    """
    planned = builds(dataset, state, model)
    absent = {partition: lacking(model, inputs) for partition, inputs in planned.items()}
    needs = ", ".join(dict.fromkeys(label for labels in absent.values() for label in labels))
    if all(absent.values()):
        return "waiting", f"needs {needs}"
    waiting = ", ".join(partition for partition in absent if absent[partition])
    note = f"{waiting} waiting, needs {needs}" if waiting else None
    for partition in (each for each in planned if not absent[each]):
        built, inputs = state.versions.get((model.table.name, partition)), planned[partition].values()
        silver = [version for each in inputs if each.table.schema == "silver" for version in each.versions]
        if not built or any((*version.key, version.snapshot) not in built.inputs for version in silver):
            return "due", note
    return "built", note
