"""The first two stages: listing and crawling, then processing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

from landbruget.charities import CHARITIES
from landbruget.charities.assessment import assess, lacking
from landbruget.charities.eins import Entry, dashed
from landbruget.charities.evaluations import store, upgrade
from landbruget.charities.evaluations.publication import withdraw_zakat_tag
from landbruget.charities.evaluations.records import Charity, Evaluation, State
from landbruget.charities.facts import Held
from landbruget.charities.llm.chat import Endpoint, open_chat
from landbruget.charities.sources import SOURCES, websites
from landbruget.charities.sources.websites.extraction import Reader
from landbruget.charities.tables import FAILED
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.engine.settings import with_fields
from landbruget.lake.lake import Lake
from landbruget.runtime.text import counted
from landbruget.schema.feeds import Page
from landbruget.schema.results import Outcome, StepResult

ATTEMPTS = 3
MAX_NAMED = 5


def named(eins: Sequence[str]) -> str:
    """Return the first few EINs as text, with the number of the rest."""
    more = f" and {len(eins) - MAX_NAMED:,} more" * (len(eins) > MAX_NAMED)
    return ", ".join(map(dashed, eins[:MAX_NAMED])) + more


def enrol(lake: Lake, entries: Sequence[Entry], *files: Page) -> list[StepResult]:
    """Add the entries to the lake, or update them. `files` are the lists that they came from, for bronze."""
    added, lines = 0, {entry.ein: entry for entry in entries}
    for batch in store.batches(lake, lines):
        with store.editing(lake, batch, *files) as charities:
            for ein in batch:
                known = charities.get(ein)
                if known is None:
                    charities[ein] = Charity(lines[ein])
                    charities[ein].note("list", "listed")
                    added += 1
                elif (newer := known.entry.updated(lines[ein])) != known.entry:
                    known.entry = newer
                    known.note("list", "its line in the list changed")
    return [
        StepResult(
            "list", Outcome.PUBLISHED if added else Outcome.SKIPPED, rows=len(entries), notes=(f"{added:,} new",)
        )
    ]


def crawl(
    lake: Lake,
    name: str,
    eins: store.Eins = None,
    *,
    workers: int = 10,
    force: bool = False,
    accept_loss: bool = False,
    secrets: Mapping[str, str] | None = None,
    mirror: str | None = None,
    model: Endpoint | None = None,
) -> list[StepResult]:
    """Ask one source for what is due. `model` reads the websites. A charity that fails keeps its earlier rows."""
    declared = CHARITIES.source(name)
    # The pause spares real websites. The replicas need no sparing.
    changes: dict[str, object] = {"pause_seconds": 0} if mirror else {}
    changes |= {"only": None if eins is None else frozenset(eins), "workers": workers, "force": force}
    began = datetime.now(UTC).replace(tzinfo=None)
    request = Request(force=force, accept_loss=accept_loss, secrets=secrets, mirror=mirror, attempts=ATTEMPTS)
    with open_chat(CHARITIES, lake, model if declared is websites.SOURCE else None, workers, mirror) as chat:
        reader = Reader(chat) if chat else None
        source = replace(declared, feed=with_fields(declared.feed, {**changes, "reader": reader}))
        fetched = fetch(CHARITIES, source, lake, request)
    cleaned = clean(source, lake, fetched.runs)
    answers = sorted((row for _, row in store.rows(lake, eins, source.tables[-1])), key=lambda row: row["ein"])
    reports = [report for report in cleaned if report.subject != source.tables[-1].name]
    reports = reports or [replace(report, rows=len(answers) or None) for report in fetched.skipped]
    if reader and reader.judge.known_fault:
        why = f"{reader.model} is trusted only for missions and programmes, since {reader.judge.known_fault}"
        reports.append(StepResult(name, Outcome.WAITING, why=why))
    if failed := [row for row in answers if row["outcome"] == FAILED]:
        why = f"no answer for {named([row['ein'] for row in failed])}. The first: {failed[0]['detail']}"
        if any(row["asked_at"] >= began for row in failed):
            return [*reports, StepResult(name, Outcome.FAILED, why=why)]
        return [*reports, StepResult(name, Outcome.WAITING, why=f"{why} It is asked again later, or now with --force")]
    return reports


def mark_collected(lake: Lake, eins: store.Eins = None) -> list[StepResult]:
    """Move on the charities that enough sources have answered for, and report the others."""
    gaps: dict[str, str | None] = {}
    for batch in store.batches(lake, eins):
        with store.editing(lake, batch) as charities:
            waiting = [ein for ein, charity in charities.items() if charity.state is State.NOT_STARTED]
            gaps |= {ein: lacking(held) for ein, held in store.held(lake, waiting).items()}
            for ein in (ein for ein in waiting if not gaps[ein]):
                charities[ein].move(State.COLLECTED, "crawl", "ProPublica and another source have answered")
    return list(_waiting("crawl", gaps))


def process(lake: Lake, eins: store.Eins = None, *, as_of: date | None = None, force: bool = False) -> list[StepResult]:
    """Derive, reconcile and score. Without `as_of`, only a charity that has changed is scored as of today."""
    for source in SOURCES:
        # It reads their bronze again if the code has changed, and otherwise does nothing.
        clean(source, lake)
    gaps: dict[str, str | None] = {}
    done = []
    for batch in store.batches(lake, eins):
        with store.editing(lake, batch) as charities:
            held = store.held(lake, charities)
            gaps |= {ein: lacking(rows) for ein, rows in held.items()}
            done += [_process(charities[ein], held[ein], as_of, force) for ein in held if not gaps[ein]]
    return [tally("process", done), *_waiting("process", gaps)]


def _process(charity: Charity, held: Held, as_of: date | None, force: bool) -> str | None:
    def is_current(known: Evaluation | None) -> bool:
        return bool(
            known
            and not known.is_outdated
            and assess(charity.entry, held, as_of or known.as_of).input_hash == known.input_hash
        )

    if not force and charity.draft and charity.draft.is_outdated:
        is_done = upgrade.reassess(charity, assess(charity.entry, held, as_of or charity.draft.as_of))
        upgrade.reopen(charity)
        if is_done:
            return "assessed again"
    if not force and is_current(charity.draft):
        return None
    if not force and charity.state is State.APPROVED and is_current(charity.published):
        charity.draft, charity.is_flagged = charity.published, False
        charity.note("process", "the data is again what was approved")
        return "as approved"
    charity.draft = assess(charity.entry, held, as_of or datetime.now(UTC).date())
    withdraw_zakat_tag(charity)
    if charity.is_settled and not force:
        charity.is_flagged = True
        charity.note("process", "new data, flagged for review")
        return "flagged"
    if charity.state is State.NOT_STARTED:
        charity.move(State.COLLECTED, "process", "ProPublica and another source have answered")
    elif charity.state is not State.COLLECTED:
        charity.rewind(State.COLLECTED, "process", "forced" if force else "new data", force=force)
    charity.move(State.DERIVED, "process", f"{len(charity.draft.facts)} facts")
    charity.move(State.RECONCILED, "process", counted(len(charity.draft.conflicts), "conflict"))
    charity.move(State.BASELINE_QUEUED, "process", f"scored as of {charity.draft.as_of}")
    if charity.draft.unfit:
        charity.reject(charity.draft.unfit, "process")
    return "rejected" if charity.draft.unfit else "scored"


def tally(stage: str, results: Iterable[str | None]) -> StepResult:
    """Count a stage's results in one report. None stands for a charity that it had no reason to touch."""
    counts = Counter(results)
    untouched = counts.pop(None, 0)
    if not counts:
        return StepResult(stage, Outcome.SKIPPED, why="nothing is due", rows=untouched or None)
    notes = ", ".join(f"{count:,} {result}" for result, count in counts.most_common())
    return StepResult(stage, Outcome.PUBLISHED, rows=counts.total(), notes=(notes,))


def _waiting(stage: str, gaps: Mapping[str, str | None]) -> Iterator[StepResult]:
    by_gap: dict[str, list[str]] = defaultdict(list)
    for ein, gap in gaps.items():
        if gap:
            by_gap[gap].append(ein)
    return (StepResult(stage, Outcome.WAITING, why=f"{named(eins)}: {gap}") for gap, eins in by_gap.items())
