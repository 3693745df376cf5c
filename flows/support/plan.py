"""Chooses a run's sources and their order. It does not import Prefect, so a wrong name is refused at once."""

from collections.abc import Collection, Sequence
from graphlib import TopologicalSorter
from typing import Any

from blocks.registry import BUCKETS, GOOGLE, SUPABASE
from landbruget.denmark import DENMARK, WITH_OWN_INBOX
from landbruget.schema.sources import DRIVE, UNIFIED, Source

PIPELINES = tuple(dict.fromkeys([UNIFIED, *(source.pipeline for source in DENMARK.sources)]))
NAMES = tuple(dict.fromkeys([*PIPELINES, *(source.name for source in DENMARK.sources)]))
DEPLOYED = {DRIVE: "on-demand", **{source.name: "refresh" for source in DENMARK.sources if source.pipeline != DRIVE}}
"""The deployment that runs each subflow on a work pool."""


def chosen(names: Sequence[str], *, replay: bool = False) -> list[Source]:
    """Return the sources that these names of sources and pipelines stand for."""
    sources: dict[str, Source] = {}
    for name in names or (PIPELINES if replay else [UNIFIED]):
        members = [s for s in DENMARK.sources if s.pipeline == name] if name in PIPELINES else [DENMARK.source(name)]
        sources.update({source.name: source for source in members})
    return list(sources.values())


def year_options(source: Source, names: Sequence[str], years: tuple[int, ...]) -> dict[str, Any]:
    """Return the years to ask of a source in a run of these names. One that is not named itself may lack a year."""
    return {"years": years if source.tables[0].partition == "year" else (), "years_optional": source.name not in names}


def blocks_read(names: Sequence[str]) -> set[str]:
    """Return the names of the blocks that a run of these sources and pipelines reads in a real home."""
    credentials = {source.credential.name for source in chosen(names) if source.credential}
    return {*credentials, *[GOOGLE] * (DRIVE in names), SUPABASE, *BUCKETS}


def loaded_by(subflows: Collection[str]) -> dict[str, list[str]]:
    """Return the sources that these subflows may load, each with the subflows that do."""
    loaders = {s.name: [s.name, *[DRIVE] * (s.pipeline == DRIVE or s.name in WITH_OWN_INBOX)] for s in DENMARK.sources}
    return {name: found for name, flows in loaders.items() if (found := [each for each in flows if each in subflows])}


def subflows(names: Sequence[str], *, replay: bool = False) -> dict[str, list[str]]:
    """Return the subflows in the order that they can start, each with those that it waits for."""
    sources = chosen(names, replay=replay)
    # The folder is read once for all its sources.
    folded = {DRIVE} & set(names) if not replay else set()
    flow_of = {source.name: source.pipeline if source.pipeline in folded else source.name for source in sources}
    needs: dict[str, set[str]] = {name: set() for name in flow_of.values()}
    # A replay reads bronze alone, so no source needs another.
    for source in () if replay else sources:
        earlier = {flow_of[other.name] for other in DENMARK.before(source) if other.name in flow_of}
        needs[flow_of[source.name]] |= earlier - {flow_of[source.name]}
    return {name: sorted(needs[name]) for name in TopologicalSorter(needs).static_order()}
