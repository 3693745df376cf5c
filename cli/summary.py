"""What a run did, in a screenful: a line for each table that changed, the rest folded, and failures in full."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from landbruget.schema.results import Outcome, RunResults, StepResult

NOTE_CHARACTERS = 36
MAX_TABLES = 20
"""With more than these, each source gets one line for all of its tables, and so does gold."""
NEEDS = "needs "
MAX_WAITS = 3
"""With more reasons to wait than these, one line names what is missing at the root."""


def summarise(results: RunResults, width: int) -> tuple[list[str], list[str]]:
    """The lines of the summary, and those of the failures."""
    uploads = [report for report in results.get("upload", ()) if report.outcome is not Outcome.FAILED]
    tables: dict[str, list[StepResult]] = defaultdict(list)
    for name, reports in results.items():
        for report in reports:
            if name != "upload" and report.outcome is not Outcome.FAILED:
                tables[report.subject].append(report)
    changed = {name: reports for name, reports in tables.items() if _any(reports, Outcome.PUBLISHED)}
    standing = {name: reports for name, reports in tables.items() if name not in changed}
    if len(changed) > MAX_TABLES:
        sources = {name: [r for r in reports if r.subject in changed] for name, reports in sorted(results.items())}
        changed = {name: sources[name] for name in sorted(sources, key=lambda name: name == "gold") if sources[name]}
    lines = [*_table(changed, width)]
    for line in (*_folded(standing, tables.values()), *_unread(results), *_uploaded(uploads)):
        lines += _wrapped(line, width)
    for advice in dict.fromkeys(each for reports in tables.values() for report in reports for each in report.advice):
        lines += _wrapped(advice, width)
    lines += [note for report in uploads for note in report.notes]
    failures = [
        line
        for name, reports in results.items()
        for report in reports
        if report.outcome is Outcome.FAILED
        for line in _failure(name, report)
    ]
    return lines, failures


def _wrapped(line: str, width: int) -> list[str]:
    """A command in backticks stays on one line, so that it can be copied."""
    glued = re.sub(r"`[^`]*`", lambda command: command[0].replace(" ", "\0"), line)
    parts = textwrap.wrap(glued, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return [part.replace("\0", " ") for part in parts]


def _any(reports: Iterable[StepResult], outcome: Outcome) -> bool:
    return any(report.outcome is outcome for report in reports)


def _table(changed: Mapping[str, Sequence[StepResult]], width: int) -> Iterator[str]:
    if not changed:
        return
    rows = [("Published", "Rows", "In", "Notes")]
    for name, reports in changed.items():
        counted = [report for report in reports if report.rows is not None]
        rejected = sum(sum(report.rejects.values()) for report in reports)
        notes = [f"{rejected:,} rejected"] * bool(rejected) + [note for report in reports for note in report.notes]
        total = sum(report.rows or 0 for report in counted)
        rows.append((name, f"{total:,}", _partitions(counted), "; ".join(dict.fromkeys(notes))))
    first, second, third = (max(len(row[column]) for row in rows) for column in range(3))
    room = max(width - first - second - third - 6, NOTE_CHARACTERS)
    for name, count, partitions, note in rows:
        note = textwrap.shorten(note, room, placeholder=" ...")
        yield f"{name:<{first}}  {count:>{second}}  {partitions:<{third}}  {note}".rstrip()


def _partitions(reports: Sequence[StepResult]) -> str:
    if (tables := len({report.subject for report in reports})) > 1:
        return f"{tables} tables"
    names = sorted(report.partition for report in reports)
    if len(names) < 2:
        return "".join(name if len(name) <= NOTE_CHARACTERS else f"{name[: NOTE_CHARACTERS - 3]}..." for name in names)
    if not all(name.isdecimal() for name in names):
        return f"{len(names)} {'files' if '.' in names[0] else 'layers'}"
    unbroken = int(names[-1]) - int(names[0]) == len(names) - 1
    return f"{names[0]}-{names[-1]}" if unbroken else f"{len(names)} years"


def _folded(standing: Mapping[str, Sequence[StepResult]], every: Iterable[Sequence[StepResult]]) -> Iterator[str]:
    """A skip that has rows left them standing. One without any, and every wait, needs its reason told."""
    if current := [name for name, reports in standing.items() if any(r.rows is not None for r in reports)]:
        more = ", and more; see `landbruget status`" * (len(current) > MAX_TABLES)
        yield f"Up to date: {', '.join(current[:3] if more else current)}{more}"
    reasons: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for reports in every:
        alike = len({(report.outcome, report.why) for report in reports}) == 1
        for report in reports:
            if report.rows is None:
                reasons[report.outcome, report.why][report.subject if alike else report.label] = None
    waits = [reason for reason in reasons if reason[0] == Outcome.WAITING and reason[1].startswith(NEEDS)]
    if len(waits) > MAX_WAITS:
        first, *others = (label for reason in waits for label in reasons.pop(reason))
        needed = {need for _, why in waits for need in why.removeprefix(NEEDS).split(", ")}
        roots = ", ".join(sorted(need for need in needed if need.startswith("silver."))) or "other sources"
        reasons[Outcome.WAITING, f"for {roots}"] = {f"{first} and {len(others)} more": None}
    for (outcome, why), labels in reasons.items():
        yield f"{outcome.capitalize()}: {', '.join(labels)} ({why})"


def _unread(results: RunResults) -> Iterator[str]:
    """These are told in full, since a note may be cut short."""
    parts = dict.fromkeys(part for reports in results.values() for report in reports for part in report.unread)
    if parts:
        yield f"Not read: {'; '.join(parts)}"


def _uploaded(reports: Sequence[StepResult]) -> Iterator[str]:
    changed = [report for report in reports if report.outcome is Outcome.PUBLISHED]
    left = [report for report in reports if report.outcome is Outcome.SKIPPED and report.subject != "upload"]
    if changed:
        yield f"Uploaded: {_tables(changed)}"
    elif others := [report for report in reports if report not in left]:
        ((why, _),) = Counter(report.why for report in others).most_common(1)
        yield f"Nothing uploaded: {why or ('what the API carries' if left else 'the database') + ' is up to date'}"
    for why in dict.fromkeys(report.why for report in left):
        yield f"Not uploaded: {_tables([report for report in left if report.why == why])} ({why})"


def _tables(uploads: Sequence[StepResult]) -> str:
    return ", ".join(dict.fromkeys(report.subject.removeprefix("upload ") for report in uploads))


def _failure(name: str, report: StepResult) -> Iterator[str]:
    why = report.why.removeprefix(f"{name}: ").removeprefix(f"{report.partition}: ")
    yield f"FAILED {name}: {'' if report.label == name else f'{report.label}: '}{why}"
    yield from (f"  {note}" for note in report.notes)
