"""Resolves the `-o` option to a folder or a bucket."""

import json
import os
from dataclasses import replace
from pathlib import Path

from blocks.registry import BUCKETS, GCS, GCS_EMULATOR, S3
from cli.credentials import google_key
from landbruget.lake import storage
from landbruget.lake.stores import Bucket, Folder, Location, open_bucket
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home

SCHEMES = {"gs": GCS, "s3": S3}


def destination(home: Home, out: str) -> Bucket | Folder:
    """Return the folder or bucket that `out` names."""
    scheme, is_address, _ = out.partition("://")
    if not out.strip() or (is_address and scheme not in SCHEMES):
        raise UsageError("Expected -o as a folder, gs://BUCKET/FOLDER or s3://BUCKET/FOLDER.")
    if not is_address:
        return Folder(Path(out).expanduser())
    return open_bucket(storage.permitted(home, _location(home, scheme, out.rstrip("/"))))


def _location(home: Home, scheme: str, url: str) -> Location:
    """Return a bucket's location, with keys from the environment or else the lake's own keys and endpoint."""
    kind = BUCKETS[SCHEMES[scheme]]
    given = {field: os.environ.get(name, "").strip() for field, name in kind.variables.items()}
    unset = [
        name for field, name in kind.variables.items() if not given[field] and field not in ("bucket", *kind.optional)
    ]
    if scheme == "gs" and (emulator := os.environ.get(GCS_EMULATOR)):
        return Location(url, emulator)
    if scheme == "gs" and not unset:
        return Location(url, secret=json.dumps(google_key(Path(given["key_file"]))))
    if not unset:
        return Location(url, given["endpoint_url"], given["region"], given["access_key_id"], given["secret_access_key"])
    if (own := storage.chosen(home)) and own.scheme == scheme:
        return replace(own, url=url)
    raise UsageError(f"There are no keys to that bucket. Set {' and '.join(unset)}.")
