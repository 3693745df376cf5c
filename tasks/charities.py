"""The charity pipeline's steps. They load their own credentials, since parameters are shown."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from landbruget.charities import CHARITIES, collection, exports, narration
from landbruget.charities.evaluations import store
from landbruget.charities.narratives.writer import LOGIN, Endpoint
from landbruget.demo.replicas import mirror_url
from landbruget.lake.lake import Lake
from landbruget.schema.reports import Report
from tasks.charity_lists import chosen
from tasks.guard import guarded, step
from tasks.steps import current_lake, secrets_of

Eins = list[str] | None


def lake() -> Lake:
    return current_lake(CHARITIES.name)


def _mirror() -> str | None:
    return mirror_url(lake().home) if lake().home.synthetic else None


@step("list the charities")
def enrol(file: str, eins: Sequence[str]) -> tuple[Eins, list[Report]]:
    """Gives the charities that the run is about, or None for all that have been listed."""
    with guarded():
        store.reread(lake())
        entries, pages = chosen(lake(), Path(file) if file else None, eins)
        reports = collection.enrol(lake(), entries, *pages) if entries else []
        return [entry.ein for entry in entries] or None, reports


@step("crawl {name}")
def crawl(name: str, eins: Eins, workers: int, force: bool, accept_loss: bool) -> list[Report]:
    with guarded():
        credential = CHARITIES.source(name).credential
        secrets = secrets_of(credential, lake().home) if credential else None
    with guarded(secrets):
        return collection.crawl(
            lake(), name, eins, workers=workers, force=force, accept_loss=accept_loss, secrets=secrets, mirror=_mirror()
        )


@step("note what is collected")
def mark_collected(eins: Eins) -> list[Report]:
    with guarded():
        return collection.mark_collected(lake(), eins)


@step("process")
def process(eins: Eins, as_of: date | None, force: bool) -> list[Report]:
    with guarded():
        return collection.process(lake(), eins, as_of=as_of, force=force)


@step("write the {kind} narratives")
def narrate(kind: str, eins: Eins, workers: int | None, skip_rich: bool, force: bool) -> list[Report]:
    with guarded():
        secrets = secrets_of(LOGIN, lake().home)
    with guarded({name: value for name, value in (secrets or {}).items() if name != "model"}):
        endpoint = Endpoint(**secrets) if secrets else None
        return narration.narrate(
            lake(), kind, eins, endpoint, workers=workers, skip_rich=skip_rich, force=force, mirror=_mirror()
        )


@step("export")
def export() -> list[Report]:
    with guarded():
        return exports.export(lake())
