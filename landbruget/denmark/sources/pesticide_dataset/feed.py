"""Finds the newest version of the dataset on Zenodo. It is one zip of 2.6 GB."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from landbruget.clients.large_file import PIECE_BYTES, LargeFile
from landbruget.clients.replies import json_object
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, Page, Records, Session


@dataclass(frozen=True)
class ZenodoRecord(Feed):
    """The feed of the zip in a Zenodo record's latest version."""

    url: str
    layer: int | str
    """The id of the record that stands for all versions."""
    page_size: int = PIECE_BYTES

    suffixes = (".zip",)

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        records = self.url.rstrip("/")
        record = _record(session.get(f"{records}/{self.layer}/versions/latest", check=_record))
        zips = [file for file in record["files"] if str(file.get("key")).endswith(".zip") and file.get("size")]
        if len(zips) != 1:
            raise RefusedError(
                f"Expected one zip with a size in Zenodo's record {self.layer}, but it lists {len(zips)}. "
                "Download the right one, and load it with `landbruget import pesticide_dataset FILE --complete`."
            )
        (listed,) = zips
        address = f"{records}/{int(record['id'])}/files/{quote(listed['key'], safe='')}/content"
        md5 = re.fullmatch(r"(?:md5:)?([0-9a-f]{32})", str(listed.get("checksum")).lower())
        file = LargeFile(address, int(listed["size"]), md5[1] if md5 else None, self.page_size)
        return [FetchPart("", file, version=file.version)]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        """A piece of the zip holds no rows of its own. The whole is read by `read_file`."""
        return ()

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.denmark.sources.pesticide_dataset.archive import read_table  # It imports Arrow.

        return read_table(table, path)


def _record(reply: Page) -> dict[str, Any]:
    return json_object(reply, "id", "files")
