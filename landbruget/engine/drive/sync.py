"""Loads the operator's folder into silver: only new and changed files, each once."""

import filecmp
import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath

from landbruget.clients.folders import Entry, Folder, UnsettledError
from landbruget.clients.replies import CredentialError
from landbruget.engine.clean import clean
from landbruget.engine.drive.classify import UNRECOGNISED, take
from landbruget.engine.drive.folder import digest, due, folder_fingerprint, key_of, stamp_of
from landbruget.engine.failures import report_source_failure
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.engine.spreadsheets.file_rules import shown
from landbruget.engine.spreadsheets.intake import IncomingFile, arrivals, file_id
from landbruget.lake import drive_ledger
from landbruget.lake.drive_ledger import LedgerEntry
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.readers.sheets import check_size
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError, ReadError
from landbruget.runtime.files import atomic_write
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Outcome, RunResults, StepResult
from landbruget.schema.sources import DRIVE, Source

FILES = "files"
"""The part of the results that is about files which reached no source."""
BATCH_BYTES = 256 << 20


def collect(
    dataset: Dataset,
    lake: Lake,
    folder: Folder,
    named: str = "",
    *,
    force: bool = False,
    accept_loss: bool = False,
    own: Sequence[Source] = (),
    mirror: str | None = None,
) -> RunResults:
    """Load what is due of the file or subfolder that `named` is the path or Drive id of, or of the whole folder.

    The sources in `own` read their inbox themselves, and are handed what the subfolder of their name holds.
    `mirror` is the address of the demo's replicas.
    """
    # The folder is listed under the lock, so that the runs of a burst each see what the last one left.
    with run_lock(lake, DRIVE):
        progress.advance(DRIVE, "listing the folder")
        entries = folder.entries()
        within = [entry for entry in entries if entry.is_within(named)]
        if named and not within:
            why = f"the folder has no file at or below {shown(named)[:200]!r}, and nothing outside it is read"
            return {DRIVE: [StepResult(DRIVE, Outcome.SKIPPED, why=why)]}
        run = Collection(dataset, lake, folder, force, folder_fingerprint(dataset, lake.home), drive_ledger.read(lake))
        run.notice_gone(entries, own)
        request = Request(force=force, accept_loss=accept_loss, mirror=mirror)
        # An empty fingerprint matches none, so every refused file is due again.
        wanted = within if force else due(within, run.ledger, "" if accept_loss else run.recipe)
        try:
            for source in own:
                handed = [entry for entry in wanted if entry.path.rpartition("/")[0] == source.name]
                wanted = [entry for entry in wanted if entry not in handed]
                if handed:
                    run.load(handed, partial(_load_through_inbox, dataset, source, lake, request=request))
            for batch in _batches(wanted):
                run.load(batch, partial(take, dataset, lake, accept_loss=accept_loss))
        finally:
            shutil.rmtree(run.scratch, ignore_errors=True)
        run.remind()
    idle = StepResult(DRIVE, Outcome.UNCHANGED, why=f"nothing new among {len(within):,} files in {folder}")
    return {DRIVE: [] if run.tried else [idle], **run.results}


@dataclass
class Collection:
    """One pass over the folder: its ledger, the files that it has tried, and their results."""

    dataset: Dataset
    lake: Lake
    folder: Folder
    force: bool
    recipe: str
    ledger: dict[str, LedgerEntry]
    results: dict[str, list[StepResult]] = field(default_factory=dict)
    tried: set[str] = field(default_factory=set)

    @property
    def scratch(self) -> Path:
        return self.lake.home.folder(f"scratch/{DRIVE}")

    def notice_gone(self, entries: Sequence[Entry], own: Sequence[Source]) -> None:
        """Mark the files that have left the folder. One that was refused no longer counts against its source."""
        present = {key_of(entry) for entry in entries}
        gone = {key: last for key, last in self.ledger.items() if key not in present and not last.gone}
        came = arrivals(self.lake) if any(last.problem for last in gone.values()) else []
        for key, last in gone.items():
            self.ledger[key] = replace(last, gone=True)
            if not last.problem:
                self._tell(Outcome.SKIPPED, last.path, "it has left the folder, and any rows from it stay")
                continue
            sources = {each.folder for each in came if each.file_id == file_id(last.identity)}
            sources |= {source.name for source in own if last.path.rpartition("/")[0] == source.name}
            for name in sources or [FILES]:
                self.results[name] = [StepResult(name, Outcome.UNCHANGED, why="a refused file has left the folder")]
        if gone:
            self.lake.home.begin_work()
            drive_ledger.write(self.lake, self.ledger)

    def load(self, entries: Sequence[Entry], loader: Callable[[list[IncomingFile]], RunResults]) -> None:
        """Copy these files and load them. The ledger is written last, so that after a kill they are due again."""
        shutil.rmtree(self.scratch)
        copies = {key_of(entry): copy for entry in entries if (copy := self._copy(entry))}
        results = loader(list(copies.values()))
        for key, copy in copies.items():
            self.ledger[key] = replace(self.ledger[key], problem=_problem(shown(copy.name), results))
        drive_ledger.write(self.lake, self.ledger)
        for name, reports in results.items():
            earlier = self.results.get(name, [])
            # Every batch reports the files that still wait, and once is enough.
            told = {report.label for report in earlier} if name != UNRECOGNISED else set()
            self.results[name] = earlier + [
                r for r in reports if r.outcome is not Outcome.WAITING or r.label not in told
            ]

    def remind(self) -> None:
        """Report the files that an earlier run refused and that are still in the folder."""
        told = {report.partition for reports in self.results.values() for report in reports}
        for each in drive_ledger.stuck({key: each for key, each in self.ledger.items() if key not in self.tried}):
            if PurePosixPath(each.path).name not in told:
                self._tell(Outcome.WAITING, each.path, each.problem)

    def _copy(self, entry: Entry) -> IncomingFile | None:
        self.lake.home.begin_work()
        key, path, name = key_of(entry), shown(entry.path), entry.path.rpartition("/")[2]
        progress.advance(DRIVE, f"reading {path}")
        self.tried.add(key)
        target = self.scratch / key
        try:
            if entry.problem:
                raise ReadError(entry.problem)
            check_size(entry.size or 0)
            self.folder.copy(entry, target)
        except CredentialError:
            raise
        except (UnsettledError, FileNotFoundError):
            self._tell(Outcome.WAITING, path, "it is still being written or moved")
            return None
        except (LandbrugetError, OSError) as error:
            why = shown(f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error))
            stamp = "" if getattr(error, "retryable", True) else stamp_of(entry)
            self.ledger[key] = LedgerEntry(path, self._identity(key, None), stamp, self.recipe, problem=why)
            self._tell(Outcome.FAILED, path, why)
            return None
        with target.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        self.ledger[key] = LedgerEntry(path, self._identity(key, sha256), stamp_of(entry), self.recipe, sha256)
        return IncomingFile(self.ledger[key].identity, name, target, entry.path.rpartition("/")[0])

    def _identity(self, key: str, sha256: str | None) -> str:
        """Return what the lake knows a file by. A new file with the bytes of one that has gone is that file, moved."""
        if key in self.ledger:
            return self.ledger[key].identity
        for old, last in self.ledger.items():
            if last.gone and last.sha256 == sha256:
                self.results[FILES] = [r for r in self.results.get(FILES, []) if r.partition != last.path]
                return self.ledger.pop(old).identity
        used = {each.identity for each in self.ledger.values()}
        return next(identity for number in count() if (identity := digest(key, number)) not in used)

    def _tell(self, outcome: Outcome, path: str, why: str) -> None:
        self.results.setdefault(FILES, []).append(StepResult("file", outcome, path, why))


def _batches(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Split the files into batches that have each name once. There is always one, since it applies new layouts."""
    batch: dict[str, Entry] = {}
    for entry in entries:
        name = shown(entry.path.rpartition("/")[2])
        if name in batch or sum(each.size or 0 for each in batch.values()) > BATCH_BYTES:
            yield list(batch.values())
            batch = {}
        batch[name] = entry
    yield list(batch.values())


def _problem(name: str, results: RunResults) -> str:
    """Return why a file is not loaded, if it is not. One with no result of its own takes its source's."""
    # A source's waiting files are earlier ones, which may have the same name.
    every = [r for part, rs in results.items() for r in rs if part == UNRECOGNISED or r.outcome is not Outcome.WAITING]
    reports = [report for report in every if report.partition == name] or every
    return " ".join(report.why for report in reports if report.outcome in (Outcome.FAILED, Outcome.WAITING))


def _load_through_inbox(
    dataset: Dataset, source: Source, lake: Lake, files: Sequence[IncomingFile], request: Request
) -> RunResults:
    """Copy the files into the source's own inbox, and run the source."""
    inbox = lake.home.folder(f"{lake.home.inbox.name}/{source.name}")
    absent = [
        f for f in files if not ((inbox / f.name).exists() and filecmp.cmp(f.path, inbox / f.name, shallow=False))
    ]
    for file in absent:
        with atomic_write(inbox / file.name) as draft:
            shutil.copyfile(file.path, draft)
    try:
        fetched = fetch(dataset, source, lake, request)
        return {source.name: [*fetched.skipped, *clean(source, lake, fetched.runs)]}
    except LandbrugetError as error:
        # A copy that stayed would fail every later run, even after the original had been put right.
        for file in absent:
            (inbox / file.name).unlink()
        return {source.name: [report_source_failure(source, lake, error)]}
