"""A run's account as a markdown artifact: rows, changes, rejects, gates, notes, and what was skipped and why."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from textwrap import wrap
from urllib.parse import quote

from prefect.artifacts import create_markdown_artifact

from landbruget.schema.results import GateResult, Outcome, StepResult

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
ADDRESS = re.compile(r"://|www\.|@", re.IGNORECASE)
CODE_WIDTH = 76


def attach(name: str, reports: Sequence[StepResult], *, synthetic: bool) -> None:
    """Runs of one flow share a key, so the UI shows them as one history."""
    description = f"{tally(reports)}{' (synthetic)' if synthetic else ''}"
    create_markdown_artifact(markdown(reports, synthetic=synthetic), name.replace("_", "-"), description)


def tally(reports: Sequence[StepResult]) -> str:
    counts = Counter(report.outcome for report in reports)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]) or "nothing to do"


def markdown(reports: Sequence[StepResult], *, synthetic: bool) -> str:
    failures = [_failure(r) for r in reports if r.outcome is Outcome.FAILED]
    rejects = [(r.label, reason, f"{count:,}") for r in reports for reason, count in r.rejects.items()]
    changes = [(r.subject, *(f"{count:,}" for count in r.changes)) for r in reports if r.changes]
    notes = [(r.label, note) for r in reports for note in (*r.notes, *(f"not read: {part}" for part in r.unread))]
    gates = [(r.label, gate.gate, _result(gate), gate.detail) for r in reports for gate in r.gates]
    parts = [
        "**Synthetic demo data. No figure here describes a real farm.**" if synthetic else "",
        "\n\n".join(["## Failed", *failures]) if failures else "",
        _table("Tables", ["Table", "Outcome", "Rows", "Rejected", "Gates passed", "Why"], map(_line, reports)),
        _table("Changes since the last version", ["Table", "Added", "Removed", "Changed"], changes),
        _table("Rejects", ["Table", "Reason", "Rows"], rejects),
        _table("Notes", ["Table", "Note"], notes),
        _table("Gates", ["Table", "Gate", "Result", "Detail"], gates),
    ]
    return "\n\n".join(filter(None, parts))


def _failure(report: StepResult) -> str:
    """The message as a block of code, in which nothing is markup and a long address can be broken."""
    lines = wrap(" ".join(report.why.split()), CODE_WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"**{_text(report.label)}**", "", *lines])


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


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = [[_text(cell) for cell in row] for row in rows]
    rule = ["--:" if head in ("Rows", "Rejected", "Added", "Removed", "Changed") else ":--" for head in heads]
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, rule, *body)]
    return "\n".join([f"## {title}", "", *lines]) if body else ""


def _text(text: str) -> str:
    """Messages quote what servers sent, which must not become a link, an image, HTML or a new row."""
    return " ".join(map(_word, text.split()))


def _word(word: str) -> str:
    # The UI makes a link of an address even when it is escaped, but not when it is code.
    if ADDRESS.search(word):
        return f"`{quote(word, safe=':/?=&@%,;()[]')}`"
    return PUNCTUATION.sub(r"\\\g<0>", word)
