"""The operator's corrections to the declarations, from `settings.toml` in the home."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from landbruget.engine.feeds import ByTable, Layers, Yearly
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home
from landbruget.runtime.text import decode
from landbruget.schema.datasets import DEFAULT, Dataset
from landbruget.schema.feeds import Feed, Host

T = TypeVar("T")

DOWNLOAD = {"url": str, "layer": str | int, "page_size": int, "sort_by": str, "format": str}
FEED = {**DOWNLOAD, "route": str, "allow_loopback": bool, "index_url": str}
TLS = {"ca_bundle": str, "legacy_renegotiation": bool, "allow_unencrypted_login": bool}
SOURCE = {**FEED, **TLS, "layers": dict, "allow_unplaced": int}
FOLDER = {"folder_id": str, "folder": str}
HOST = {"concurrency": int, "requests_per_second": int | float, "timeout_seconds": int | float}


@dataclass(frozen=True)
class Settings:
    """The operator's settings for one source."""

    hosts: Mapping[str, Host]
    download: Mapping[str, Any]
    """For every download of the source."""
    layers: Mapping[str, Mapping[str, Any]]
    """For the download of one partition or table."""
    ca_bundle: Path | None
    legacy_renegotiation: bool
    folder_id: str | None
    """The folder of regulatory files, if it is in Google Drive."""
    folder: Path | None
    """The same, if it is a local one other than the inbox."""
    allow_unplaced: int = 0
    """So many rejected rows of a map may lack a place without making it unknown everywhere."""
    allow_unencrypted_login: bool = False
    """The source's own server is called over plain HTTP, password and all."""
    check_disk: bool = True
    address_token: str = field(default="", repr=False)

    def applied_to(self, feed: Feed) -> Feed:
        """Return the feed with these settings.

        A table's own settings apply before its years are looked up, so that they can name its layers.
        """
        feed = with_fields(feed, self.download)
        if self.allow_unencrypted_login:
            feed = with_fields(feed, {"url": feed.urls[0].replace("https://", "http://", 1)})
        if isinstance(feed, ByTable):
            return ByTable({t: with_fields(own, self.layers.get(t.short_name, {})) for t, own in feed.feeds.items()})
        return feed


def load(home: Home, dataset: Dataset, source: str) -> Settings:
    """Read and validate the settings of a dataset, and of one source if it is given."""
    path = home.settings_file if dataset.name == DEFAULT else home.path / f"settings.{dataset.name}.toml"
    try:
        file = tomllib.loads(decode(path.read_bytes())) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Correct it.") from None

    def checked(section: Any, name: str, allowed: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(section, dict):
            raise UsageError(f"{path}: expected {name} to be a [section], but it is a value. Correct it.")
        for key, value in section.items():
            if key not in allowed:
                raise UsageError(f"{path}: [{name}] has no setting {key!r}. Use one of {', '.join(allowed)}.")
            amount = key in ("page_size", "allow_unplaced") or key in HOST
            if not isinstance(value, allowed[key]) or (amount and value <= 0):
                kind = "a number above 0" if amount else getattr(allowed[key], "__name__", "text")
                raise UsageError(f"{path}: expected {kind} for {key} in [{name}]. Correct it.")
        return section

    checked(
        file, "top level", {"sources": dict, "hosts": dict, "drive": dict, "check_disk": bool, "address_token": str}
    )
    drive = checked(file.get("drive", {}), "drive", FOLDER)
    if len(drive) > 1:
        raise UsageError(f"{path}: [drive] has both folder_id and folder. Keep one.")
    if "folder_id" in drive and not re.fullmatch(r"[A-Za-z0-9_-]+", drive["folder_id"]):
        raise UsageError(f"{path}: expected folder_id to be the id alone, which follows /folders/ in its address.")
    sources = checked(file.get("sources", {}), "sources", {each.name: dict for each in dataset.sources})
    mine = checked(sources.get(source, {}), f"sources.{source}", SOURCE)
    if mine and (problem := _misfit(dataset.source(source).feed, mine)):
        raise UsageError(f"{path}: [sources.{source}] {problem}.")
    hosts = dict(dataset.hosts)
    for name, section in file.get("hosts", {}).items():
        hosts[name] = replace(hosts.get(name, Host()), **checked(section, f"hosts.{name}", HOST))
    return Settings(
        hosts,
        {key: value for key, value in mine.items() if key in FEED},
        {
            n: checked(s, f"sources.{source}.layers.{n}", {**DOWNLOAD, "skip": bool})
            for n, s in mine.get("layers", {}).items()
        },
        home.path / Path(mine["ca_bundle"]).expanduser() if "ca_bundle" in mine else None,
        mine.get("legacy_renegotiation", False),
        drive.get("folder_id"),
        home.path / Path(drive["folder"]).expanduser() if "folder" in drive else None,
        mine.get("allow_unplaced", 0),
        mine.get("allow_unencrypted_login", False),
        file.get("check_disk", True),
        address_token=file.get("address_token", ""),
    )


def _misfit(feed: Feed, section: Mapping[str, Any]) -> str | None:
    routes = list(feed.routes) if isinstance(feed, Yearly) else []
    if "route" in section and section["route"] not in routes:
        return f"has no route {section['route']!r}. {'Use ' + ' or '.join(routes) if routes else 'Leave it out'}"
    if section.get("allow_unencrypted_login") and len(feed.urls) != 1:
        return "does not come from one server, so `allow_unencrypted_login` cannot apply. Leave it out"
    if "layer" in section and (isinstance(feed, ByTable) or (isinstance(feed, Layers) and len(feed.downloads) > 1)):
        return "has several layers, and `layer` would replace them all. Set it in the section `layers.NAME` below it"
    return None


def with_fields(declared: T, changes: Mapping[str, Any]) -> T:
    """Return a feed or download with these fields changed, wherever in it they occur."""
    if isinstance(declared, dict):
        return {key: with_fields(value, changes) for key, value in declared.items()}  # type: ignore[return-value]
    if not is_dataclass(declared) or isinstance(declared, type):
        return declared
    values = {f.name: changes.get(f.name, with_fields(getattr(declared, f.name), changes)) for f in fields(declared)}
    return replace(declared, **values)
