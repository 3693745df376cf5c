"""The public tables of a lake, to Supabase's PostgreSQL, in one transaction."""

import duckdb

from landbruget.lake.lake import Lake
from landbruget.lake.versions import State
from landbruget.lake.workspace import workspace
from landbruget.publish import layout, ledger, session
from landbruget.publish.layout import Layout
from landbruget.publish.ledger import Origin
from landbruget.publish.transfer import Transfer
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import Dataset
from landbruget.schema.reports import Outcome, Report
from landbruget.schema.tables import Table

# The buffer counts 16 bytes for a geometry of any size, so a larger one would hold most of a partition.
# With the joins as written, only keys and hashes go in a hash table, never geometry.
STREAMING = "SET streaming_buffer_size = '2MB'; SET disabled_optimizers = 'join_order,build_side_probe_side'"


def upload(dataset: Dataset, lake: Lake, database_url: str, *, replace: bool = False) -> list[Report]:
    """Make the database hold what the lake has published. A refusal or failure is raised, and changes nothing."""
    if not lake.catalog.exists():
        raise LandbrugetError(f"Nothing is published in {lake.path} to upload. Fill it with `landbruget run` first.")
    progress.advance("upload", "connecting")
    try:
        reports = session.in_turn(database_url, lambda pg: _upload(pg, dataset, lake, replace))
    except duckdb.Error as error:
        raise LandbrugetError(
            f"The lake could not be read, so nothing was uploaded: {error}. Rebuild it with `landbruget run --replay`."
        ) from None
    return reports or [Report("upload", Outcome.SKIPPED, why="no public table is built yet")]


def _upload(pg: session.Connection, dataset: Dataset, lake: Lake, replace: bool) -> list[Report]:
    # Read only now that it is our turn, so that an upload which had to wait never brings older data.
    state = lake.state()
    origin = Origin(dataset.name, str(state.id), state.snapshot, lake.home.synthetic)
    tables = _public_tables(dataset, state)
    layouts = {name: Layout.of(dataset, table, synthetic=origin.synthetic) for name, table in tables.items()}

    entries = ledger.read(pg)
    ours = {name: entry for name, entry in entries.items() if entry.origin.dataset == dataset.name}
    ledger.refuse_synthetic(origin, entries)
    ledger.refuse_foreign(pg, tables, ours)
    if not replace:
        for name, entry in ours.items():
            ledger.refuse_worse(origin, name, entry, state.of(tables[name].name) if name in tables else [])

    with workspace(lake.home) as (con, _):
        con.execute(STREAMING)
        transfers = [
            Transfer(pg, con, lake, table, state.of(table.name), layouts[name], origin, ours.get(name))
            for name, table in tables.items()
        ]
        for transfer in transfers:
            transfer.check()
        if any(each.geometries for each in layouts.values()):
            layout.use_postgis(pg)
        reports = [report for transfer in transfers for report in transfer.apply()]
    pg.execute("NOTIFY pgrst, 'reload schema'")
    return reports + [_withdraw(pg, name) for name in ours if name not in tables]


def _public_tables(dataset: Dataset, state: State) -> dict[str, Table]:
    """By their names in the database."""
    tables: dict[str, Table] = {}
    for table in dataset.tables.values():
        if table.public and state.of(table.name):
            if twin := tables.get(table.short_name):
                raise LandbrugetError(
                    f"{twin.name} and {table.name} would both be public.{twin.short_name}. Rename one."
                )
            tables[table.short_name] = table
    return tables


def _withdraw(pg: session.Connection, name: str) -> Report:
    pg.execute(f"DROP TABLE {layout.qualified(name)}")
    ledger.forget(pg, name)
    return Report(f"upload {name}", Outcome.PUBLISHED, why="removed, since this lake does not publish it", rows=0)
