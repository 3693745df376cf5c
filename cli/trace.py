"""The `trace` command: follows one row back to the responses and files that the agencies sent."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from cli.options import AsOf, LakeOption
from cli.output import Format, FormatOption, show, show_table
from cli.terminal import plain, say
from landbruget import datasets
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.query.sql import scratch_connection
from landbruget.query.trace import Lineage, Used
from landbruget.schema.datasets import DEFAULT, Dataset

if TYPE_CHECKING:
    from landbruget.query.bronze import Original, Place

KEYS_SHOWN = 3
ORIGINALS_SHOWN = 3
"""How many responses to print for each source."""


class Line(NamedTuple):
    """One row of the CSV or JSON output."""

    table: str
    key: str
    used_by: str
    bronze_run: str | None = None
    bronze_page: str | None = None
    bronze_row: int | None = None
    request: str | None = None
    fetched_at: Any = None
    sha256: str | None = None


def trace(
    ctx: typer.Context,
    table: Annotated[str, typer.Argument(metavar="TABLE", help="Such as gold.field_environment.")],
    key: Annotated[
        list[str],
        typer.Argument(metavar="KEY", help="The row's key, as in year=2025 cvr=12345674, or its values in order."),
    ],
    as_of: AsOf = None,
    save: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the responses and files there.")] = None,
    lake: LakeOption = DEFAULT,
    form: FormatOption = Format.TABLE,
) -> None:
    """Follow a row back to the responses and files behind it."""
    from landbruget.query.bronze import find_originals

    dataset, chosen = datasets.load(lake), Lake(ctx.obj, lake)
    start = dataset.table(table)
    with scratch_connection(chosen) as con:
        history = VersionHistory.read(con)
        snapshot = history.latest if as_of is None else history.snapshot(as_of)
        lineage = Lineage(con, dataset, chosen, history, snapshot)
        values, used = lineage.start(start, key), lineage.follow()
    found = find_originals(chosen, {row.place for rows in used.values() for row in rows if row.place})
    if form is Format.TABLE:
        print(f"{start.name}, as of {history.describe(snapshot)}")
        show_table(("column", "value"), list(values.items()))
        _show_rows(used, lineage.used_by)
        _show_originals(used, found)
    else:
        show(Line._fields, _lines(used, lineage.used_by, found), form)
    if save:
        _save(dataset, {original.sha256: original for each in found.values() for original in each}.values(), save)


def _save(dataset: Dataset, originals: Iterable["Original"], folder: Path) -> None:
    marks, saved = {source.name: source.restricted for source in dataset.sources}, 0
    for original in originals:
        if (mark := marks.get(original.run.id.partition("/")[0])) and original.holds(mark):
            say(f"One from bronze/{original.run.id} is not saved, since it has `{mark}`, which must not be passed on.")
        else:
            original.save(folder)
            saved += 1
    say(f"Saved {saved:,} in {folder}. They are as received, and may name private persons.")


def _show_rows(used: Mapping[str, Sequence[Used]], used_by: Mapping[str, Sequence[str]]) -> None:
    rows = [
        (name, len(rows), ", ".join(used_by[name][:1]), f"keys: {_first([row.key for row in rows])}")
        for name, rows in used.items()
        if used_by[name]
    ]
    if rows:
        print("\nRows used")
        show_table(("table", "rows", "by", "keys"), rows, below=("keys",))


def _first(keys: Sequence[str]) -> str:
    return " | ".join([*keys[:KEYS_SHOWN], *["…"] * (len(keys) > KEYS_SHOWN)])


def _show_originals(used: Mapping[str, Sequence[Used]], found: Mapping["Place", Sequence["Original"]]) -> None:
    counts = Counter(row.place for rows in used.values() for row in rows if row.place)
    sources = Counter[str]()
    print("\nRead from bronze")
    for place in sorted(counts):
        source = place[0].partition("/")[0]
        sources[source] += 1
        for original in found[place] if sources[source] <= ORIGINALS_SHOWN else ():
            lines = (
                f"{source}: {counts[place]:,} of the rows, fetched {original.fetched_at:%Y-%m-%d %H:%M:%S} UTC",
                shorten(original.request, 400, placeholder=" …"),
                f"sha256 {original.sha256}",
                f"bronze/{'/'.join(place)}",
            )
            print(plain("\n  ".join(lines)))
    if more := sum(max(count - ORIGINALS_SHOWN, 0) for count in sources.values()):
        say(f"There are {more:,} more responses. For all of them and every key, use --format csv or json.")


def _lines(
    used: Mapping[str, Sequence[Used]],
    used_by: Mapping[str, Sequence[str]],
    found: Mapping["Place", Sequence["Original"]],
) -> Iterator[Line]:
    for name, rows in used.items():
        for row in rows:
            head = (name, row.key, " ".join(used_by[name]))
            if row.place:
                yield from (
                    Line(*head, *row.place, row.number, o.request, o.fetched_at, o.sha256) for o in found[row.place]
                )
            else:
                yield Line(*head)
