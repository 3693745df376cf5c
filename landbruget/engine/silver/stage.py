"""One bronze run as the typed view `arrived`, in which each row that cannot be kept has its `_reject`.

The rows lie in plain Parquet files. A table of DuckDB's own would be compressed as it grew, and again when it spilled.
"""

import shutil
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.engine.silver import columns
from landbruget.engine.silver.read import THREADS, Batch, batches
from landbruget.engine.silver.rejects import NO_READABLE
from landbruget.lake.bronze import Run
from landbruget.lake.transaction import GROUP_BYTES
from landbruget.readers.file_layers import FileLayer, shortfall
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import AmbiguousError, ReadError, naming
from landbruget.runtime.threads import ahead
from landbruget.schema.areas import Area
from landbruget.schema.feeds import Records
from landbruget.schema.sources import Source
from landbruget.schema.tables import LINEAGE, Table

OUTSIDE = "outside the expected extent"
PLAIN = "GEOPARQUET_VERSION 'V2', COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE 16384"
MANY_ROWS = 100_000
VERDICT = {"_partition": "VARCHAR", "_reject": "VARCHAR", "_repaired": "BOOLEAN", "_unreadable": "VARCHAR"}
ORDER = {"_row": "BIGINT", "_file_layer": "BIGINT"}


@dataclass
class Staged:
    """What staging found in a bronze run, apart from the rows themselves."""

    partitions: list[str] = field(default_factory=list)
    rows: int = 0
    unknown: set[str] = field(default_factory=set)
    """Attributes that the declaration neither maps nor ignores."""
    layers: dict[str | None, tuple[int, int]] = field(default_factory=dict)
    """The first and last row of each layer or sheet."""
    passed_over: dict[FileLayer, ReadError] = field(default_factory=dict)
    """The layers of a map file that are not this table's."""
    loaded: dict[FileLayer, str] = field(default_factory=dict)
    """The partition of each imported layer. It is empty if the rows tell it."""
    unread: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each file or request, with each part of it that gave no rows."""
    published: Sequence[str] = ()
    """The partitions that the run is already published in."""
    doubts: list[str] = field(default_factory=list)
    """Why it would be refused, if it were not."""
    areas: dict[Run, Area] = field(default_factory=dict)
    """For a fetch of an area: it and the earlier ones whose rows are staged with it, oldest first."""

    def note_warnings(self, origin: str, records: Records) -> None:
        """Record what a reader left unread or doubts. A doubt refuses a run that is not yet published."""
        self.unread.update(dict.fromkeys((origin, part) for part in records.unread))
        if records.doubt and not self.published:
            raise AmbiguousError(records.doubt)
        self.doubts += [records.doubt] if records.doubt else []

    def shortfall(self, partition: str) -> str | None:
        """Why the files are only a part of the partition, if they say so themselves."""
        return shortfall([layer for layer, given in self.loaded.items() if given in (partition, "")])


def stage(
    con: duck.Connection, scratch: Path, source: Source, table: Table, run: Run, published: Sequence[str] = ()
) -> Staged:
    """Type a bronze run's rows into the view `staged`, where `_reject` has the reason for each that is left out."""
    staged, given, folder = Staged(published=published), run.manifest.partition, scratch / "arrived"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    types = {column.quoted: column.type for column in table.columns + LINEAGE} | VERDICT | ORDER
    no_rows = f"SELECT {', '.join(f'NULL::{kind} AS {name}' for name, kind in types.items())} WHERE false"

    def write(job: tuple[pa.Table, str]) -> Path:
        (rows, query), path = job, folder / f"{uuid.uuid4().hex}.parquet"
        with con.cursor() as own:
            own.register("batch", rows)
            own.execute(f"COPY ({no_rows} UNION ALL BY NAME {query}) TO {duck.literal(path)} ({PLAIN}, {GROUP_BYTES})")
        return path

    # A thread that waits for DuckDB's own threads spins, on the core that the reader needs.
    con.execute("SET threads = 1")
    with ThreadPoolExecutor(THREADS) as pool:
        files = [path for _, path in ahead(pool, write, _queries(con, scratch, source, table, run, staged))]
    # On few rows, more threads gain no time and double the CPU time of every query that follows.
    if len(files) > 1 or max([staged.rows, *(held.rows for held in run.lake.state().of(table.name))]) > MANY_ROWS:
        con.execute("RESET threads")
    con.execute(f"CREATE OR REPLACE VIEW arrived AS {f'FROM {duck.parquet(files)}' if files else no_rows}")
    held = con.execute("SELECT DISTINCT _partition FROM arrived ORDER BY 1").fetchall()
    staged.partitions = [partition for (partition,) in held]
    if given and table.partition and set(staged.partitions) - {given}:
        raise ReadError(
            f"Expected the {table.partition} {given} only, but the rows say "
            f"{', '.join(staged.partitions)}. Leave out --{table.partition}."
        )
    return staged


def _queries(
    con: duck.Connection, scratch: Path, source: Source, table: Table, run: Run, staged: Staged
) -> Iterator[tuple[pa.Table, str]]:
    """Each batch with the query that types it. What is seen on the way is noted in `staged`."""
    manifest = run.manifest
    partitions: dict[FileLayer | None, str] = {}
    for batch in batches(source, table, run, scratch, staged.note_warnings):
        # Servers omit empty attributes, so only the first page of a fetch or file must show the required.
        unit = batch.place
        if unit in staged.passed_over:
            continue
        batch = _as_published(source, table, batch) if manifest.files else batch
        try:
            with naming(batch.origin):
                found = columns.match(table, batch.attributes)
                if unit not in partitions:
                    columns.require(table, found, batch.attributes, run.lake.replay)
        except ReadError as error:
            if not (unit and table.geometry) or unit in partitions:
                raise
            staged.passed_over[unit] = error
            continue
        if unit not in partitions:
            with naming(batch.origin):
                partitions[unit] = _partition(con, source, table, batch, found, manifest.partition, staged)
        typed = columns.typing_query(table, found, "batch", duck.literal(partitions[unit]))
        # Where a key repeats, the later row may win.
        order = f"{staged.rows} + row_number() OVER () AS _row, {unit.number if unit else 0} AS _file_layer"
        yield batch.rows, f"SELECT *, {order} FROM ({_judged(table, typed)})"
        first, _ = staged.layers.get(batch.layer, (staged.rows + 1, 0))
        staged.rows += batch.rows.num_rows
        staged.layers[batch.layer] = first, staged.rows
        staged.unknown.update(found.unknown)
        progress.advance(source.name, f"cleaning {manifest.partition or ''}", staged.rows, manifest.rows)
    staged.loaded = {layer: partition for layer, partition in partitions.items() if layer}
    for other, refusal in staged.passed_over.items():
        if other.file not in {layer.file for layer in staged.loaded}:
            raise refusal


def _as_published(source: Source, table: Table, batch: Batch) -> Batch:
    """Undoes what GIS programs do on saving: cutting names short, and noting each row's layer in their own way."""

    def is_numeric(name: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(batch.rows[name], r"^-?[\d.,]+$")).as_py())

    names = columns.full_names(table, batch.attributes, is_numeric)
    rows, attributes = batch.rows.rename_columns(names), [names.get(name, name) for name in batch.attributes]
    if source.feed.layers and table.partition in attributes:
        noted = rows[table.partition].combine_chunks().dictionary_encode()
        layers = [source.feed.partition_named(name, attributes) or name for name in noted.dictionary.to_pylist()]
        rows = rows.drop_columns(table.partition).append_column(
            table.partition, pa.array(layers, pa.string()).take(noted.indices)
        )
    return replace(batch, rows=rows, attributes=attributes)


def _partition(
    con: duck.Connection,
    source: Source,
    table: Table,
    batch: Batch,
    found: columns.Match,
    given: str | None,
    staged: Staged,
) -> str:
    """Return a batch's partition.

    It is the one given, or else the one that the rows state, or else the one in the names of the layer, its member of a
    zip and its file.
    """
    if not table.partition or given or table.partition in found.found or table.column(table.partition).sql:
        return given or ""
    hinted = None
    if table.read.partition_hint:
        con.register("batch", batch.rows)
        typed = columns.typing_query(table, found, "batch", "NULL")
        (hinted,) = duck.row(con, f"SELECT mode({table.read.partition_hint})::VARCHAR FROM ({typed})")
    member = PurePosixPath(batch.place.member if batch.place else "")
    names = [name for name in (batch.layer, member.stem, Path(batch.origin).stem, *member.parts[:-1]) if name]
    try:
        if partition := hinted or source.feed.partition_of(names, batch.attributes):
            if not hinted and batch.place and batch.place.folder:
                source.feed.partition_of([*names, batch.place.folder], batch.attributes)  # Raises if they disagree.
            return str(partition)
        doubt = f"Neither its rows nor its name tell which {table.partition} it is."
    except AmbiguousError as error:
        doubt = str(error)
    loaded_as = (each for each in staged.published if len(staged.published) == 1 or each in (batch.layer or ""))
    if not (partition := next(loaded_as, None)):
        raise AmbiguousError(f"{doubt} Give --{table.partition}.")
    staged.doubts.append(f"{batch.origin} was loaded as {partition}. {doubt}")
    return partition


def _judged(table: Table, typed: str) -> str:
    """Adds the derived columns, and the first reason, if any, to leave a row out."""
    shape = ", ST_GeomFromWKB(_geometry) AS geometry" if table.geometry and not table.geometry.sql else ""
    query = f"SELECT * EXCLUDE (_geometry){shape} FROM ({typed})"
    for column in table.columns:
        if column.sql:
            query = f"SELECT *, ({column.sql})::{column.type} AS {column.quoted} FROM ({query})"
    reasons = ["_problem"]
    if table.geometry:
        west, south, east, north = table.extent
        query = f"SELECT *, ST_Extent(geometry) AS _box FROM ({query})"
        reasons.append(
            f"CASE WHEN ST_XMin(_box) < {west} OR ST_YMin(_box) < {south} "
            f"OR ST_XMax(_box) > {east} OR ST_YMax(_box) > {north} THEN '{OUTSIDE}' END"
        )
    # Land that lacks an attribute is still there. Without its row, gold would count it as none.
    is_land = table.geometry is not None and table.geometry.shape == "polygon" and table.geometry.required
    reasons += [
        f"CASE WHEN {column.quoted} IS NULL THEN '{NO_READABLE}{column.name}' END"
        for column in table.columns
        if column.name in table.key or (column.required and not is_land)
    ]
    partition = f"coalesce({duck.quote(table.partition)}::VARCHAR, '')" if table.partition else "''"
    used = "_problem" + ", _box" * bool(table.geometry)
    verdict = f"coalesce({', '.join(reasons)}) AS _reject, {partition} AS _partition"
    return f"SELECT * EXCLUDE ({used}), {verdict} FROM ({query})"
