"""The files of a Dataverse deposit, each an R data frame."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from landbruget.clients.replies import BrokenError, describe, json_with
from landbruget.readers.rds_stream import OPENERS, blocks
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.schema.feeds import (
    Check,
    Download,
    Feed,
    FetchContext,
    FetchPart,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Records,
    Session,
)
from landbruget.schema.names import plain

LARGEST_FILE = 2**30
"""The files' size is unknown, and they may be uncompressed."""


@dataclass(frozen=True)
class DataFile(Download):
    url: str
    layer: int | str
    """The file's id. A new version of the deposit has new ones, which are then looked up by `doi` and `name`."""
    name: str
    doi: str

    def _get(self, session: Session, check: Check, headers: Mapping[str, str] = {}) -> Page:
        def get(number: int | str) -> Page:
            return session.get(f"{self.url.rstrip('/')}/{number}", headers=headers, check=check, max_bytes=LARGEST_FILE)

        try:
            return get(self.layer)
        except RefusedError:
            if (current := self._current_id(session)) in (None, str(self.layer)):
                raise
        return get(str(current))

    def _current_id(self, session: Session) -> str | None:
        """Return the file's id in the deposit's latest version, if the server tells it."""
        address = f"{self.url.partition('/access/')[0]}/datasets/:persistentId/"
        with suppress(FetchError, KeyError, TypeError):
            deposit = json_with("data", session.get(address, {"persistentId": f"doi:{self.doi}"}))
            files = (each["dataFile"] for each in deposit["latestVersion"]["files"])
            return next((str(file["id"]) for file in files if file["filename"] == self.name), None)
        return None

    def sample(self, session: Session) -> Sequence[Page]:
        """R writes the names of the columns last, so a small request shows only that the file is there."""
        self._get(session, _check_start, {"Range": "bytes=0-999"})
        return []

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        page = self._get(session, _check_whole)
        pages.begin(page.fetched_at.isoformat())
        pages.add("file", page)
        return Proof(("file",), None, "one file, which unpacks to its end")


def _check_start(reply: Page) -> None:
    if reply.body[:2] not in OPENERS:
        raise BrokenError(f"Expected an .rds file, but got {describe(reply.body)}. Check the file's id in `layer`.")


def _check_whole(reply: Page) -> None:
    _check_start(reply)
    try:
        for _ in blocks(io.BytesIO(reply.body)):
            pass
    except ReadError as error:
        raise BrokenError(str(error)) from None


@dataclass(frozen=True)
class Deposit(Feed):
    """The feed of a Dataverse deposit, with one R data file for each layer."""

    url: str
    doi: str
    files: Mapping[str, tuple[int, str]]
    """Each layer's file: its id and its name."""

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(self.files)

    suffixes = (".rds",)

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart(name, DataFile(self.url, *file, self.doi), name) for name, file in self.files.items()]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        from landbruget.readers.rds import read_rds

        return read_rds(io.BytesIO(page.body))

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.readers.rds import read_rds

        with path.open("rb") as file:
            yield from read_rds(file)

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        """The PFAS file has neither codes nor CAS numbers, and names its substances in KORT_NAVN."""
        present = set(map(plain, attributes))
        if "stofkode" in present:
            return "pesticides"
        return "pfas" if "kortnavn" in present and "casnumber" not in present else None
