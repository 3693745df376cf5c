"""The `maintain` and `rollback` commands. Neither needs Prefect."""

import sys
from typing import Annotated

import typer

from cli.options import WHEN, LakeOption
from cli.output import Format, FormatOption, show
from cli.terminal import say
from landbruget import datasets
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import DamagedFileError, UsageError
from landbruget.runtime.home import Home
from landbruget.runtime.text import counted
from landbruget.schema.datasets import DEFAULT

Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]
R2 = Annotated[bool, typer.Option("--r2", help="Use the public air-quality lake set by MOEPP_R2_*.")]


def maintain(
    ctx: typer.Context,
    expire_before: Annotated[
        str | None, typer.Option(metavar="WHEN", help=f"Also expire the versions replaced by then. {WHEN}")
    ] = None,
    yes: Yes = False,
    lake: LakeOption = DEFAULT,
    r2: R2 = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Verify the data files, and remove unused ones over seven days old. It asks first, and never changes bronze."""
    from landbruget.engine.bronze_damage import damaged_bronze
    from landbruget.lake import damage, maintenance

    chosen = _choose_lake(ctx.obj, lake, r2)
    plan = maintenance.plan(
        chosen, None if expire_before is None else VersionHistory.of(chosen).snapshot(expire_before)
    )
    if plan.removals or form is not Format.TABLE:
        rows = [(r.store.address(r.file.key), r.file.size, r.file.modified.date(), r.why) for r in plan.removals]
        show(("file", "bytes", "written", "why"), rows, form)
    if expiring := plan.snapshots or plan.versions:
        say(
            f"To expire for good: {counted(plan.snapshots, 'snapshot')} before snapshot {plan.oldest}, "
            f"with {counted(plan.versions, 'version')} of partitions."
        )
    if plan.waiting:
        say(f"Kept for now, for readers or the next upload: {counted(plan.waiting, 'file')} of expired versions.")
    size = sum(removal.file.size for removal in plan.removals) / 1e6
    say(f"To remove: {counted(len(plan.removals), 'file')}, {size:,.1f} MB." if plan.removals else "No file to remove.")
    if not (expiring or plan.removals):
        maintenance.carry_out(chosen, plan)  # which leaves only the cache to trim
    elif _confirm(yes):
        removed = counted(len(maintenance.carry_out(chosen, plan)), "file")
        say(f"Removed {removed}{f', and the history now starts at snapshot {plan.oldest}' * bool(expiring)}.")
    if found := damage.findings(chosen) + damaged_bronze(chosen):
        raise DamagedFileError("\n".join(found))
    say("Every data file holds what was written to it.")


def rollback(
    ctx: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Sources or silver tables.")] = None,
    to: Annotated[str | None, typer.Option(metavar="WHEN", help=WHEN)] = None,
    everything: Annotated[bool, typer.Option("--all", help="Apply to every source in the lake.")] = False,
    release: Annotated[bool, typer.Option("--release", help="Let runs fetch the rolled-back sources again.")] = False,
    yes: Yes = False,
    lake: LakeOption = DEFAULT,
    r2: R2 = False,
) -> None:
    """Return sources to an earlier version. The analyses are rebuilt, and it can be undone."""
    from landbruget.engine import rollback as rolling

    if bool(names) == everything or (to is not None) == release:
        raise UsageError("Expected names or --all, and --to WHEN or --release, as in `rollback fields --to 41`.")
    dataset, chosen = datasets.load(lake), _choose_lake(ctx.obj, lake, r2)
    tables = rolling.tables_named(dataset, names or [source.name for source in dataset.sources])
    if to is None:
        released = rolling.release(chosen, [dataset.origins(table.name)[0] for table in tables])
        say(f"Released {', '.join(released)}. The next run fetches what is due." if released else "Nothing was held.")
        return
    history = VersionHistory.of(chosen)
    snapshot, state = history.snapshot(to), chosen.state()
    if not (changed := rolling.differing(state, tables, history, snapshot)):
        say(f"Nothing to roll back: the rows are those of {history.describe(snapshot)}.")
        return
    say(f"To return to {history.describe(snapshot)}:")
    counts = [
        (t.name, *(sum(v.rows for v in vs) for vs in (state.of(t.name), history.at(t.name, snapshot)))) for t in changed
    ]
    show(("table", "rows now", "rows then"), counts, Format.TABLE)
    if not _confirm(yes):
        return
    reports = rolling.roll_back(dataset, chosen, changed, snapshot)
    show(("table", "rows", "how"), [(r.label, r.rows, r.why or "rebuilt") for r in reports], Format.TABLE)
    sources = list(dict.fromkeys(dataset.origins(table.name)[0].name for table in changed))
    again = f"landbruget rollback {' '.join(names or ['--all'])}{f' --lake {lake}' * (lake != DEFAULT)}{' --r2' * r2}"
    say(f"Rolled back. To undo it: `{again} --to {state.snapshot}`. A database changes at the next upload.")
    if held := sorted(chosen.state().held.intersection(sources)):
        say(f"No run fetches {', '.join(held)} until `{again} --release`.")


def _choose_lake(home: Home, name: str, r2: bool) -> Lake:
    if not r2:
        return Lake(home, datasets.load(name).name)
    from landbruget.air_quality import AIR_QUALITY, public

    if name != AIR_QUALITY.name:
        raise UsageError(f"--r2 is for the air-quality lake. Add --lake {AIR_QUALITY.name}.")
    lake = public.lake(home)
    say(f"With --r2, the lake is {lake.address} instead.")
    return lake


def _confirm(yes: bool) -> bool:
    if yes or (sys.stdin.isatty() and typer.confirm("Go ahead?", err=True)):
        return True
    say("Nothing was changed. To go ahead, repeat with --yes.")
    return False
