"""Finds the charities that a run is about. It does not import Prefect, so a wrong list is refused at once."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from landbruget.charities.eins import Entry, dashed, normal
from landbruget.charities.evaluations.tables import EVALUATIONS
from landbruget.charities.lists import read_bytes, read_list
from landbruget.demo.replicas import world_of
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import UsageError
from landbruget.schema.feeds import Page


def chosen(lake: Lake, file: Path | None, eins: Sequence[str]) -> tuple[list[Entry], list[Page]]:
    """Return the entries, and the list as bronze keeps it. No entries means all that earlier runs have listed."""
    wanted, demo = dict.fromkeys(map(normal, eins)), _demo_list(lake) if lake.home.synthetic else None
    body = read_bytes(file) if file else demo
    name = file.name if file else "demo.txt"
    listed = {entry.ein: entry for entry in read_list(body, name)} if body is not None else {}
    if file and (strays := [ein for ein in wanted if ein not in listed]):
        raise UsageError(f"{file} does not list {dashed(strays[0])}. Leave out --charities or --ein.")
    entries = [listed.get(ein, Entry(ein)) for ein in wanted or listed]
    if demo and (real := {entry.ein for entry in entries} - {entry.ein for entry in read_list(demo, name)}):
        raise UsageError(f"The demo has only invented charities, and not {dashed(min(real))}. Use another home.")
    if not entries and not lake.state().of(EVALUATIONS.name):
        raise UsageError("No charity has been listed yet. Name some with --charities FILE or --ein EIN.")
    return entries, [Page(body, f"file:{name}", datetime.now(UTC), "list")] if body else []


def _demo_list(lake: Lake) -> bytes:
    from landbruget.demo.sources.charities import listing
    from landbruget.demo.world import World

    return listing(World(*world_of(lake.home)))
