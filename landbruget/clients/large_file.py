"""Downloads a file too large for memory: streamed into bronze in pieces, resumed with a range, and checksummed."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from landbruget.clients.redaction import redact
from landbruget.clients.replies import BrokenError
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import PIECE, Download, Page, Pages, ProgressCallback, Proof, Session

PIECE_BYTES = 32 << 20
CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
UNENCODED = {"Accept-Encoding": "identity"}


@dataclass(frozen=True)
class LargeFile(Download):
    """A file whose size, and perhaps MD5, its publisher has stated. One request asks for all that is still missing."""

    url: str
    size: int
    md5: str | None = None
    page_size: int = PIECE_BYTES
    """The bytes in one piece."""

    @property
    def version(self) -> str:
        return f"{self.size:,} bytes with " + (f"the MD5 {self.md5}" if self.md5 else f"no MD5, at {redact(self.url)}")

    def sample(self, session: Session) -> Sequence[Page]:
        """Check that the file is there and has the stated size. Its rows cannot be read from its start."""

        def check(headers: Mapping[str, str], chunks: Iterator[bytes]) -> None:
            self.start_of(headers)

        session.get(self.url, headers={**UNENCODED, "Range": "bytes=0-999"}, receive=check)
        return []

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        transfer = _Transfer(self, pages, on_progress)
        while transfer.position < self.size:
            rest = {"Range": f"bytes={transfer.position}-"} if transfer.position else {}
            session.get(self.url, headers={**UNENCODED, **rest}, receive=transfer.receive)
        if self.md5 not in (None, seen := transfer.digest.hexdigest()):
            pages.abandon()
            raise RefusedError(
                f"Expected {redact(self.url)} to have the MD5 {self.md5}, but the download has {seen}. "
                "Nothing was loaded. Run again to download it afresh."
            )
        return Proof(tuple(transfer.names), None, f"one file of {self.version}")

    def start_of(self, headers: Mapping[str, str]) -> int:
        """Return the position at which a reply starts, after checking the size that it states for the file."""
        ranged = CONTENT_RANGE.fullmatch(headers.get("Content-Range", ""))
        stated = ranged[2] if ranged else None if "Content-Encoding" in headers else headers.get("Content-Length")
        if stated and int(stated) != self.size:
            raise FetchError(
                f"Expected a file of {self.size:,} bytes, but the server offers {int(stated):,}. Run again later."
            )
        return int(ranged[1]) if ranged else 0


class _Transfer:
    """The bytes received so far: whole pieces in bronze, and the start of the next one in memory."""

    def __init__(self, file: LargeFile, pages: Pages, on_progress: ProgressCallback) -> None:
        self._file, self._pages, self._on_progress = file, pages, on_progress
        self._next = bytearray()
        self.digest = hashlib.md5(usedforsecurity=False)
        self.names = list(pages.begin(file.version))
        self.position = 0
        for name in self.names:
            body = pages.get(name).body
            self.digest.update(body)
            self.position += len(body)

    def receive(self, headers: Mapping[str, str], chunks: Iterator[bytes]) -> None:
        """Take what is new in a reply. One that breaks off counts as a failed attempt only if it brought nothing."""
        before = self.position
        known = before - self._file.start_of(headers)
        if known < 0:
            raise FetchError(f"Expected the file from byte {before:,}, but the server began later. Run again later.")
        try:
            # A server may ignore the range, and send the file from its start.
            for chunk in chunks:
                self._take(chunk[known:])
                known = max(known - len(chunk), 0)
        except BrokenError:
            if self.position == before:
                raise
        if self.position == before:
            raise BrokenError(f"The download ends after {before:,} of {self._file.size:,} bytes. Run again later.")

    def _take(self, chunk: bytes) -> None:
        file = self._file
        if self.position + len(chunk) > file.size:
            self._pages.abandon()
            raise RefusedError(f"Expected a file of {file.size:,} bytes, but the server sent more. Run again later.")
        self.digest.update(chunk)
        self.position += len(chunk)
        self._next += chunk
        while len(self._next) >= file.page_size or (self._next and self.position == file.size):
            piece = Page(bytes(self._next[: file.page_size]), redact(file.url), datetime.now(UTC), "file")
            del self._next[: file.page_size]
            self.names.append(PIECE.format(len(self.names)))
            self._pages.add(self.names[-1], piece)
            self._on_progress(self.position, file.size)
