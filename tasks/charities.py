"""The charity pipeline's steps. They load their own credentials, since parameters are shown."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from landbruget.charities import CHARITIES, collection, exports, narration
from landbruget.charities.evaluations import store
from landbruget.charities.llm.chat import JUDGE, WRITER, Endpoint
from landbruget.charities.sources import websites
from landbruget.lake.lake import Lake
from landbruget.schema.results import StepResult
from landbruget.schema.sources import Credential
from tasks.support.charity_lists import chosen
from tasks.support.context import current_lake, load_secrets, replicas_url
from tasks.support.step import step

Eins = list[str] | None


def lake() -> Lake:
    """Return the charities' lake."""
    return current_lake(CHARITIES.name)


def _model(credential: Credential) -> Endpoint | None:
    """Return the language model that a credential names, if it is set."""
    secrets = load_secrets(credential)
    return Endpoint(**secrets) if secrets else None


@step("list the charities")
def enrol(file: str, eins: Sequence[str]) -> tuple[Eins, list[StepResult]]:
    """List the charities, and return those that the run is about, or None for all that have been listed."""
    store.reread(lake())
    entries, pages = chosen(lake(), Path(file) if file else None, eins)
    reports = collection.enrol(lake(), entries, *pages) if entries else []
    return [entry.ein for entry in entries] or None, reports


@step("crawl {name}")
def crawl(name: str, eins: Eins, workers: int, force: bool, accept_loss: bool) -> list[StepResult]:
    """Ask one source for what is due."""
    return collection.crawl(
        lake(),
        name,
        eins,
        workers=workers,
        force=force,
        accept_loss=accept_loss,
        secrets=load_secrets(CHARITIES.source(name).credential),
        mirror=replicas_url(),
        model=_model(WRITER) if name == websites.SOURCE.name else None,
    )


@step("note what is collected")
def mark_collected(eins: Eins) -> list[StepResult]:
    """Move on the charities that enough sources have answered for."""
    return collection.mark_collected(lake(), eins)


@step("process")
def process(eins: Eins, as_of: date | None, force: bool) -> list[StepResult]:
    """Derive, reconcile and score."""
    return collection.process(lake(), eins, as_of=as_of, force=force)


@step("write the {kind} narratives")
def narrate(kind: str, eins: Eins, workers: int | None, skip_rich: bool, force: bool) -> list[StepResult]:
    """Write and verify the narratives of one kind."""
    writer, judge = _model(WRITER), _model(JUDGE)
    return narration.narrate(
        lake(),
        kind,
        eins,
        writer,
        judge=judge,
        workers=workers,
        skip_rich=skip_rich,
        force=force,
        mirror=replicas_url(),
    )


@step("export")
def export() -> list[StepResult]:
    """Write the published evaluations as JSON."""
    return exports.export(lake())
