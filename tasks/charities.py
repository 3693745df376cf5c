"""The charity pipeline's steps. They load their own credentials, since parameters are shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from pathlib import Path

from landbruget.charities import CHARITIES, collection, exports, narration
from landbruget.charities.evaluations import store
from landbruget.charities.llm.chat import JUDGE, WRITER, Endpoint
from landbruget.charities.sources import websites
from landbruget.demo.replicas import mirror_url
from landbruget.lake.lake import Lake
from landbruget.schema.results import StepResult
from landbruget.schema.sources import Credential
from tasks.support.charity_lists import chosen
from tasks.support.context import current_lake, secrets_of
from tasks.support.step import guarded, step

Eins = list[str] | None


def lake() -> Lake:
    """Return the charities' lake."""
    return current_lake(CHARITIES.name)


def _mirror() -> str | None:
    return mirror_url(lake().home) if lake().home.synthetic else None


@contextmanager
def _model(credential: Credential) -> Iterator[Endpoint | None]:
    """The model that a credential names, if it is set. Errors in the block show none of its secrets."""
    with guarded():
        secrets = secrets_of(credential, lake().home)
    with guarded({name: value for name, value in (secrets or {}).items() if name != "model"}):
        yield Endpoint(**secrets) if secrets else None


@step("list the charities")
def enrol(file: str, eins: Sequence[str]) -> tuple[Eins, list[StepResult]]:
    """List the charities, and return those that the run is about, or None for all that have been listed."""
    with guarded():
        store.reread(lake())
        entries, pages = chosen(lake(), Path(file) if file else None, eins)
        reports = collection.enrol(lake(), entries, *pages) if entries else []
        return [entry.ein for entry in entries] or None, reports


@step("crawl {name}")
def crawl(name: str, eins: Eins, workers: int, force: bool, accept_loss: bool) -> list[StepResult]:
    """Ask one source for what is due."""
    with guarded():
        credential = CHARITIES.source(name).credential
        secrets = secrets_of(credential, lake().home) if credential else None
    with _model(WRITER) if name == websites.SOURCE.name else nullcontext() as model, guarded(secrets):
        return collection.crawl(
            lake(),
            name,
            eins,
            workers=workers,
            force=force,
            accept_loss=accept_loss,
            secrets=secrets,
            mirror=_mirror(),
            model=model,
        )


@step("note what is collected")
def mark_collected(eins: Eins) -> list[StepResult]:
    """Move on the charities that enough sources have answered for."""
    with guarded():
        return collection.mark_collected(lake(), eins)


@step("process")
def process(eins: Eins, as_of: date | None, force: bool) -> list[StepResult]:
    """Derive, reconcile and score."""
    with guarded():
        return collection.process(lake(), eins, as_of=as_of, force=force)


@step("write the {kind} narratives")
def narrate(kind: str, eins: Eins, workers: int | None, skip_rich: bool, force: bool) -> list[StepResult]:
    """Write and verify the narratives of one kind."""
    with _model(WRITER) as writer, _model(JUDGE) as judge:
        return narration.narrate(
            lake(), kind, eins, writer, judge=judge, workers=workers, skip_rich=skip_rich, force=force, mirror=_mirror()
        )


@step("export")
def export() -> list[StepResult]:
    """Write the published evaluations as JSON."""
    with guarded():
        return exports.export(lake())
