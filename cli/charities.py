"""`landbruget charities`: the stages, where each charity stands, review and export."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.lakes import CHARITIES_LAKE, RETURNS, UsesCharities
from cli.launch import launch
from cli.options import AcceptLoss, day
from cli.output import Format, FormatOption, show
from cli.terminal import say
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home

File = Annotated[
    Path | None, typer.Option("--charities", metavar="FILE", help="A list. By default, all that were listed before.")
]
Eins = Annotated[list[str] | None, typer.Option("--ein", metavar="EIN", help="Only this one. May be repeated.")]
Ein = Annotated[str | None, typer.Option("--ein", metavar="EIN", help="Only this one.")]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, max=64, help="Charities at a time.")]
Force = Annotated[bool, typer.Option("--force", help="Do it again, also for approved and rejected charities.")]
SkipRich = Annotated[bool, typer.Option("--skip-rich", help="Approve a baseline that passes, with no rich narrative.")]
AsOf = Annotated[datetime | None, day("Count ages to this date.")]


def _launch(home: Home, file: Path | None, eins: list[str] | None, as_of: datetime | None = None, **rest: Any) -> None:
    from landbruget.charities import CHARITIES
    from landbruget.engine import settings
    from tasks.support.charity_lists import chosen

    chosen(Lake(home, CHARITIES_LAKE), file, eins or ())
    for source in CHARITIES.sources:
        settings.load(home, CHARITIES, source.name)
    path, date = str(file.absolute()) if file else "", as_of.date() if as_of else None
    launch(home, "flows.charities:charities", fetches=True, file=path, eins=eins or [], as_of=date, **rest)


def run(
    ctx: typer.Context,
    file: File = None,
    ein: Eins = None,
    workers: Workers = None,
    skip_rich: SkipRich = False,
    as_of: AsOf = None,
    force: Force = False,
    accept_loss: AcceptLoss = False,
) -> None:
    """Run all four stages, then export and upload."""
    _launch(ctx.obj, file, ein, as_of, workers=workers, skip_rich=skip_rich, force=force, accept_loss=accept_loss)


def crawl(
    ctx: typer.Context,
    file: File = None,
    ein: Eins = None,
    workers: Workers = None,
    force: Force = False,
    accept_loss: AcceptLoss = False,
) -> None:
    """Ask the five sources for what is due."""
    _launch(ctx.obj, file, ein, stages=["crawl"], workers=workers, force=force, accept_loss=accept_loss)


def process(ctx: typer.Context, file: File = None, ein: Eins = None, as_of: AsOf = None, force: Force = False) -> None:
    """Derive, reconcile and score."""
    _launch(ctx.obj, file, ein, as_of, stages=["process"], force=force)


def baseline(
    ctx: typer.Context,
    file: File = None,
    ein: Eins = None,
    workers: Workers = None,
    skip_rich: SkipRich = False,
    force: Force = False,
) -> None:
    """Write and verify the short narratives, and publish."""
    _launch(ctx.obj, file, ein, stages=["baseline"], workers=workers, skip_rich=skip_rich, force=force)


def rich(
    ctx: typer.Context, file: File = None, ein: Eins = None, workers: Workers = None, force: Force = False
) -> None:
    """Write and verify the long narratives, and publish."""
    _launch(ctx.obj, file, ein, stages=["rich"], workers=workers, force=force)


def status(ctx: typer.Context, ein: Ein = None, form: FormatOption = Format.TABLE) -> None:
    """Count the charities in each state, or show one. csv and json have a row for each charity."""
    from cli import charity_pages

    charity_pages.status(Lake(ctx.obj, CHARITIES_LAKE), ein, form)


def review(
    ctx: typer.Context,
    ein: Ein = None,
    force: Annotated[bool, typer.Option("--force", help="Allow overturning an approval or a rejection.")] = False,
) -> None:
    """Inspect, approve or reject what awaits a person."""
    from cli import charity_review

    if force and not ein:
        raise UsageError("--force overturns one decision, so name the charity with --ein.")
    charity_review.review(Lake(ctx.obj, CHARITIES_LAKE), ein, force)


def wizard(ctx: typer.Context, file: File = None) -> None:
    """Run stages and review from a menu."""
    from cli.charity_wizard import Wizard

    Wizard(Lake(ctx.obj, CHARITIES_LAKE), file).run()


def export(
    ctx: typer.Context,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FOLDER", help="By default exports/charities in the home.")
    ] = None,
) -> None:
    """Write the published evaluations as JSON."""
    from cli import charity_pages

    charity_pages.export(Lake(ctx.obj, CHARITIES_LAKE), out)


def replay(ctx: typer.Context) -> None:
    """Rebuild the lake from bronze, reviews included."""
    from landbruget.charities import CHARITIES
    from landbruget.engine.clean import clean
    from landbruget.engine.enrich import enrich
    from landbruget.schema.results import Outcome

    lake = Lake(ctx.obj, CHARITIES_LAKE)
    reports = [report for source in CHARITIES.sources for report in clean(source, lake, replay=True)]
    reports += enrich(CHARITIES, lake, mend=True)
    show(("table", "outcome", "rows", "why"), [(r.label, r.outcome, r.rows, r.why) for r in reports], Format.TABLE)
    if any(report.outcome is Outcome.FAILED for report in reports):
        raise typer.Exit(1)


def import_returns(home: Home, paths: list[Path], year: int | None, layer: str | None, accept_loss: bool) -> None:
    """Load e-filed returns from files, for `landbruget import irs990`."""
    from landbruget.charities import CHARITIES
    from landbruget.engine import import_files

    import_files.partition_given(CHARITIES.source(RETURNS), year, layer)
    if unread := import_files.unread_in(CHARITIES.source(RETURNS), paths):
        say(unread)
    launch(home, "flows.charities:irs990", files=[str(path.absolute()) for path in paths], accept_loss=accept_loss)


app = typer.Typer(no_args_is_help=True, help="Evaluate US charities for Muslim donors.")
for command in (run, crawl, process, baseline, rich, status, review, wizard, export, replay):
    app.command(cls=UsesCharities)(command)
