"""Gates judge a partition as it would be published. `this` is a view of it on the connection."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import GateError
from landbruget.schema.results import GateResult, Outcome, StepResult
from landbruget.schema.tables import Agrees, Filled, Gate, Holds, Table

# A small layer may lose a few rows or values without that being a trend.
DRIFT_ALLOWANCE_ROWS = 3
MAX_FILL_DROP = 0.2
MIN_REQUIRED_FILL = 0.5
IF_RIGHT = "(if that is right, add --accept-loss)"
IF_FILE_IS_RIGHT = "(if that is right, give the file again with --accept-loss)"
"""A replay accepts a loss in fetches only, so that it does not load every file that was ever refused."""


class GatesFailed(GateError):
    """The error for a partition that failed a gate. It carries the result, so that the run can show every gate."""

    def __init__(self, report: StepResult) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return f"{self.report.label}: {self.report.why}"


def judge(
    con: duck.Connection, table: Table, version: Version, *, may_be_empty: bool, rejects: Collection[str] = ()
) -> Iterator[GateResult]:
    """Yield the result of each gate that judges a partition by itself.

    `drift` has those that compare it with the last version. `rejects` are the reasons that rows were left out for.
    """
    if not may_be_empty:
        why = f" (all were rejected: {', '.join(rejects)})" if rejects and not version.rows else ""
        yield GateResult("not empty", version.rows > 0, f"expected rows, saw {version.rows:,}{why}")
    yield _unique_key(con, table)
    if table.partition and table.schema == "gold":
        yield _expect(con, Holds(table.holding(version.partition), f"one {table.partition} at a time"))
    required = [Filled(column.name, MIN_REQUIRED_FILL) for column in table.columns if column.required and column.wire]
    for expectation in (*table.gates, *(each for each in required if version.filled.get(each.column, 1) < 1)):
        if version.complete or not isinstance(expectation, Filled):
            yield _expect(con, expectation)


def drift(
    table: Table, version: Version, last: Version | None, *, accept_loss: bool, shared: int | None = None
) -> Iterator[GateResult]:
    """Compare with the last good version of the same partition. Only these gates yield to `accept_loss`.

    `shared` is the number of keys that two extracts have in common.
    """
    if last is None or (version.complete and not last.complete):
        return
    if last.complete and not version.complete:
        detail = f"an extract of {version.rows:,} rows would replace {last.rows:,} complete rows"
        verdicts = [GateResult("complete", False, detail)]
    elif version.complete or (version.areas and set(version.areas) == set(last.areas)):
        verdicts = [_shrinkage(table, version, last), _fill_drop(table, version, last)]
    else:
        verdicts = [_shrinkage(table, version, last), *([] if shared is None else [_same_extract(last, shared)])]
    yield from (overridable(verdict, accept_loss=accept_loss) for verdict in verdicts)


def years_kept(con: duck.Connection, table: Table, last: str, *, accept_loss: bool) -> Iterator[GateResult]:
    """Yield the gate that fails if an import would remove a year.

    An import replaces its whole partition, which in a series holds several years. `last` are the rows so far.
    """
    year = f"year({table.dated_by})" if table.dated_by else table.year_column
    if year and year != table.partition:
        query = f"SELECT {year} FROM {last} WHERE {year} IS NOT NULL EXCEPT SELECT {year} FROM this ORDER BY 1"
        lost = ", ".join(str(each) for (each,) in con.execute(query).fetchall())
        detail = f"it would remove {lost}; to keep all years, give their files to one import"
        yield overridable(
            GateResult("years", not lost, detail if lost else "no year has gone"), accept_loss=accept_loss
        )


def overridable(verdict: GateResult, *, accept_loss: bool) -> GateResult:
    """Let `accept_loss` pass a failed gate, or else add to its message that the option would."""
    if verdict.passed:
        return verdict
    if accept_loss:
        return replace(verdict, passed=True, overridden=True)
    return replace(verdict, detail=f"{verdict.detail} {IF_RIGHT}")


def enforce(report: StepResult, advice: str, *, of_files: bool = False) -> None:
    """Raise GatesFailed if any gate in the result has failed."""
    if failed := [verdict for verdict in report.gates if not verdict.passed]:
        reasons = "; ".join(f"gate '{verdict.gate}' failed: {verdict.detail}" for verdict in failed)
        reasons = reasons.replace(IF_RIGHT, IF_FILE_IS_RIGHT) if of_files else reasons
        why = f"{reasons}. Nothing was published. {advice}"
        raise GatesFailed(replace(report, outcome=Outcome.FAILED, why=why))


def _unique_key(con: duck.Connection, table: Table) -> GateResult:
    key: Sequence[str] = [duck.quote(name) for name in table.stored_key]
    count, example = duck.row(
        con,
        f"""SELECT count(*), min(concat_ws(', ', {", ".join(key)})) FROM (
            SELECT {", ".join(key)} FROM this GROUP BY ALL
            HAVING count(*) > 1 OR {" OR ".join(f"{name} IS NULL" for name in key)})""",
    )
    seen = f"{count:,} repeated or empty, such as ({example})" if count else "no repeats"
    return GateResult("unique key", not count, f"expected one row for each ({', '.join(table.key)}), saw {seen}")


def _expect(con: duck.Connection, expectation: Gate) -> GateResult:
    match expectation:
        case Filled(column, share, where):
            rows, filled = duck.row(con, f"SELECT count(*), count({duck.quote(column)}) FROM this WHERE {where}")
            passed = filled >= share * rows or rows - filled <= DRIFT_ALLOWANCE_ROWS
            return GateResult(
                f"{column} filled", passed, f"expected a value in {share:.0%} of rows, saw {filled:,} in {rows:,}"
            )
        case Holds(sql, says):
            (broken,) = duck.row(con, f"SELECT count(*) FROM this WHERE NOT ({sql})")
            return GateResult(says, not broken, f"broken in {broken:,} rows")
        case Agrees(left, right, says, tolerance):
            one, other = duck.row(con, f"SELECT ({left})::DOUBLE, ({right})::DOUBLE")
            agree = one == other or (None not in (one, other) and abs(one - other) <= tolerance)
            return GateResult(says, agree, f"{one} against {other}")


def _shrinkage(table: Table, version: Version, last: Version) -> GateResult:
    before, after = last.current_rows, version.current_rows
    least = max(before - max(DRIFT_ALLOWANCE_ROWS, int(before * table.max_shrink)), 0)
    least = max(least, min(before, 1)) if table.max_shrink < 1 else 0
    return GateResult("row drift", after >= least, f"expected at least {least:,} rows after {before:,}, saw {after:,}")


def _same_extract(last: Version, shared: int) -> GateResult:
    """Return the gate that fails if an extract shares no key with the one that it replaces.

    Someone who imports the east after the west means to have both.
    """
    passed = shared > 0 or last.rows <= DRIFT_ALLOWANCE_ROWS
    advice = "" if passed else "; to keep both, give all the files to one import"
    return GateResult(
        "same extract", passed, f"{shared:,} of the {last.rows:,} rows imported before would stay{advice}"
    )


def _fill_drop(table: Table, version: Version, last: Version) -> GateResult:
    allowed = max(MAX_FILL_DROP, DRIFT_ALLOWANCE_ROWS / max(version.rows, 1))
    growth = max(version.rows / max(last.rows, 1), 1) if table.looked_up else 1
    drops = [
        f"{name} went from {before:.0%} to {after:.0%} filled"
        for name, after in version.filled.items()
        # A column that empties altogether has usually been renamed, however sparse it was.
        if (before := last.filled.get(name, 0)) - after * growth > allowed
        or (after == 0 and before * last.rows > DRIFT_ALLOWANCE_ROWS)
    ]
    return GateResult("fill drift", not drops, ", ".join(drops) or "no column emptied")
