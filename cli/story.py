"""The `story` command: a prepared answer to a common question, on the screen or as a workbook."""

from pathlib import Path
from typing import Annotated

import typer

from cli.near import find_place
from cli.options import Overwrite
from cli.output import show_table
from cli.progress import refresh
from cli.terminal import plain, say
from landbruget.denmark import DENMARK
from landbruget.denmark.stories import STORIES
from landbruget.lake.lake import Lake
from landbruget.lake.stores import Folder
from landbruget.runtime.errors import UsageError
from landbruget.runtime.text import counted

WIDEST_COLUMN = 80
"""A column with longer text is printed under its row."""


def story(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The story. Without one, they are listed.")] = None,
    subject: Annotated[str | None, typer.Argument(help="An address or LON,LAT, if the story is about a place.")] = None,
    year: Annotated[int | None, typer.Option(help="By default, the latest of the best covered years.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="FILE.xlsx", help="Write a workbook.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Answer a common question, with its period, coverage and sources."""
    if name is None and out is None:
        show_table(("story", "question"), [(key, each.question) for key, each in STORIES.items()])
        return
    if name not in STORIES:
        raise UsageError(f"Expected the name of a story: {', '.join(STORIES)}.")
    chosen = STORIES[name]
    if bool(subject) != bool(chosen.subject):
        raise UsageError(f"After {name}, expected {chosen.subject or 'only options, such as --year'}.")
    from landbruget.export import stories
    from landbruget.export.delivery import refuse_overwriting
    from landbruget.export.snapshot import open_snapshot

    if out := out and out.expanduser():
        if out.suffix.lower() != ".xlsx":
            raise UsageError(f"-o writes a workbook, such as {name}.xlsx.")
        refuse_overwriting(Folder(out.parent), [out.name], overwrite=overwrite)
    lake = Lake(ctx.obj)
    refresh(lake)
    with open_snapshot(DENMARK, lake) as snapshot:
        place = find_place(ctx.obj, snapshot.con, subject) if subject else None
        found = stories.answer(snapshot, chosen, year, place)
    if out:
        stories.save(found, name, out, overwrite=overwrite)
        print(plain(f"{out}: {counted(len(found.rows), 'row')}"))
    else:
        print(plain(found.title), end="\n\n")
        rows = [[int(v) if isinstance(v, float) and v.is_integer() else v for v in row] for row in found.rows]
        long = {name for row in rows for name, v in zip(found.columns, row, strict=True) if len(str(v)) > WIDEST_COLUMN}
        show_table(found.columns, rows, below=long, null="-")
    say("\n".join(["", *found.notes]))
