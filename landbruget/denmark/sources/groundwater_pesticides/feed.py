"""The files of a Dataverse deposit, each an R data frame."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from landbruget.clients.replies import BrokenError, describe
from landbruget.readers.rds_stream import OPENERS, blocks
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import (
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


@dataclass(frozen=True)
class DataFile(Download):
    url: str
    layer: int | str
    """The file's id. A new version of the deposit has new ones."""

    @property
    def address(self) -> str:
        return f"{self.url.rstrip('/')}/{self.layer}"

    def sample(self, session: Session) -> Sequence[Page]:
        """R writes the names of the columns last, so a small request shows only that the file is there."""
        session.get(self.address, headers={"Range": "bytes=0-999"}, check=_check_start)
        return []

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        page = session.get(self.address, check=_check_whole)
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
    url: str
    files: Mapping[str, int]

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(self.files)

    suffixes = (".rds",)

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart(name, DataFile(self.url, file), name) for name, file in self.files.items()]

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
