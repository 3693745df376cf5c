"""The commands that only read. They import nothing heavy, so that they answer within a second."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Annotated, Any

import typer
from duckdb import DuckDBPyRelation
from duckdb.sqltypes import DuckDBPyType

from cli.printing import Format, FormatOption, show, show_table
from cli.terminal import say
from landbruget import datasets
from landbruget.lake.lake import Lake
from landbruget.publish.querying import answer
from landbruget.publish.status import Standing, standings
from landbruget.schema.datasets import DEFAULT

BATCH_ROWS = 2048

LakeOption = Annotated[str, typer.Option("--lake", metavar="NAME", help=f"One of {', '.join(datasets.NAMES)}.")]
"""Call the parameter `lake`, and the command announces that lake."""
WHEN = "A snapshot number, a date (its end) or a time, in UTC."
AsOfOption = Annotated[str | None, typer.Option("--as-of", metavar="WHEN", help=WHEN)]
TableArgument = Annotated[str, typer.Argument(help="Such as gold.field_environment.")]


def sources(lake: LakeOption = DEFAULT, form: FormatOption = Format.TABLE) -> None:
    """List the sources, their licences, and what each one's format has been checked against."""
    names = ("name", "title", "publisher", "licence", "evidence", "cadence", "credential")
    rows = [
        (
            s.name,
            s.title,
            s.publisher,
            s.licence.name,
            s.evidence,
            s.cadence.name.lower(),
            s.credential and s.credential.name,
        )
        for s in datasets.load(lake).sources
    ]
    if form is Format.TABLE:
        show_table(names, rows, below=("title", "publisher"), null="-")
    else:
        show(names, rows, form)


def status(ctx: typer.Context, lake: LakeOption = DEFAULT, form: FormatOption = Format.TABLE) -> None:
    """Show each table's rows and freshness, what gold waits for, and the last failures."""
    dataset, chosen = datasets.load(lake), Lake(ctx.obj, lake)
    rows = list(standings(dataset, chosen))
    if form is Format.TABLE:
        _show_compactly(rows)
    else:
        show(Standing._fields, rows, form)
    if not chosen.catalog.exists():
        say(f"Nothing is published yet. Start with {dataset.first_step}.")


def _show_compactly(rows: list[Standing]) -> None:
    """Within 80 columns. Tables that were never fetched share a line, and gold is left out until there is data."""
    absent = [row.table for row in rows if row.state == "absent"]
    hidden = ("absent",) if any(row.partitions for row in rows) else ("absent", "waiting")
    shown = [row for row in rows if row.state not in hidden]
    if absent:
        shown.append(Standing("not fetched yet", state="absent", note=", ".join(absent)))
    names = ("table", "parts", "rows", "rejects", "coverage", "age", "state", "note")
    show_table(
        names, [(*row[:5], row.fetched and _age(row.fetched), *row[6:]) for row in shown], below=("note",), null="-"
    )


def _age(moment: datetime) -> str:
    age = datetime.now(UTC) - moment
    return f"{age.days}d" if age.days > 0 else f"{max(age.total_seconds(), 0) // 3600:.0f}h"


def sql(
    ctx: typer.Context,
    query: Annotated[str, typer.Argument(help='One DuckDB query. "SHOW ALL TABLES" lists what there is.')],
    as_of: AsOfOption = None,
    lake: LakeOption = DEFAULT,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run read-only SQL on the lake, as it is or as it was."""
    with answer(ctx.obj, lake, query, as_of) as result:
        names = _distinct(result.columns)
        printable = result.project(", ".join(_printable(n, kind) for n, kind in enumerate(result.types, 1)))
        show(names, streamed(printable), form)


def streamed(result: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    first = result.fetchmany(BATCH_ROWS)  # at once, so that a query which fails prints no header
    return chain(first, chain.from_iterable(iter(lambda: result.fetchmany(BATCH_ROWS), [])))


def _printable(position: int, kind: DuckDBPyType) -> str:
    """Numbers, flags and nested values keep their types. DuckDB spells the rest, and so geometry as WKT."""
    kept = ("boolean", "float", "double", "decimal", "list", "array", "struct", "map")
    keep = (kind.id in kept or kind.id.endswith(("int", "integer"))) and "GEOMETRY" not in str(kind)
    return f"#{position}" if keep else f"#{position}::VARCHAR"


def _distinct(names: list[str]) -> list[str]:
    """In JSON a column would hide an earlier one of the same name."""
    taken: list[str] = []
    for name in names:
        while name in taken:
            name += "_"
        taken.append(name)
    return taken
