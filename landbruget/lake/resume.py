"""Picks up where an interrupted fetch stopped: at its last page, or at a download that was never cleaned.

A download is stored as its `fingerprint` only, since an address that the operator gave may hold a credential.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product, takewhile

from landbruget.lake.bronze import Manifest, Run, runs
from landbruget.lake.fingerprints import fingerprint
from landbruget.lake.lake import Lake
from landbruget.schema.feeds import Page, Proof

RECENT = timedelta(hours=24)


def is_download_of(run: Run, download: object) -> bool:
    """Return whether a finished run fetched this download, with any of the options that its fingerprint includes."""
    # An earlier release had one such option.
    options = (flags for count in (1, 2) for flags in product((False, True), repeat=count))
    return run.manifest.download in (fingerprint((download, *flags)) for flags in options)


def _marker(run: Run) -> str:
    return f"spent/{run.id.replace('/', '_')}"


def mark_unusable(run: Run) -> None:
    """Mark a run so that it is never resumed, when its pages were inconsistent or refused. Bronze keeps them."""
    run.lake.writable().store.write(_marker(run), b"")


def _recent(lake: Lake, source: str, after: datetime | None) -> Iterator[Run]:
    since = datetime.now(UTC) - RECENT
    since = max(since, after or since)
    young = takewhile(lambda run: run.started > since, runs(lake, source))
    withdrawn = {run for _, run in lake.state().withdrawn}
    return (run for run in young if run.id not in withdrawn and not lake.private.store.exists(_marker(run)))


def unpublished_bytes(lake: Lake, source: str, after: datetime | None) -> int:
    """Return the size of the pages that the next fetch may pick up. `after` is when the last published one began."""
    return sum(file.size for run in _recent(lake, source, after) for file in lake.private.store.files(run.key))


def began(lake: Lake, source: str, after: datetime | None, *, forced: bool) -> datetime:
    """Return when this fetch began. That is now, unless it resumes an unpublished one."""
    store, key, now = lake.writable().store, f"began/{source}", datetime.now(UTC)
    if (stamp := store.read(key)) and any(_recent(lake, source, after)):
        moment, was_forced = json.loads(stamp)
        earlier = datetime.fromisoformat(moment)
        if now - earlier < RECENT and (was_forced or not forced):
            return earlier
    store.write(key, json.dumps([now.isoformat(), forced]).encode())
    return now


def uncleaned(lake: Lake, source: str, download: object, after: datetime | None) -> Run | None:
    """Return a recent, finished run of this download that is newer than what silver holds, if there is one."""
    finished = (run for run in _recent(lake, source, after) if run.finished)
    return next((run for run in finished if run.manifest.download == fingerprint(download)), None)


class BronzePages:
    """The `Pages` of one download. Only one fetch of a source may run at a time."""

    def __init__(
        self,
        lake: Lake,
        source: str,
        download: object,
        after: datetime | None,
        added: Callable[[Run, str, Sequence[Page]], None] | None = None,
    ) -> None:
        self._lake, self._source, self._download, self._after = lake, source, download, after
        self._added = added

    def begin(self, signature: str) -> Sequence[str]:
        marker = f"{fingerprint(self._download, signature)}.begun"
        candidates = _recent(self._lake, self._source, self._after)
        if run := next((r for r in candidates if r.has(marker) and not r.finished), None):
            self.run = run
        else:
            self.run = Run.start(self._lake, self._source)
            self.run.note(marker, "")
        return self.run.page_names()

    def add(self, name: str, *pages: Page) -> None:
        self.run.add(name, *pages)
        if self._added:
            self._added(self.run, name, pages)

    def get(self, name: str) -> Page:
        return self.run.get(name)

    def pack(self, name: str) -> Sequence[Page]:
        return self.run.pack(name)

    def abandon(self) -> None:
        mark_unusable(self.run)

    def finish(
        self, partition: str, proof: Proof, *, forced: bool, tables: Sequence[str] = (), adds: bool = False
    ) -> Run:
        pages, download = list(proof.pages), fingerprint(self._download)
        whole = Manifest(True, partition, pages, proof.rows, proof.how, download, [], forced, list(tables), adds=adds)
        whole = replace(whole, notes=list(proof.notes))
        self.run.finish(replace(whole, complete=False, area=proof.area) if proof.area else whole)
        return self.run
