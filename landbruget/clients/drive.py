"""A Google Drive folder, read through API v3."""

import hashlib
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from landbruget.clients.folders import Entry, check_extent, is_noise
from landbruget.clients.google import ServiceAccount
from landbruget.clients.replies import BusyError, json_object, quote
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Params, Reply, Session

API = "https://www.googleapis.com/drive/v3"
SCOPE = "https://www.googleapis.com/auth/drive.readonly"
NATIVE = "application/vnd.google-apps."
FOLDER, SHORTCUT, SHEET = (NATIVE + kind for kind in ("folder", "shortcut", "spreadsheet"))
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FIELDS = "id,name,mimeType,modifiedTime,size,md5Checksum,sha256Checksum,trashed,shortcutDetails/targetId"
RATE_LIMIT = re.compile(rb'"reason":\s*"(userR|r)ateLimitExceeded"')
# Without these, what is in a shared drive is silently left out.
ALL_DRIVES = {"supportsAllDrives": "true"}
ALL_ITEMS = {**ALL_DRIVES, "includeItemsFromAllDrives": "true"}
PAGE_SIZE = 1000
CHUNK_BYTES = 16 << 20

File = Mapping[str, Any]


@dataclass(frozen=True)
class Place:
    """A file or folder, and the path to it."""

    file: File
    names: tuple[str, ...]
    ids: tuple[str, ...]


class DriveFolder:
    """A `Folder` in Google Drive."""

    poll_seconds = 15

    def __init__(self, session: Session, key: Mapping[str, str], folder_id: str) -> None:
        self._session, self._id = session, folder_id
        self._account = ServiceAccount(session, key, SCOPE)
        self._cursor: str | None = None

    def __str__(self) -> str:
        return f"the Drive folder {self._id}"

    def entries(self) -> list[Entry]:
        """List each file once, however many shortcuts lead to it."""
        root = self._file(self._id)
        if not root or root["mimeType"] != FOLDER:
            raise RefusedError(
                f"Drive has no folder {self._id} that {self._account.email} can see. Share it with that address, "
                "or correct folder_id in settings.toml."
            )
        found, seen, queue = [], {root["id"]}, deque([Place(root, (), (root["id"],))])
        while queue:
            place = queue.popleft()
            if place.file["mimeType"] == SHORTCUT and (target := self._target(place.file)):
                if target["id"] in seen:
                    continue
                seen.add(target["id"])
                place = Place(target, place.names, (*place.ids, target["id"]))
            if place.file["mimeType"] != FOLDER:
                found.append(_entry(place))
                continue
            for file in self._children(place.file):
                if file["id"] not in seen and not is_noise(file["name"]):
                    seen.add(file["id"])
                    child = Place(file, (*place.names, file["name"].replace("/", "_")), (*place.ids, file["id"]))
                    # Shortcuts go last, so that a file which is in the folder itself has its own path.
                    (queue.append if file["mimeType"] == SHORTCUT else queue.appendleft)(child)
                    check_extent(len(seen), len(place.names))
        return sorted(found, key=lambda entry: (entry.path, entry.key))

    def changed(self) -> bool:
        """True if Drive's change feed has news.

        It covers all that the account can see and omits what a moved folder holds, so it is only a hint.
        """
        if self._cursor is None:
            self._cursor = self._json("changes/startPageToken", ALL_DRIVES, "startPageToken")["startPageToken"]
            return True
        asked = {**ALL_ITEMS, "pageToken": self._cursor, "fields": "nextPageToken,newStartPageToken,changes(fileId)"}
        changed = False
        for page in self._pages("changes", asked, "changes"):
            changed |= bool(page["changes"])
        self._cursor = page.get("newStartPageToken")
        return changed

    def settled(self, entry: Entry) -> bool:
        """Always true, since Drive lists an upload only when it is complete."""
        return True

    def copy(self, entry: Entry, target: Path) -> None:
        if entry.size is None:
            target.write_bytes(self._get(f"files/{entry.key}/export", {"mimeType": XLSX}, check=_is_zip).body)
            return
        algorithm, _, expected = entry.version.partition(" ")
        digest = hashlib.new(algorithm, usedforsecurity=False)
        with target.open("wb") as file:
            while file.tell() < entry.size:
                chunk = self._range(entry.key, file.tell(), min(CHUNK_BYTES, entry.size - file.tell()))
                digest.update(chunk)
                file.write(chunk)
        if digest.hexdigest() != expected:
            raise FetchError(f"The download does not match Drive's {algorithm} checksum. The next run tries again.")

    def _range(self, file_id: str, start: int, size: int) -> bytes:
        def whole(reply: Reply) -> None:
            if len(reply.body) != size:
                raise FetchError(f"Expected {size:,} bytes, but {len(reply.body):,} came. The next run tries again.")

        # A range counts the bytes as they are sent, so they must not be compressed.
        wanted = {"Range": f"bytes={start}-{start + size - 1}", "Accept-Encoding": "identity"}
        return self._get(f"files/{file_id}", {**ALL_DRIVES, "alt": "media"}, wanted, check=whole).body

    def _children(self, folder: File) -> Iterator[File]:
        # Naming a shared drive is refused to an account that was given only a folder in it.
        asked = {
            **ALL_ITEMS,
            "q": f"'{folder['id']}' in parents and trashed=false",
            "fields": f"nextPageToken,incompleteSearch,files({FIELDS})",
        }
        for page in self._pages("files", asked, "files"):
            yield from page["files"]

    def _target(self, shortcut: File) -> File | None:
        return self._file(shortcut["shortcutDetails"]["targetId"])

    def _file(self, file_id: str) -> File | None:
        """Return a file's metadata, or None if it is deleted or not shared with the account."""
        reply = self._get(f"files/{file_id}", {**ALL_DRIVES, "fields": FIELDS}, accept=[404], check=json_object)
        file = json_object(reply)
        return None if reply.status == 404 or file.get("trashed") else file

    def _pages(self, path: str, params: Params, items: str) -> Iterator[dict[str, Any]]:
        """Yield every page of a listing. A page may be short, or empty, without being the last."""
        tokens: list[str] = []
        while True:
            following = {"pageToken": tokens[-1]} if tokens else {}
            yield (page := self._json(path, {**params, "pageSize": PAGE_SIZE, **following}, items))
            if not page.get("nextPageToken"):
                return
            if page["nextPageToken"] in tokens:
                raise FetchError("Drive gave the same page twice. Run again later.")
            tokens.append(page["nextPageToken"])

    def _json(self, path: str, params: Params, needed: str) -> dict[str, Any]:
        def check(reply: Reply) -> None:
            document = json_object(reply)
            if needed not in document:
                raise FetchError(f"Expected `{needed}` in Drive's answer, but it has none. Run again later.")
            if document.get("incompleteSearch"):
                raise FetchError("Drive says that its list of the folder is incomplete. Run again later.")

        return json_object(self._get(path, params, check=check))

    def _get(self, path: str, params: Params, headers: Mapping[str, str] = {}, **options: Any) -> Reply:
        headers = {**self._account.headers(), **headers}
        return self._session.get(f"{API}/{path}", params, headers=headers, explain=_explain, **options)


def _entry(place: Place) -> Entry:
    file, path = place.file, "/".join(place.names)
    if file["mimeType"] == SHEET:
        # Its `version` also rises when nothing visible has changed, and its exported bytes vary.
        return Entry(file["id"], f"{path.removesuffix('.xlsx')}.xlsx", file["modifiedTime"], ids=place.ids)
    for algorithm in ("sha256", "md5"):
        if checksum := file.get(f"{algorithm}Checksum"):
            return Entry(file["id"], path, f"{algorithm} {checksum}", int(file["size"]), place.ids)
    problem = (
        "It is a shortcut to something that is deleted or not shared. Share that too, or remove the shortcut."
        if file["mimeType"] == SHORTCUT
        else "Of Google's own formats only Sheets can be read. Save it as xlsx, csv or PDF, or take it out."
    )
    return Entry(file["id"], path, "", ids=place.ids, problem=problem)


def _is_zip(reply: Reply) -> None:
    """Refuse a workbook that is cut short.

    An export has no checksum, but a workbook ends with the directory of its zip.
    """
    if b"PK\x05\x06" not in reply.body[-1024:]:
        raise FetchError("The export of the Sheet is not a complete workbook. The next run tries again.")


def _explain(reply: Reply) -> None:
    if reply.status != 403:
        return
    if RATE_LIMIT.search(reply.body):
        raise BusyError("Drive's rate limit is reached. Run again later.")
    if b"exportSizeLimitExceeded" in reply.body:
        raise RefusedError("Drive exports no Sheet over 10 MB. Download it as xlsx, and put that in its place.")
    raise RefusedError(f"Drive refused with {quote(reply.body)}. Check the sharing, and that the Drive API is enabled.")
