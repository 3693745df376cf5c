"""Finds the source of each file from its headers, and loads it there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from landbruget.engine.clean import clean
from landbruget.engine.failures import report_source_failure
from landbruget.engine.spreadsheets import Spreadsheets, file_rules
from landbruget.engine.spreadsheets.declaration import FileMetadata
from landbruget.engine.spreadsheets.file_rules import FILE, Rule, shown
from landbruget.engine.spreadsheets.intake import IncomingFile, Intake, arrivals, file_id
from landbruget.lake.lake import Lake
from landbruget.readers.tables import OTHER_HEADERS, NoTableError, find_tables
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError, ReadError, UsageError
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Outcome, RunResults, StepResult

UNRECOGNISED = "unrecognised"


def take(dataset: Dataset, lake: Lake, files: Sequence[IncomingFile], *, accept_loss: bool = False) -> RunResults:
    """Keep each file in bronze and load it into the source whose layout it has. No file blocks another.

    Gives a report for each file, by source. One that matches nothing is under UNRECOGNISED: waiting, or failed if
    it cannot be read at all. Files that `files.toml` has mapped since they came are loaded too, even with no `files`.
    """
    feeds = {source.name: source.feed for source in dataset.sources if isinstance(source.feed, Spreadsheets)}
    rules, intake, unknown = file_rules.load(lake.home), Intake(lake, accept_loss=accept_loss), []
    if wrong := {section["source"] for section in rules.sections.values() if "source" in section} - set(feeds):
        raise UsageError(f"{FILE}: no source called {min(wrong)} comes as files. Use one of {', '.join(feeds)}.")
    recognised: dict[IncomingFile, list[str]] = {}
    for file in files:
        name = shown(file.name)
        progress.advance("drive", f"storing {name}")
        rule = rules.of(name, file_id(file.identity))
        try:
            sources = [rule.source] if rule.source else _recognised(feeds, file, rule)
        except (ReadError, OSError) as error:
            arrival, sources = intake.store(UNRECOGNISED, file), []
            unknown.append(_unrecognised(name, arrival.refusal or error, rule))
        for source in sources:
            intake.store(source, file)
        recognised[file] = sources
    results = {name: _loaded(dataset, name, lake, intake.batch) for name in feeds}
    for name, file in _moved(lake, recognised, results):
        ended = Intake(lake, accept_loss=accept_loss).store(name, file, is_elsewhere=True)
        results[name] += [r for r in _loaded(dataset, name, lake, ended.batch) if r.partition in ("", ended.name)]
    every = {**_without_sheets_of_others(results), UNRECOGNISED: unknown}
    return {name: reports for name, reports in every.items() if reports}


def _without_sheets_of_others(results: RunResults) -> RunResults:
    """Drop from the lists of unread sheets those that another source has read."""
    loaded = [(name, report) for name, reports in results.items() for report in reports if report.rows]

    def narrowed(source: str, report: StepResult) -> StepResult:
        others = [other for name, other in loaded if name != source and other.partition == report.partition]
        read = {part for part in report.unread for other in others if other.unread and part not in other.unread}
        return replace(report, unread=tuple(p for p in report.unread if p not in read or OTHER_HEADERS not in p))

    return {name: [narrowed(name, report) for report in reports] for name, reports in results.items()}


def _moved(
    lake: Lake, recognised: Mapping[IncomingFile, Sequence[str]], results: RunResults
) -> Iterator[tuple[str, IncomingFile]]:
    """Yield each source that has an earlier version of a file which has now been loaded into others only.

    A version that fed those others too was a workbook of several tables, of which one may merely be unreadable now.
    """
    came = arrivals(lake) if recognised else []
    latest = {(each.folder, each.file_id): each for each in came}
    for file, sources in recognised.items():
        outcomes = {r.outcome for name in sources for r in results[name] if r.partition == shown(file.name)}
        if outcomes & {Outcome.PUBLISHED, Outcome.UNCHANGED}:
            earlier = (latest.get((name, file_id(file.identity))) for name in results if name not in sources)
            fed = {each.sha256 for each in came if each.folder in sources}
            yield from ((e.folder, file) for e in earlier if e and not e.is_elsewhere and e.sha256 not in fed)


def _recognised(feeds: Mapping[str, Spreadsheets], file: IncomingFile, rule: Rule) -> list[str]:
    """Return the file's sources. Each sheet belongs to the one whose layout asks the most of it."""
    feeds = {name: replace(feed, given=FileMetadata(rule=rule)) for name, feed in feeds.items()}

    def fitting(headers: Sequence[str]) -> dict[str, int]:
        layouts = {name: feed.layout(headers) for name, feed in feeds.items()}
        return {name: len(layout.needs + layout.marks) for name, layout in layouts.items() if layout}

    tables = find_tables(file.path, lambda row: bool(fitting(row)), rule.sheet, has_settings=True)
    fits = [fitting(found.headers) for found in tables]
    return list(dict.fromkeys(max(each, key=each.__getitem__) for each in fits))


def _unrecognised(name: str, error: Exception | str, rule: Rule) -> StepResult:
    if rule.withdrawn:
        return StepResult(UNRECOGNISED, Outcome.SKIPPED, name, f"withdrawn in {FILE}")
    if isinstance(error, NoTableError):
        why = f"{name} has no known layout; saw {error}. It is kept in bronze. To load it, map it in {FILE}."
        return StepResult(UNRECOGNISED, Outcome.WAITING, name, why)
    return StepResult(UNRECOGNISED, Outcome.FAILED, name, f"{name}: {error}")


def _loaded(dataset: Dataset, name: str, lake: Lake, batch: str) -> list[StepResult]:
    source = dataset.source(name)
    try:
        return clean(source, lake, [batch])
    except LandbrugetError as error:
        return [report_source_failure(source, lake, error)]
