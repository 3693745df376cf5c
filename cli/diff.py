"""The `diff` command: what changed between two versions, in one table's rows or as counts for all tables."""

from collections.abc import Iterable
from typing import Annotated

import typer

from cli.options import WHEN, LakeOption
from cli.output import TABLE_ROWS, Format, FormatOption, show, show_table
from cli.terminal import say
from landbruget import datasets
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.query.diff import Comparison
from landbruget.query.sql import scratch_connection, stream_rows
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.text import counted
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.macros import typed_cvr
from landbruget.schema.results import Changes
from landbruget.schema.tables import Table


def diff(
    ctx: typer.Context,
    table: Annotated[
        str | None, typer.Argument(metavar="TABLE", help="Such as gold.companies. By default, counts for all tables.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option("--from", metavar="WHEN", help=f"{WHEN} By default, before TABLE's last change, or a week ago."),
    ] = None,
    until: Annotated[str | None, typer.Option("--to", metavar="WHEN", help="As for --from. By default, now.")] = None,
    cvr: Annotated[str | None, typer.Option("--cvr", metavar="CVR", help="Only this company's rows.")] = None,
    lake: LakeOption = DEFAULT,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show which rows were added, removed and changed."""
    dataset, chosen = datasets.load(lake), Lake(ctx.obj, lake)
    firm = None if cvr is None else typed_cvr(cvr)
    with scratch_connection(chosen) as con:
        history = VersionHistory.read(con)
        first, last = history.span(dataset.table(table).name, since, until) if table else history.week(since, until)
        start = history.describe(first) if first else "before its first version"
        span = f"{f' of {firm}' * bool(firm)}, from {start} to {history.describe(last)}"

        def compare(declared: Table) -> Comparison:
            before, after = history.at(declared.name, first), history.at(declared.name, last)
            return Comparison(con, chosen, declared, before, after, firm)

        if table:
            _show_rows(compare(dataset.table(table)), span, form)
        else:
            _show_counts(map(compare, dataset.tables.values()), span, form)


def _show_rows(comparison: Comparison, span: str, form: Format) -> None:
    name = comparison.table.name
    if not comparison.comparable:
        raise LandbrugetError(f"{name} had another key then. Compare with `landbruget sql --as-of`.")
    changes = comparison.count()
    say(f"{name}{span}: {changes}.")
    if comparison.uncompared:
        say(f"Not compared, since only one version has them: {', '.join(comparison.uncompared)}.")
    if any(changes) or form is not Format.TABLE:
        details = comparison.con.sql(comparison.details(TABLE_ROWS + 1 if form is Format.TABLE else None))
        show(details.columns, stream_rows(details), form)


def _show_counts(comparisons: Iterable[Comparison], span: str, form: Format) -> None:
    rows = []
    for each in comparisons:
        if each.before == each.after or (each.cvr and not each.company_columns):
            continue
        if not each.comparable:
            say(f"{each.table.name} had another key then, and is not compared.")
        elif any(changes := each.count()):
            rows.append((each.table.name, *changes))
    say(f"The data{span}: {counted(len(rows), 'table')} changed.{' Name one to see its rows.' * bool(rows)}")
    if form is not Format.TABLE:
        show(("table", *Changes._fields), sorted(rows), form)
    elif rows:
        show_table(("table", *Changes._fields), sorted(rows))
