"""A run's results as two markdown artifacts: a summary that fits a screen, and the details."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from textwrap import shorten, wrap
from urllib.parse import quote

from prefect.artifacts import create_markdown_artifact

from landbruget.schema.results import GateResult, Outcome, StepResult
from tasks.support.forms import with_field_names

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
ADDRESS = re.compile(r"://|www\.|@", re.IGNORECASE)
CODE_WIDTH = 76
SYNTHETIC = "**Synthetic demo data. No figure here describes a real farm.**"
# The most that the summary shows.
MAX_FAILURES, MAX_TABLES, MAX_REASONS, REASON_CHARACTERS = 3, 10, 4, 400


def attach(name: str, reports: Sequence[StepResult], *, synthetic: bool) -> None:
    """Attach both artifacts to the current run. The runs of a flow share keys, so the UI shows them as a history."""
    key, mark = name.replace("_", "-"), " (synthetic)" * synthetic
    create_markdown_artifact(details(reports, synthetic=synthetic), f"{key}-details", f"Every table and gate{mark}")
    create_markdown_artifact(summary(reports, synthetic=synthetic), key, f"{tally(reports)}{mark}")


def tally(reports: Sequence[StepResult]) -> str:
    """Count the results by outcome, as in "3 published, 1 failed"."""
    counts = Counter(report.outcome for report in reports)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]) or "nothing to do"


def summary(reports: Sequence[StepResult], *, synthetic: bool) -> str:
    """Return what failed, then the tables that changed most, then what was skipped or waits, and why."""
    failed = [r for r in reports if r.outcome is Outcome.FAILED]
    failures = [_failure(r.label, shorten(r.why, REASON_CHARACTERS)) for r in failed[:MAX_FAILURES]]
    others = [_text(f"Also failed: {_some([r.label for r in failed[MAX_FAILURES:]])}.")] * (len(failed) > MAX_FAILURES)
    changed, reasons = _changed(reports), _reasons(reports)
    parts = [
        SYNTHETIC * synthetic,
        "\n\n".join(["## Failed", *failures, *others]) if failed else "",
        _table("Changed", ["Table", "Rows", "Rejected", "Since the last version"], changed, MAX_TABLES),
        "" if changed else "No table changed.",
        _table("To look at", ["What", "Why"], reasons, MAX_REASONS),
        f"In all: {tally(reports)}. The run's other artifact lists every table, reject and gate.",
    ]
    return "\n\n".join(filter(None, parts))


def details(reports: Sequence[StepResult], *, synthetic: bool) -> str:
    """Return every result, with its rows, changes, rejects, notes and gates."""
    failures = [_failure(r.label, r.why) for r in reports if r.outcome is Outcome.FAILED]
    rejects = [(r.label, reason, f"{count:,}") for r in reports for reason, count in r.rejects.items()]
    changes = [(r.subject, *(f"{count:,}" for count in r.changes)) for r in reports if r.changes]
    notes = [(r.label, note) for r in reports for note in (*r.notes, *(f"not read: {part}" for part in r.unread))]
    gates = [(r.label, gate.gate, _result(gate), gate.detail) for r in reports for gate in r.gates]
    parts = [
        SYNTHETIC * synthetic,
        "\n\n".join(["## Failed", *failures]) if failures else "",
        _table("Tables", ["Table", "Outcome", "Rows", "Rejected", "Gates passed", "Why"], map(_line, reports)),
        _table("Changes since the last version", ["Table", "Added", "Removed", "Changed"], changes),
        _table("Rejects", ["Table", "Reason", "Rows"], rejects),
        _table("Notes", ["Table", "Note"], notes),
        _table("Gates", ["Table", "Gate", "Result", "Detail"], gates),
    ]
    return "\n\n".join(filter(None, parts))


def _changed(reports: Sequence[StepResult]) -> list[Sequence[str]]:
    """Return a row for each published table: silver first, and then by the number of rows that changed."""
    tables: dict[str, list[StepResult]] = {r.subject: [] for r in reports if r.outcome is Outcome.PUBLISHED}
    for report in reports:
        if report.subject in tables and report.outcome is not Outcome.FAILED:
            tables[report.subject].append(report)
    rows = []
    for name, parts in tables.items():
        changes = next((part.changes for part in parts if part.changes), None)
        total, rejected = sum(part.rows or 0 for part in parts), sum(sum(part.rejects.values()) for part in parts)
        is_silver = name.startswith("silver.")
        cells = (name, f"{total:,}", f"{rejected:,}" * is_silver, str(changes or ""))
        rows.append((not is_silver, -sum(changes or ()), -total, cells))
    return [cells for *_, cells in sorted(rows)]


def _reasons(reports: Sequence[StepResult]) -> list[Sequence[str]]:
    """Return a row for each piece of advice, and then for each reason why something was skipped or waits."""
    subjects: dict[str, list[str]] = defaultdict(list)
    for report in reports:
        for advice in report.advice:
            subjects[advice].append(report.subject)
    # Gold mostly waits for a source that is named already, so it comes last.
    for report in sorted(reports, key=lambda report: report.subject.startswith("gold.")):
        if report.rows is None and report.why and report.outcome is not Outcome.FAILED:
            subjects[f"{report.outcome}: {report.why}"].append(report.label)
    return [(_some(names), shorten(why, REASON_CHARACTERS)) for why, names in subjects.items()]


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


def _failure(label: str, why: str) -> str:
    """Return the message as a block of code, in which nothing is markup and a long address can be broken."""
    lines = wrap(with_field_names(" ".join(why.split())), CODE_WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"**{_text(label)}**", "", *lines])


def _line(report: StepResult) -> Sequence[str]:
    gated_input = report.gates and report.subject.startswith("silver.")
    return (
        report.label,
        report.outcome,
        "" if report.rows is None else f"{report.rows:,}",
        f"{sum(report.rejects.values()):,}" if gated_input else "",
        f"{sum(gate.passed for gate in report.gates)} of {len(report.gates)}" if report.gates else "",
        "see above" if report.outcome is Outcome.FAILED else report.why,
    )


def _result(gate: GateResult) -> str:
    return "overridden" if gate.overridden else "passed" if gate.passed else "FAILED"


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]], limit: int | None = None) -> str:
    body = [[_text(with_field_names(cell)) for cell in row] for row in rows]
    if limit and len(body) > limit:
        body[limit:] = [[f"and {len(body) - limit:,} more", *[""] * (len(heads) - 1)]]
    rule = ["--:" if head in ("Rows", "Rejected", "Added", "Removed", "Changed") else ":--" for head in heads]
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, rule, *body)]
    return "\n".join([f"## {title}", "", *lines]) if body else ""


def _text(text: str) -> str:
    """Escape text. Messages quote what servers sent, which must not become a link, an image, HTML or a new row."""
    return " ".join(map(_word, text.split()))


def _word(word: str) -> str:
    # The UI makes a link of an address even when it is escaped, but not when it is code.
    if ADDRESS.search(word):
        return f"`{quote(word, safe=':/?=&@%,;()[]')}`"
    return PUNCTUATION.sub(r"\\\g<0>", word)
