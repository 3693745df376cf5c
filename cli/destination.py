"""Where `-o` points: a folder, or a bucket and the keys to it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from landbruget.lake import storage
from landbruget.lake.stores import Bucket, Folder, Location, open_bucket
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home
from landbruget.runtime.text import decode

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that have the same names.")]
KEYS = {"gs": ("GOOGLE_APPLICATION_CREDENTIALS",), "s3": ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}


def destination(home: Home, out: str) -> Bucket | Folder:
    scheme, is_address, _ = out.partition("://")
    if not out.strip() or (is_address and scheme not in KEYS):
        raise UsageError("Expected -o as a folder, gs://BUCKET/FOLDER or s3://BUCKET/FOLDER.")
    if not is_address:
        return Folder(Path(out).expanduser())
    return open_bucket(storage.permitted(home, _location(home, scheme, out.rstrip("/"))))


def _location(home: Home, scheme: str, url: str) -> Location:
    """With the environment's keys, or else the lake's own, which go to no service but the lake's."""
    keys = [os.environ.get(name, "") for name in KEYS[scheme]]
    if scheme == "s3" and all(keys):
        return Location(url, os.environ.get("AWS_ENDPOINT_URL", ""), os.environ.get("AWS_REGION", ""), *keys)
    if scheme == "gs" and (emulator := os.environ.get("STORAGE_EMULATOR_HOST")):
        return Location(url, emulator)
    if scheme == "gs" and all(keys):
        return Location(url, secret=decode(Path(keys[0]).expanduser().read_bytes()))
    if (own := storage.chosen(home)) and own.scheme == scheme:
        return replace(own, url=url)
    raise UsageError(f"There are no keys to that bucket. Set {' and '.join(KEYS[scheme])}.")
