"""The `sources`, `status` and `sql` commands. They import nothing heavy, so that they answer within a second."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from duckdb.sqltypes import DuckDBPyType

from cli.options import AsOf, LakeOption, Overwrite
from cli.output import Format, FormatOption, show, show_table
from cli.terminal import plain, say
from landbruget import datasets
from landbruget.lake.lake import Lake
from landbruget.query.sql import is_whole_number, run_query, stream_rows
from landbruget.query.status import TableStatus, table_statuses
from landbruget.runtime.errors import UsageError
from landbruget.runtime.text import counted
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.names import distinct


def sources(lake: LakeOption = DEFAULT, form: FormatOption = Format.TABLE) -> None:
    """List the sources and their licences. The evidence column says what each format was checked against."""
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
    """Show what is loaded, how fresh it is, and what has failed."""
    dataset, chosen = datasets.load(lake), Lake(ctx.obj, lake)
    rows = list(table_statuses(dataset, chosen))
    if form is Format.TABLE:
        _show_compactly(rows)
    else:
        show(TableStatus._fields, rows, form)
    if not chosen.catalog.exists():
        say(f"Nothing is published yet. Start with {dataset.first_step}.")


def _show_compactly(rows: list[TableStatus]) -> None:
    """Print statuses in 80 columns. Unfetched tables share a line, and gold is hidden until there is data."""
    absent = [row.table for row in rows if row.state == "absent"]
    hidden = ("absent",) if any(row.partitions for row in rows) else ("absent", "waiting")
    shown = [row for row in rows if row.state not in hidden]
    if absent:
        shown.append(TableStatus("not fetched yet", state="absent", note=", ".join(absent)))
    names = ("table", "parts", "rows", "rejects", "coverage", "age", "state", "note")
    show_table(
        names, [(*row[:5], row.fetched and _age(row.fetched), *row[6:]) for row in shown], below=("note",), null="-"
    )


def _age(moment: datetime) -> str:
    age = datetime.now(UTC) - moment
    return f"{age.days}d" if age.days > 0 else f"{max(age.total_seconds(), 0) // 3600:.0f}h"


def sql(
    ctx: typer.Context,
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help='One DuckDB query. "SHOW ALL TABLES" lists what there is.')
    ],
    as_of: AsOf = None,
    lake: LakeOption = DEFAULT,
    form: FormatOption = Format.TABLE,
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="FILE.xlsx", help="Write a workbook.")] = None,
    overwrite: Overwrite = False,
    own: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="NAME=FILE", help="Add your own workbook, CSV file or map as a table."),
    ] = None,
) -> None:
    """Query the data with SQL, as it is now or as it was earlier."""
    files = []
    if own:
        from landbruget.query.own_files import read_own_files

        files = read_own_files(own)
        say("\n".join(file.summary for file in files))
    if out is not None:
        if out.suffix.lower() != ".xlsx" or form is not Format.TABLE:
            raise UsageError("-o writes a workbook, such as answer.xlsx. For --format, redirect the output to a file.")
        from landbruget.export.answers import save_answer

        rows = save_answer(Lake(ctx.obj, lake), query, as_of, out.expanduser(), overwrite=overwrite, files=files)
        print(plain(f"{out}: {counted(rows, 'row')}"))
        return
    with run_query(ctx.obj, lake, query, as_of, files) as result:
        # In JSON a column would hide an earlier one of the same name.
        names = distinct(result.columns)
        printable = result.project(", ".join(_printable(n, kind) for n, kind in enumerate(result.types, 1)))
        show(names, stream_rows(printable), form)


def _printable(position: int, kind: DuckDBPyType) -> str:
    """Return SQL for a printable column. Numbers, flags and nested values keep their types; the rest become text."""
    kept = ("boolean", "float", "double", "decimal", "list", "array", "struct", "map")
    keep = (kind.id in kept or is_whole_number(kind)) and "GEOMETRY" not in str(kind)
    return f"#{position}" if keep else f"#{position}::VARCHAR"
