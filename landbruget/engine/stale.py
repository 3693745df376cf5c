"""Rebuilds the silver that other code made, so that gold is never built from it.

A run of one source builds all of gold. After an upgrade, the other sources' silver may have other columns or
rows that were read wrongly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from landbruget.engine.clean import clean, silver_fingerprint
from landbruget.engine.enrich import RunBuild, Wait, build_directly, enrich
from landbruget.engine.failures import report_failure
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.engine.spreadsheets.clean import files_fingerprint
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.lake.versions import State
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table


def update_gold(
    dataset: Dataset,
    lake: Lake,
    *,
    force: bool = False,
    sources: Sequence[str] = (),
    mend: bool = False,
    run_build: RunBuild = build_directly,
    loading: Mapping[str, Wait] = {},
) -> list[StepResult]:
    """Rebuild stale silver from bronze, and then build gold without any that is still stale.

    If none is, gold begins while the sources are `loading`.
    """
    if loading and not stale_tables(lake.state(), dataset.sources):
        return enrich(dataset, lake, force=force, sources=sources, mend=mend, run_build=run_build, loading=loading)
    for wait in loading.values():
        wait()
    reports = _rebuild_stale(dataset, lake)
    stale = stale_tables(lake.state(), dataset.sources)
    return reports + enrich(dataset, lake, force=force, sources=sources, stale=stale, mend=mend, run_build=run_build)


def _rebuild_stale(dataset: Dataset, lake: Lake) -> list[StepResult]:
    """Rebuild each stale source from bronze.

    A source that cannot be rebuilt is reported as failed, and stops no other.
    """
    reports: list[StepResult] = []
    with run_lock(lake, "stale"):
        for source in dataset.sources:
            if stale_tables(lake.state(), [source]):
                progress.advance("gold", f"rebuilding {source.name}")
                reports += _rebuild(source, lake)
    return reports


def stale_tables(state: State, sources: Sequence[Source]) -> list[str]:
    """Return the tables of which other code or another declaration made any partition."""
    return [
        table.name
        for source in sources
        for table in source.tables
        if any(not version.recipe.startswith(_code_recipe(source, table)) for version in state.of(table.name))
    ]


def _code_recipe(source: Source, table: Table) -> str:
    return files_fingerprint(source) if isinstance(source.feed, Spreadsheets) else silver_fingerprint(source, table)


def _rebuild(source: Source, lake: Lake) -> list[StepResult]:
    try:
        reports = clean(source, lake)
        if left := stale_tables(lake.state(), [source]):
            raise LandbrugetError(f"Bronze no longer gives all of {', '.join(left)}. Fetch or import it again.")
    except LandbrugetError as error:
        failure = report_failure(source.name, error)
        note = f"{source.name} was loaded by other code and could not be rebuilt, so gold goes without it"
        return [replace(failure, notes=(*failure.notes, note))]
    # A file that keeps its rows until the operator settles it is no failure of gold, and holds up no upload.
    return [replace(r, outcome=Outcome.WAITING) if r.outcome is Outcome.FAILED else r for r in reports]
