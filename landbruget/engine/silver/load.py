"""Writes and gates one partition of `staged`, with its rejects."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from landbruget.engine.silver import merge, patches
from landbruget.engine.silver.rejects import rejected_rows, still_rejected
from landbruget.engine.silver.stage import OUTSIDE, Staged
from landbruget.lake import gates
from landbruget.lake.bronze import Run
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.text import counted
from landbruget.schema import areas
from landbruget.schema.columns import OTHER_ATTRIBUTES
from landbruget.schema.feeds import NOT_ASKED_FOR, UNANSWERED
from landbruget.schema.layouts import NOT_A_ROW
from landbruget.schema.names import listed, without_cpr
from landbruget.schema.results import GateResult, Outcome, StepResult
from landbruget.schema.tables import Merge, Table

MAX_OUTSIDE = 0.01
MAX_REJECTED = 0.05
MAX_UNREADABLE = 0.05
MAX_MISPLACED = 0.005
MAX_NOTES = 20
MAX_CONFLICTS = 20
MAX_LISTED = 20


def load(
    con: duck.Connection,
    transaction: LakeTransaction,
    table: Table,
    partition: str,
    run: Run,
    staged: Staged,
    recipe: str,
    *,
    accept_loss: bool,
) -> StepResult:
    """Write one partition's staged rows and rejects into the transaction, and judge them by the gates."""
    manifest, lake = run.manifest, transaction.lake
    last = transaction.state.versions.get((table.name, partition))
    as_of = min(each.started for each in (run, *staged.areas))
    shortfall = staged.shortfall(partition) if manifest.complete else None
    complete = manifest.complete and not shortfall
    if manifest.adds and table.is_replaced and last:
        # The other rows are as old as they were, and so the next whole fetch is not put off.
        table, as_of = replace(table, write=Merge(), version=None), last.as_of
    onto = last if not table.is_replaced else None
    con.execute(f"CREATE OR REPLACE VIEW part AS FROM staged WHERE _partition = {duck.literal(partition)}")

    old = lake.rows(table, [onto] if onto else [])
    deletions = (
        lake.rows(table.merge.deletions, transaction.state.of(table.merge.deletions.name))
        if table.merge.deletions
        else None
    )
    if patch := table.merge.patch:
        requests = lake.rows(patch.requests, [transaction.state.versions[patch.requests.name, partition]])
        query = patches.prepare(con, table, patch, old if onto else None, requests, run.id)
    else:
        query = merge.resulting_rows(table, "part", old, deletions, complete=complete, as_of=run.started)
    written = transaction.write(con, table, partition, query) if query else onto
    assert written
    version = replace(
        written,
        recipe=recipe,
        complete=(complete and not manifest.adds) or bool(onto and onto.complete),
        as_of=as_of,
        forced=accept_loss,
        bronze=[each.id for each in staged.areas] or [*(onto.bronze if onto else []), run.id],
        areas=list(staged.areas.values()),
    )

    con.execute(f"CREATE OR REPLACE VIEW this AS FROM {lake.rows(table, [version])}")
    rejects, verdicts, notes = reading(con, table, partition, staged)
    verdicts += _conservation(con, table, version, rejects)
    rejects.pop(areas.BEYOND_AREA, None)
    may_be_empty = table.may_be_empty or bool(version.areas)
    verdicts += gates.judge(con, table, version, may_be_empty=may_be_empty, rejects=rejects)
    shared = None
    # A run that is loaded again replaces its own rows, whose file may be damaged.
    if last and not last.complete and run.id not in last.bronze:
        key = ", ".join(map(duck.quote, table.key))
        (shared,) = duck.row(con, f"SELECT count(*) FROM {lake.rows(table, [last])} SEMI JOIN this USING ({key})")
    # A part that is already published as the whole loses nothing by being called an extract.
    published = transaction.base.versions.get((table.name, partition))
    if not patch and not (shortfall and published and run.id in published.bronze):
        verdicts += gates.drift(table, version, last, accept_loss=accept_loss, shared=shared)
        # A damaged file has no years to lose.
        if manifest.files and last and not onto and run.id not in last.bronze and lake.is_sound(last):
            verdicts += gates.years_kept(con, table, lake.rows(table, [last]), accept_loss=accept_loss)
    elif patch and onto:
        verdicts.append(gates.overridable(patches.withdrawal(con, table, patch), accept_loss=accept_loss))
    notes += [f"--accept-loss overrode the gate '{v.gate}': {v.detail}" for v in verdicts if v.overridden]
    notes += [f"not complete, since {shortfall}"] if shortfall else []
    if version.areas:
        imported = f", in place of an extract of {last.rows:,} rows" if last and not last.areas else ""
        notes.append(f"only {areas.names(version.areas)}{imported}")
        if table.read.related_by and not all(area.has_related for area in version.areas):
            notes.append(f"a repeated {table.key[-1]} may be numbered otherwise than in the whole layer")
    elif not version.complete:
        replaced = last and not onto and last.content != version.content
        notes.append(f"an extract, in place of the last {last.rows:,} rows" if last and replaced else "an extract")
    report = StepResult(
        table.name, Outcome.PUBLISHED, partition, "", version.rows, rejects, tuple(verdicts), tuple(notes)
    )
    unread = [*staged.unread, *((one.file, f"{one.member or one.name} (another layer)") for one in staged.passed_over)]
    report = replace(report, unread=tuple(without_cpr(f"{part} in {origin}") for origin, part in unread))
    why_part = f"It is not complete, since {shortfall}. " if shortfall else ""
    gates.enforce(report, f"{why_part}The input is kept in bronze/{run.id}.", of_files=bool(manifest.files))

    _upgrade_rejects(con, transaction, table)
    transaction.accept(_rejects(con, transaction, table, version, keep_earlier=bool(onto)))
    return report if transaction.accept(version) else replace(report, outcome=Outcome.UNCHANGED)


@dataclass
class Tally:
    rows: int = 0
    repaired: int = 0
    rejects: Counter[str] = field(default_factory=Counter)
    unreadable: Counter[str] = field(default_factory=Counter)
    """By column."""
    misplaced: Counter[str] = field(default_factory=Counter)
    """By the partition that they say they belong to."""
    remarks: Counter[str] = field(default_factory=Counter)


def _tally(con: duck.Connection, table: Table, partition: str) -> Tally:
    """Count the rows, rejects, repairs and remarks of the view `part`, in one pass."""
    hint = f"nullif(({table.read.partition_hint or 'NULL'})::VARCHAR, {duck.literal(partition)})"
    tests = ["_repaired", *(f"NOT ({remark.sql})" for remark in table.remarks)]
    counts = ", ".join(f"count(CASE WHEN _reject IS NULL AND {test} THEN 1 END)" for test in tests)
    groups = con.execute(
        f"SELECT _reject, _unreadable, {hint}, count(*), {counts} FROM part GROUP BY 1, 2, 3 ORDER BY 1"
    )
    tally = Tally()
    for reject, unreadable, other, rows, repaired, *broken in groups.fetchall():
        tally.rows += rows
        tally.repaired += repaired
        tally.remarks.update({remark.says: count for remark, count in zip(table.remarks, broken, strict=True)})
        if reject is not None:
            tally.rejects[reject] += rows
        if unreadable and reject != NOT_A_ROW:
            tally.unreadable.update(dict.fromkeys(unreadable.split(","), rows))
        if other is not None:
            tally.misplaced[other] += rows
    return tally


def reading(
    con: duck.Connection, table: Table, partition: str, staged: Staged
) -> tuple[dict[str, int], list[GateResult], list[str]]:
    """Return how the rows of the view `part` were read: the rejects by reason, the gates on that, and notes."""
    tally = _tally(con, table, partition)
    rejects = dict(tally.rejects)
    notes = [f"{counted(tally.repaired, 'shape')} repaired"] if tally.repaired else []
    notes += [f"{counted(n, 'unreadable value')} of {name}, left null" for name, n in sorted(tally.unreadable.items())]
    notes += [f"{counted(count, 'row')} with {says}" for says, count in tally.remarks.items() if count]
    if staged.passed_over:
        notes.append(f"other layers, not loaded: {listed([one.member or str(one.name) for one in staged.passed_over])}")
    if missed := sorted(reason.removeprefix(UNANSWERED) for reason in rejects if reason.startswith(UNANSWERED)):
        notes.append(f"not updated, with {UNANSWERED}{listed(missed, MAX_LISTED)}")
    if len(missed) > MAX_LISTED:
        count = sum(rejects.pop(UNANSWERED + name) for name in missed)
        rejects[f"{UNANSWERED}a request"] = count
    if unknown := sorted(staged.unknown):
        fate = "kept in other_attributes" if OTHER_ATTRIBUTES in table.columns else "left in bronze"
        more = f" and {len(unknown) - MAX_LISTED} more" * (len(unknown) > MAX_LISTED)
        notes.append(f"unknown attributes, {fate}: {', '.join(unknown[:MAX_LISTED])}{more}")
    return rejects, list(_reading_gates(table, partition, tally)), notes


def _reading_gates(table: Table, partition: str, tally: Tally) -> Iterator[GateResult]:
    rows, rejects = tally.rows, tally.rejects
    if table.geometry:
        outside = rejects.get(OUTSIDE, 0)
        advice = " (is the coordinate system declared right?)" * bool(outside)
        yield GateResult(
            "extent", outside <= _allowed(rows, MAX_OUTSIDE), f"{outside:,} of {rows:,} rows lie outside{advice}"
        )
    # A feed that goes on after a failed request sets its own limit on them.
    harmless = (merge.REPEAT, merge.SUPERSEDED, NOT_ASKED_FOR, UNANSWERED, areas.BEYOND_AREA)
    lost = {reason: count for reason, count in rejects.items() if not reason.startswith(harmless)}
    allowed = max(gates.DRIFT_ALLOWANCE_ROWS, int(rows * MAX_REJECTED)) + min(MAX_NOTES, lost.get(NOT_A_ROW, 0))
    allowed += min(MAX_CONFLICTS, lost.get(merge.CONFLICT, 0), rows // 2)
    reasons = ", ".join(f"{count:,} with {reason}" for reason, count in lost.items()) or "none"
    yield GateResult("rejects", sum(lost.values()) <= allowed, f"expected at most {allowed:,}, saw {reasons}")
    bad = [
        f"{count:,} of {rows:,} values of {table.column(name).wire[0]} are no {table.column(name).type.lower()}"
        for name, count in sorted(tally.unreadable.items())
        if count > _allowed(rows, MAX_UNREADABLE)
    ]
    yield GateResult("types", not bad, ", ".join(bad) or "the values have their declared types")
    if table.read.partition_hint:
        count, others = tally.misplaced.total(), ", ".join(sorted(tally.misplaced))
        advice = f"import each {table.partition} from a file of its own"
        seen = f"{count:,} of {rows:,} rows belong to {others} ({advice})" if count else "no row says otherwise"
        yield GateResult(f"one {table.partition}", count <= rows * MAX_MISPLACED, f"expected {partition}, and {seen}")


def _allowed(rows: int, share: float) -> float:
    """Return how many bad rows or values a gate lets pass.

    One stray value should not stop a layer of ten rows, and with it the whole source.
    """
    return max(rows * share, min(gates.DRIFT_ALLOWANCE_ROWS, rows // 4))


def _conservation(
    con: duck.Connection, table: Table, version: Version, rejects: dict[str, int]
) -> Iterator[GateResult]:
    if table.is_replaced:
        (rows,), rejected = duck.row(con, "SELECT count(*) FROM part"), sum(rejects.values())
        detail = f"{rows:,} in, {version.rows:,} kept, {rejected:,} rejected"
        yield GateResult("rows add up", rows == version.rows + rejected, detail)


def _upgrade_rejects(con: duck.Connection, transaction: LakeTransaction, table: Table) -> None:
    """Give the present columns to rejects of an earlier release, since not all partitions can be read anew."""
    for old in transaction.state.of(table.rejects.name):
        # A damaged file is left to its own run, which a replay reads again.
        if list(old.columns) != [column.name for column in table.rejects.stored_columns] and transaction.lake.is_sound(
            old
        ):
            new = transaction.write(
                con, table.rejects, old.partition, f"FROM {transaction.lake.rows(table.rejects, [old])}"
            )
            transaction.accept(replace(new, as_of=old.as_of))


def _rejects(
    con: duck.Connection, transaction: LakeTransaction, table: Table, kept: Version, *, keep_earlier: bool
) -> Version:
    query = rejected_rows(table, "part")
    if keep_earlier:
        earlier = transaction.state.versions[table.rejects.name, kept.partition]
        query += f" UNION ALL BY NAME {still_rejected(table, transaction.lake.rows(table.rejects, [earlier]), 'part')}"
    return replace(transaction.write(con, table.rejects, kept.partition, query), as_of=kept.as_of)
