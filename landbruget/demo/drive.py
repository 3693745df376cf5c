"""A replica of Google Drive's API v3: listing, download, export and the change feed."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from landbruget.demo.google import TOKEN_START
from landbruget.demo.service import BadRequestError, Request, Response, Service
from landbruget.demo.store import View

LAYER = "drive_files"
FOLDER, SHORTCUT, SHEET = (f"application/vnd.google-apps.{kind}" for kind in ("folder", "shortcut", "spreadsheet"))
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Drive may cut a page short of what was asked, and this one always does.
PAGE_FILES = 5
EXPORT_BYTES = 10 << 20
TEXTS = (
    "id",
    "name",
    "mimeType",
    "parent",
    "modifiedTime",
    "driveId",
    "md5Checksum",
    "sha256Checksum",
    "size",
    "target",
)
SCHEMA = pa.schema({**dict.fromkeys(TEXTS, pa.string()), "trashed": pa.bool_(), "content": pa.large_binary()})

Item = dict[str, Any]


def item(file_id: str, name: str, parent: str | None, content: bytes | None = None, **fields: Any) -> Item:
    """Return a Drive item: a folder, unless it is given content or a shortcut's `target`."""
    kind = SHORTCUT if "target" in fields else FOLDER if content is None else "application/octet-stream"
    made = {"id": file_id, "name": name, "parent": parent, "content": content, "mimeType": kind, "trashed": False}
    if content is not None and fields.get("mimeType") != SHEET:
        made |= {f"{a}Checksum": hashlib.new(a, content).hexdigest() for a in ("md5", "sha256")}
        made["size"] = str(len(content))
    return {**made, "modifiedTime": "2026-03-02T09:15:00.000Z", **fields}


def table(items: Iterable[Item]) -> pa.Table:
    """Return Drive items as the table that the replica serves."""
    return pa.Table.from_pylist(list(items), SCHEMA)


@dataclass(frozen=True)
class Drive(Service):
    """The replica of the Drive API."""

    address: str = "www.googleapis.com/drive/v3"
    _states: list[dict[str, Item]] = field(default_factory=list, compare=False)
    """What each token of the change feed stands for."""

    def subject(self, request: Request) -> tuple[str, str | None]:
        is_content = request.query.get("alt") == "media" or request.address.endswith("/export")
        return "page" if is_content else "index", LAYER

    def answer(self, request: Request, view: View) -> Response:
        if not request.headers.get("authorization", "").startswith(f"Bearer {TOKEN_START}"):
            return failure(401, "authError", "Invalid Credentials")
        rows = view.store.rows(LAYER).table
        files = {
            file["id"]: file
            for file in rows.drop_columns("content").to_pylist()
            if not file["driveId"] or request.query.get("supportsalldrives") == "true" or "export" in request.address
        }
        match request.address.removeprefix(f"{self.address}/").split("/"):
            case ["files"]:
                return _listing(request, files.values())
            case ["files", file_id, *export] if file_id in files:
                content = rows["content"][rows["id"].to_pylist().index(file_id)].as_buffer()
                if export:
                    return _export(request, files[file_id], content)
                if request.query.get("alt") == "media":
                    return _media(request, files[file_id], content)
                return Response.json(_metadata(files[file_id], request))
            case ["changes", "startPageToken"]:
                return Response.json({"startPageToken": self._token(files)})
            case ["changes"]:
                then = self._states[request.number("pagetoken", 0)]
                changes = [{"fileId": name} for name in {*then, *files} if then.get(name) != files.get(name)]
                return Response.json({"changes": changes, "newStartPageToken": self._token(files)})
        return failure(404, "notFound", "File not found.")

    def error(self, error: BadRequestError) -> Response:
        return failure(400, "invalid", str(error))

    def _token(self, files: dict[str, Item]) -> str:
        if files not in self._states:
            self._states.append(files)
        return str(self._states.index(files))


def failure(status: int, reason: str, message: str) -> Response:
    """Return an error response in Google's format."""
    errors = [{"message": message, "domain": "global", "reason": reason}]
    return Response.json({"error": {"code": status, "message": message, "errors": errors}}, status)


def _listing(request: Request, files: Iterable[Item]) -> Response:
    if not (asked := re.fullmatch(r"'([\w-]+)' in parents( and trashed ?= ?false)?", request.query.get("q", ""))):
        raise BadRequestError("Invalid Value")
    shared = request.query.get("includeitemsfromalldrives") == "true"
    found = [
        f for f in files if f["parent"] == asked[1] and not (asked[2] and f["trashed"]) and (shared or not f["driveId"])
    ]
    start = request.number("pagetoken", 0)
    end = start + min(PAGE_FILES, request.number("pagesize", 100))
    page = {"incompleteSearch": False, "nextPageToken": str(end) if end < len(found) else None}
    return Response.json(
        {**_select_fields(page, request), "files": [_metadata(file, request) for file in found[start:end]]}
    )


def _metadata(file: Item, request: Request) -> Item:
    return _select_fields({**file, "shortcutDetails": file["target"] and {"targetId": file["target"]}}, request)


def _select_fields(fields: Mapping[str, Any], request: Request) -> Item:
    """Keep only the keys that the request's `fields` names, even if that drops the next page's token."""
    names = re.findall(r"\w+", request.query.get("fields", "nextPageToken,incompleteSearch,id,name,mimeType"))
    return {name: value for name, value in fields.items() if name in names and value is not None}


def _media(request: Request, file: Item, content: pa.Buffer) -> Response:
    if file["size"] is None:
        return failure(403, "fileNotDownloadable", "Only files with binary content can be downloaded.")
    if not (span := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("range", ""))):
        return Response(content.to_pybytes(), file["mimeType"])
    return Response(content[int(span[1]) : int(span[2]) + 1].to_pybytes(), file["mimeType"], 206)


def _export(request: Request, file: Item, content: pa.Buffer) -> Response:
    if file["mimeType"] != SHEET or request.query.get("mimetype") != XLSX:
        return failure(403, "fileNotExportable", "Export only supports Docs Editors files.")
    if len(content) > EXPORT_BYTES:
        return failure(403, "exportSizeLimitExceeded", "This file is too large to be exported.")
    return Response(content.to_pybytes(), XLSX)
