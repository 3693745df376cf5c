"""What `charities status`, `review` and `export` print."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from cli.output import Format, show, show_table
from cli.terminal import plain, say
from landbruget.charities import CHARITIES, published
from landbruget.charities.eins import dashed, normal
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.documents import summary
from landbruget.charities.evaluations.records import Charity, Evaluation, Narrative, State
from landbruget.charities.evaluations.tables import EVALUATIONS
from landbruget.charities.sources import SOURCES
from landbruget.lake.lake import Lake
from landbruget.query.licences import licence_caution
from landbruget.runtime.errors import UsageError

COLUMNS = (
    "ein",
    "name",
    "state",
    "rejection",
    "is_flagged",
    "score",
    "data_confidence",
    "score_range",
    "awaits_review",
)
SHOWN_DECISIONS = 6
SHOWN_CHARACTERS = 100


def one(lake: Lake, ein: str) -> Charity:
    """Load one charity, or refuse an EIN that was never listed."""
    if not (charity := store.load(lake, [normal(ein)]).get(normal(ein))):
        raise UsageError(
            f"{dashed(normal(ein))} has not been listed. Add it with `landbruget charities run --ein EIN`."
        )
    return charity


def export(lake: Lake, out: Path | None = None) -> None:
    """Verify and export, and print where to."""
    from landbruget.charities.exports import verify_and_export

    (report,) = verify_and_export(lake, out)
    print(plain(f"Exported {report.rows:,} to {report.notes[0]}"))
    if caution := licence_caution(CHARITIES, lake.state(), [published.TABLE.name]):
        say(caution)


def write(lines: Iterable[str]) -> None:
    """Print lines. Text from websites and models may not start a line of its own, where it could pass for ours."""
    for line in lines:
        print(plain(line.replace("\n", " ")))


def status(lake: Lake, ein: str | None, form: Format) -> None:
    """Print the counts by state, or where one charity stands. csv and json have a row for each charity."""
    charity = one(lake, ein) if ein else None
    if charity and form is Format.TABLE:
        write(standing(charity))
        write(_answers(lake, charity))
        write(_decisions(charity))
        return
    if any(row["awaits_review"] is None for _, row in store.rows(lake, None, EVALUATIONS, columns="awaits_review")):
        # The last release wrote these rows, and its scores are corrected as the records are read.
        store.reread(lake)
    found = store.rows(lake, [charity.ein] if charity else None, EVALUATIONS, columns=", ".join(COLUMNS))
    rows = sorted((row for _, row in found), key=lambda row: row["ein"])
    if form is not Format.TABLE:
        show(COLUMNS, [(dashed(row["ein"]), *(row[name] for name in COLUMNS[1:])) for row in rows], form)
        return
    counts, flagged = Counter(row["state"] for row in rows), Counter(row["state"] for row in rows if row["is_flagged"])
    show_table(("state", "charities", "with_new_data"), [(str(s), counts[s], flagged[s]) for s in State])
    if not rows:
        say(f"No charity has been listed yet. Start with {CHARITIES.first_step}.")
    elif waiting := sum(bool(row["awaits_review"]) for row in rows):
        say(f"{waiting:,} to review, with `landbruget charities review`.")


def standing(charity: Charity) -> Iterator[str]:
    """Yield the lines that say what is published of a charity, what is not, and why."""
    draft, published = charity.draft, charity.published
    why = f" ({charity.rejection})" if charity.rejection else ""
    yield f"{dashed(charity.ein)} {charity.name or ''}: {charity.state}{why}{', with new data' * charity.is_flagged}"
    is_same = charity.is_draft_published
    for label, evaluation in (("Published", published), ("Not published", None if is_same else draft)):
        if evaluation:
            yield f"  {label}: {summary(evaluation)}, {evaluation.wallet_tag}, as of {evaluation.as_of}"
    if not draft:
        return
    if published and not is_same:
        yield from _changes(published, draft)
    yield f"  Required facts known: {draft.density:.0%}"
    yield from (f"    {issue.severity} ({issue.check}): {issue.message}" for issue in draft.doubts)
    for kind, narrative in draft.narratives.items():
        if not narrative.is_by_model:
            yield f"  {kind.title()} from the template"
            continue
        yield f"  {kind.title()} by {narrative.author}: {narrative.standing}"
        yield from (f"    {issue.severity} ({issue.check}): {issue.message}" for issue in narrative.issues)
        for verdict in (verdict for verdict in narrative.verdicts if not verdict.is_supported):
            why = "no usable verdict" if verdict.is_supported is None else "unsupported" if verdict.cited else "uncited"
            yield f"    {why}: {verdict.sentence}"


def _changes(old: Evaluation, new: Evaluation) -> Iterator[str]:
    for name in {**old.facts, **new.facts}:
        if old.value(name) != new.value(name):
            yield f"    {name}: {_short(old.value(name))} -> {_short(new.value(name))}"


def _short(value: Any) -> str:
    text = "unknown" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}..."


def _answers(lake: Lake, charity: Charity) -> Iterator[str]:
    answers = {table.name: row for table, row in store.rows(lake, [charity.ein], *(s.tables[-1] for s in SOURCES))}
    yield "Sources"
    for source in SOURCES:
        row = answers.get(source.tables[-1].name)
        said = f"{row['outcome']} on {row['asked_at']:%Y-%m-%d}: {row['detail']}" if row else "not asked"
        yield f"  {source.name}: {said}"


def _decisions(charity: Charity) -> Iterator[str]:
    yield "Latest decisions"
    for each in charity.log[-SHOWN_DECISIONS:]:
        yield f"  {each.at:%Y-%m-%d %H:%M} {each.phase}: {each.state}, {each.reason}{' (forced)' * each.forced}"


def details(draft: Evaluation) -> Iterator[str]:
    """Yield an evaluation's score, facts and narratives as lines."""
    yield "Score"
    yield from (f"  {c.name}: {c.scored} of {c.possible} ({c.evidence})" for c in draft.score.components)
    yield from (f"  {name}: {points}" for name, points in draft.score.risks.items())
    yield "Facts"
    for name, fact in draft.facts.items():
        yield f"  {name}: {_short(fact.value)} ({', '.join(filter(None, (fact.source, fact.period, fact.url)))})"
        if fact.quote and fact.quote != fact.value:
            yield f'    "{fact.quote}"'
    for conflict in draft.conflicts:
        values = "; ".join(f"{source}: {_short(value)}" for source, value in conflict.source_values.items())
        yield f"Conflict in {conflict.field_name} ({values}): {conflict.selection_reason}"
    for kind, narrative in draft.narratives.items():
        yield from _narrative(f"{kind.title()} narrative", narrative)


def unpublished_text(charity: Charity) -> Iterator[str]:
    """List the model's text that is not cleared, since nobody should approve it unread."""
    for kind, narrative in charity.draft.narratives.items() if charity.draft else ():
        if not narrative.cleared_by:
            yield from _narrative(f"Unpublished {kind} narrative by {narrative.author}", narrative)


def _narrative(title: str, narrative: Narrative) -> Iterator[str]:
    if narrative.content:
        yield title
        yield from (f"  {place}: {text}" for place, value in narrative.content.items() for text in _texts(value))


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [" | ".join(_texts(item)) for item in value]
    return [text for item in value.values() for text in _texts(item)] if isinstance(value, dict) else [value]
