"""What changed in a table between two of its versions."""

from typing import Annotated

import typer

from cli.printing import TABLE_ROWS, Format, FormatOption, show
from cli.reading import WHEN, LakeOption, TableArgument, streamed
from cli.terminal import say
from landbruget import datasets
from landbruget.lake.lake import Lake
from landbruget.publish.changes import Comparison
from landbruget.publish.history import History
from landbruget.publish.querying import scratchpad
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.macros import typed_cvr


def diff(
    ctx: typer.Context,
    table: TableArgument,
    since: Annotated[
        str | None, typer.Option("--from", metavar="WHEN", help=f"{WHEN} By default, the table's version before --to.")
    ] = None,
    until: Annotated[str | None, typer.Option("--to", metavar="WHEN", help="The same. By default, now.")] = None,
    cvr: Annotated[str | None, typer.Option("--cvr", metavar="CVR", help="Only this company's rows.")] = None,
    lake: LakeOption = DEFAULT,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the rows that were added, removed and changed between two versions of a table."""
    declared, chosen = datasets.load(lake).table(table), Lake(ctx.obj, lake)
    firm = None if cvr is None else typed_cvr(cvr)
    with scratchpad(chosen) as con:
        history = History.read(con)
        first, last = history.span(declared.name, since, until)
        before, after = history.at(declared.name, first), history.at(declared.name, last)
        comparison = Comparison(con, chosen, declared, before, after, firm)
        if not comparison.comparable:
            raise LandbrugetError(f"{declared.name} had another key then. Compare with `landbruget sql --as-of`.")
        start = history.describe(first) if before else "before its first version"
        changes = comparison.count()
        say(f"{declared.name}{f' of {firm}' * bool(firm)}, from {start} to {history.describe(last)}: {changes}.")
        if comparison.uncompared:
            say(f"Not compared, since only one version has them: {', '.join(comparison.uncompared)}.")
        if any(changes) or form is not Format.TABLE:
            details = con.sql(comparison.details(TABLE_ROWS + 1 if form is Format.TABLE else None))
            show(details.columns, streamed(details), form)
