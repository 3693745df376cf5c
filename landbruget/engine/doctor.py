"""Checks a source against its declaration with small requests, and stores nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from traceback import extract_tb

import pyarrow as pa

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.exchanges import Exchange
from landbruget.clients.replies import CredentialError
from landbruget.clients.wfs import Wfs
from landbruget.engine import settings
from landbruget.engine.forecast import Counted, Forecast, forecast
from landbruget.engine.request import Request, opened
from landbruget.engine.silver import columns
from landbruget.engine.silver.read import Piece, as_batch
from landbruget.lake.lake import Lake
from landbruget.runtime import duck
from landbruget.runtime.errors import FetchError, LandbrugetError, RefusedError
from landbruget.schema import macros
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import FetchPart, NothingToFetch, Page, Records, Session
from landbruget.schema.sources import Source
from landbruget.schema.tables import Filled, Table

SAMPLE_ROWS = 200
LARGE_ROWS, SLOW_ROWS_A_SECOND = 100_000, 25
# National counts drift, and old years differ. Beyond this factor, it is probably another layer.
PLAUSIBLE_FACTOR = 2


@dataclass
class Diagnosis:
    """What the doctor found for one source."""

    source: str
    state: str = "ok"
    """`ok`, `changed` (a run would work), `skipped` or `failed`."""
    findings: list[str] = field(default_factory=list)
    rows: int | None = None
    """What the server counts, in the tables that have an expected size."""
    expected_rows: int | None = None
    forecast: Forecast = field(default_factory=Forecast)
    exchanges: list[Exchange] = field(default_factory=list)
    row_bytes: dict[str, float] = field(default_factory=dict)
    """The size of a row in each part's sample."""
    troubles: set[str] = field(default_factory=set)

    def part_failed(self, name: str, error: LandbrugetError, *, fatal: bool) -> None:
        """Record a part's failure. One that repeats, as when a server is down, is described only once."""
        trouble = re.sub(r" \[(GET|POST) \S+(, tried \d+ times)?\]$", "", str(error))
        if trouble in self.troubles:
            self.add(f"Likewise {name}.", fatal=False)
        else:
            self.add(f"{name}: {error}" if name else str(error), fatal=fatal)
        if fatal:
            self.troubles.add(trouble)

    def add(self, finding: str, *, fatal: bool) -> None:
        self.state = "failed" if fatal or self.state == "failed" else "changed"
        if finding not in self.findings:
            self.findings.insert(0 if fatal else len(self.findings), finding)


def diagnose(dataset: Dataset, source: Source, lake: Lake, request: Request, scale: float = 1) -> Diagnosis:
    """Fetch a sample of a source, compare it with the declaration, and forecast a whole fetch.

    `scale` is the size of a demo beside Denmark.
    """
    diagnosis, request = Diagnosis(source.name), replace(request, sampling=True)
    layers: list[Counted] = []
    hosts, heard = dataset.hosts, diagnosis.exchanges.append
    try:
        hosts = settings.load(lake.home, dataset, source.name).hosts
        with opened(dataset, source, lake, request, heard) as (session, parts), duck.connect("spatial") as con:
            macros.install(con)
            counts = [
                (part, _examine(con, session, source, part, diagnosis)) for part in _parts_to_sample(source, parts)
            ]
            _compare_sizes(source, counts, diagnosis, synthetic=lake.home.synthetic)
            layers = _counted(source, parts, counts, diagnosis)
    except NothingToFetch as reason:
        diagnosis.state, diagnosis.findings = "skipped", [str(reason)]
    except CredentialError as error:
        command = (
            f" Replace them with `landbruget credentials set {source.credential.name}`." if source.credential else ""
        )
        diagnosis.add(f"{error}{command}", fatal=True)
    except LandbrugetError as error:
        diagnosis.add(str(error), fatal=True)
    except Exception as error:
        # One source must not cost the others their lines. The error's text may quote the reply, so it is left out.
        place = extract_tb(error.__traceback__)[-1]
        seen = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
        diagnosis.add(f"A reply has an unknown layout ({seen}). Check the address, or correct the source.", fatal=True)
    size = dataset.sizes.get(source.name)
    url = diagnosis.exchanges[-1].url if layers else next(iter(source.feed.urls), "")
    waits = [exchange.seconds for exchange in diagnosis.exchanges if exchange.status]
    diagnosis.forecast = forecast(size and size.scaled(scale), layers, url, {} if request.mirror else hosts, waits)
    return diagnosis


def _parts_to_sample(source: Source, parts: Sequence[FetchPart]) -> list[FetchPart]:
    """Return the parts to sample.

    Each fixed layer may have moved by itself. Of parts that differ only in their period, the last will do.
    """
    return list({_kind(source, part): part for part in parts}.values())


def _kind(source: Source, part: FetchPart) -> tuple[tuple[str, ...], str]:
    return part.tables, part.partition if part.partition in source.feed.layers else ""


def _counted(
    source: Source, parts: Sequence[FetchPart], counts: Sequence[tuple[FetchPart, int | None]], diagnosis: Diagnosis
) -> list[Counted]:
    """Return each part as a counted map, or nothing unless all are. Other years are taken to be like the sampled."""
    sampled = {_kind(source, part): (count, diagnosis.row_bytes.get(part.name, 0)) for part, count in counts}
    layers = []
    for part in parts:
        count, row_bytes = sampled[_kind(source, part)]
        if count is None or not isinstance(part.download, Wfs | ArcGis):
            return []
        layers.append(Counted(part.download, count, row_bytes))
    return layers


def _examine(
    con: duck.Connection, session: Session, source: Source, part: FetchPart, diagnosis: Diagnosis
) -> int | None:
    try:
        pages = part.download.sample(session)
        for table in source.filled_by(part.tables):
            for finding, fatal in _check(con, source, table, pages):
                diagnosis.add(f"{table.short_name}: {finding}" if len(source.tables) > 1 else finding, fatal=fatal)
        count, first = part.download.count(session), source.filled_by(part.tables)[0]
        if count is None and pages and not first.may_be_empty and not _samples(source, first, pages):
            raise RefusedError(f"Expected rows for {first.short_name}, but the server sent none. Check the layer.")
        if count and (rows := sum(sample.rows.num_rows for sample in _samples(source, first, pages))):
            diagnosis.row_bytes[part.name] = sum(len(page.body) for page in pages) / rows
        if isinstance(part.download, Wfs) and count and count > LARGE_ROWS:
            _time_deep_page(session, part.name, part.download, count, diagnosis)
        return count
    except CredentialError:
        raise
    except LandbrugetError as error:
        diagnosis.part_failed(part.name, error, fatal=part.name not in source.feed.optional_layers)
        return None


def _time_deep_page(session: Session, name: str, layer: Wfs, count: int, diagnosis: Diagnosis) -> None:
    try:
        rate = layer.rows_a_second(session, count * 9 // 10)
        seen = f"came at {rate:.0f} rows a second"
    except FetchError as error:
        rate, seen = 0, f"failed: {str(error).rstrip('.')}"
    if rate < SLOW_ROWS_A_SECOND:
        finding = f"A page deep in {name or 'the layer'} {seen}. If a run is too slow, set a larger `page_size`."
        diagnosis.add(finding, fatal=False)


def _samples(source: Source, table: Table, pages: Sequence[Page]) -> list[Records]:
    firsts = (next(iter(source.feed.read(table.name, page)), None) for page in pages)
    return [replace(first, rows=first.rows[:SAMPLE_ROWS]) for first in firsts if first and first.rows.num_rows]


def _check(con: duck.Connection, source: Source, table: Table, pages: Sequence[Page]) -> Iterator[tuple[str, bool]]:
    """Yield each finding, and whether it would stop a run."""
    batches = [as_batch(table, "", [Piece(records)]) for records in _samples(source, table, pages)]
    if not batches:
        return
    rows = pa.concat_tables([batch.rows for batch in batches], promote_options="default")
    match = columns.match(table, list(dict.fromkeys(name for batch in batches for name in batch.attributes)))
    yield from _names(table, match)
    con.register("batch", rows)
    con.execute(f"CREATE OR REPLACE TABLE typed AS {columns.typing_query(table, match, 'batch', 'NULL')}")
    for column in columns.read_columns(table):
        unreadable = f"'{column.name}' IN string_split(_unreadable, ',')"
        bad, good = duck.row(con, f"SELECT count_if({unreadable}), count({column.quoted}) FROM typed")
        if bad > good:
            yield f"{match.found[column.name]} is no longer a {column.type.lower()}. Correct its declaration.", True
    if table.geometry and rows["_problem"].null_count == 0:
        yield f"No sampled row has a usable shape: {rows['_problem'][0]}. Check the layer.", True


def _names(table: Table, match: columns.Match) -> Iterator[tuple[str, bool]]:
    """Yield the findings about missing and new attributes.

    Servers omit empty attributes, so the absence of an optional one tells only beside a new name.
    """
    relied_on = {expectation.column for expectation in table.expect if isinstance(expectation, Filled)}
    unknown = {name.casefold(): name for name in match.unknown}
    for column in columns.read_columns(table):
        if column.name in match.found:
            continue
        name, fatal = column.wire[0], column.required or column.name in relied_on
        if close := get_close_matches(name.casefold(), unknown, 1):
            new = unknown.pop(close[0])
            yield f"{name} is missing, perhaps renamed {new}. Add that name to the column {column.name}.", fatal
        elif fatal:
            yield f"{name} is missing. Add its new name to the column {column.name}, or check the layer.", True
    if unknown:
        yield f"New attributes: {', '.join(unknown.values())}. Map them, or list them in `ignore`.", False


def _compare_sizes(
    source: Source, counts: Sequence[tuple[FetchPart, int | None]], diagnosis: Diagnosis, *, synthetic: bool
) -> None:
    for table in source.tables:
        mine = [count for part, count in counts if source.filled_by(part.tables)[0] is table]
        if not table.national_rows or not mine or None in mine:
            continue
        rows, expected = sum(filter(None, mine)), table.national_rows
        diagnosis.rows = (diagnosis.rows or 0) + rows
        diagnosis.expected_rows = (diagnosis.expected_rows or 0) + expected
        if not rows or not (synthetic or expected / PLAUSIBLE_FACTOR <= rows <= expected * PLAUSIBLE_FACTOR):
            finding = f"{table.short_name} has {rows:,} rows where about {expected:,} are expected. Check the layer."
            diagnosis.add(finding, fatal=not rows)
