"""Stores each incoming file as a bronze run of its own. Bytes that bronze already has are not stored again."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from landbruget.engine.spreadsheets.file_rules import shown
from landbruget.lake.bronze import Manifest, Run, runs_with
from landbruget.lake.lake import Lake
from landbruget.readers.sheets import check_size
from landbruget.runtime.errors import ReadError
from landbruget.runtime.hashing import short_hash
from landbruget.schema.feeds import Page

# A larger file takes several rows in bronze.
CHUNK_BYTES = 64 << 20
STORED_AS = "table.bytes"
MARKER = "arrival"


@dataclass(frozen=True)
class IncomingFile:
    """A file that is about to be stored."""

    identity: str
    """What a file keeps from one version to the next: its Drive id, or its path."""
    name: str
    path: Path
    folders: str = ""
    """The folders that it lies in, with `/` between them. Their names may contradict its year."""


@dataclass(frozen=True)
class Arrival:
    """The record of one stored file. Its field names are a stored format."""

    run: str
    batch: str
    """The first run of those that were given together."""
    file_id: str
    name: str
    year: int | None = None
    forced: bool = False
    sha256: str = ""
    holder: str = ""
    """The run that has the bytes."""
    refusal: str = ""
    """Why no run has them."""
    is_elsewhere: bool = False
    """This version was loaded into another source, and may end the file's rows in this one."""
    folders: str = ""

    @property
    def folder(self) -> str:
        return self.run.partition("/")[0]


def file_id(identity: str) -> str:
    """Return the short id for a file's identity."""
    return short_hash(identity, 12).translate(_LETTERS)


# An id of digits could be taken for a number, or masked as a CPR number.
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")


def arrivals(lake: Lake) -> list[Arrival]:
    """Return the stored files of all sources, oldest first.

    Bytes that were stored anew after damage serve the earlier ones too.
    """
    runs = sorted(runs_with(lake, MARKER), key=lambda run: run.started)
    found = [Arrival(**run.manifest.arrival) for run in runs if run.finished]
    holders = {arrival.sha256: arrival.holder for arrival in found}
    return [replace(arrival, holder=holders[arrival.sha256]) for arrival in found]


class Intake:
    """Stores the files that are given together."""

    def __init__(self, lake: Lake, *, year: int | None = None, accept_loss: bool = False) -> None:
        self._lake, self._year, self._accept_loss = lake, year, accept_loss
        self._holders = {arrival.sha256: arrival.holder for arrival in arrivals(lake)}
        self.batch = ""

    def store(self, folder: str, file: IncomingFile, *, is_elsewhere: bool = False) -> Arrival:
        """Store one file, and return its record."""
        run = Run.start(self._lake, folder)
        run.note(MARKER, "")
        self.batch = self.batch or run.id
        name, pages, digest, refusal = shown(file.name), list[str](), "", ""
        try:
            check_size(file.path.stat().st_size)
            # Read once, so that the hash is that of the stored bytes even if the file is being saved.
            body = file.path.read_bytes()
            digest = hashlib.sha256(body).hexdigest()
        except ReadError as error:
            refusal = str(error)
        except OSError as error:
            refusal = f"It cannot be read ({error.strerror}). Check that it is there, and its permissions."
        if digest and (digest not in self._holders or Run(self._lake, self._holders[digest]).damage()):
            pages = list(_add(run, name, body))
            self._holders[digest] = run.id
        holder = self._holders[digest] if digest else ""
        arrival = Arrival(
            run.id,
            self.batch,
            file_id(file.identity),
            name,
            self._year,
            self._accept_loss,
            digest,
            holder,
            refusal,
            is_elsewhere,
            shown(file.folders),
        )
        files = [{STORED_AS: pages}] if pages else []
        run.finish(Manifest(True, None, pages, files=files, forced=self._accept_loss, arrival=asdict(arrival)))
        return arrival


def _add(run: Run, name: str, body: bytes) -> Iterator[str]:
    for number, start in enumerate(range(0, len(body) or 1, CHUNK_BYTES)):
        run.add(f"{number:05}", Page(body[start : start + CHUNK_BYTES], f"file:{name}", datetime.now(UTC), "file"))
        yield f"{number:05}"
