"""A dataset: the sources and models that share a lake."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from graphlib import TopologicalSorter
from math import ceil
from pkgutil import resolve_name

from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.feeds import Host
from landbruget.schema.models import Model
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table

DEFAULT = "denmark"
"""The dataset that is meant when none is named."""


@dataclass(frozen=True)
class Size:
    """What a source's first national fetch takes, roughly."""

    disk_mb: float
    """Its bronze and silver, and its share of gold."""
    requests: int | None = None
    download_mb: float | None = None
    """A map needs neither this nor `requests`, since its server counts the rows."""
    years: int = 1
    """The years that these figures cover, if the source is kept by year."""

    def scaled(self, factor: float) -> "Size":
        """Return the size in a demo that is `factor` times Denmark."""
        requests, download = self.requests and ceil(self.requests * factor), self.download_mb
        return Size(self.disk_mb * factor, requests, download and download * factor, self.years)


@dataclass(frozen=True)
class Dataset:
    """The sources and models that share a lake, and the limits of their servers."""

    name: str
    sources: tuple[Source, ...]
    models: tuple[Model, ...]
    hosts: Mapping[str, Host]
    first_step: str = "`landbruget run` or `landbruget import`, or try `landbruget demo` and add `--demo` to commands"
    """What to do while its lake is empty."""
    refresher: str = ""
    """A function of the lake, as `module:name`, that must run before its tables are shown, exported or uploaded."""
    sizes: Mapping[str, Size] = field(default_factory=dict)
    """By source. One that is absent is taken to be small."""

    def __post_init__(self) -> None:
        for model in self.models:
            if gaps := [name for name in model.inputs if name not in self.tables]:
                raise LandbrugetError(
                    f"{model.table.name} reads {', '.join(gaps)}, which no source or model builds. "
                    "Declare it, or remove it from the model's inputs."
                )

    def refresh(self, lake: object) -> str | None:
        """Run the refresher, if there is one, and return what it has to tell the user."""
        return resolve_name(self.refresher)(lake) if self.refresher else None

    @property
    def tables(self) -> dict[str, Table]:
        """All silver and gold tables, by name."""
        silver = [table for source in self.sources for table in source.tables]
        return {table.name: table for table in [*silver, *(model.table for model in self.models)]}

    @property
    def build_order(self) -> list[Model]:
        """The models, each after those that it reads."""
        models = {model.table.name: model for model in self.models}
        order = TopologicalSorter({name: model.inputs for name, model in models.items()}).static_order()
        return [models[name] for name in order if name in models]

    def source(self, name: str) -> Source:
        """Return a source by name, or raise an error that suggests the closest."""
        sources = {source.name: source for source in self.sources}
        if name not in sources:
            close = get_close_matches(name.lower(), sources, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"The sources are {', '.join(sources)}."
            raise UsageError(f"There is no source called {name!r}. {advice}")
        return sources[name]

    def table(self, name: str) -> Table:
        """Return a table by name, in any letter case, and without its schema if that is unambiguous."""
        tables, typed = self.tables, name.strip().lower()
        found = [table for table in tables.values() if typed in (table.name, table.short_name)]
        if len(found) != 1:
            like = get_close_matches(typed.rpartition(".")[2], [table.short_name for table in tables.values()])
            close = [table.name for table in found or tables.values() if table.short_name in like]
            advice = f"Did you mean {' or '.join(close)}?" if close else "`landbruget status` lists the tables."
            raise UsageError(f"There is no one table called {name!r}. {advice}")
        return found[0]

    def before(self, source: Source) -> list[Source]:
        """Return the sources whose keys it needs, which a run that has both must finish first."""

        def is_needed(table: Table) -> bool:
            return any(need == table.name or need in table.columns for need in source.needs)

        return [other for other in self.sources if other is not source and any(map(is_needed, other.tables))]

    def origins(self, table: str) -> list[Source]:
        """Return the sources that a table is made from, whose publishers and licences it carries."""
        inputs, read = {model.table.name: model.inputs for model in self.models}, [table]
        for name in read:  # which grows
            read += set(inputs.get(name, ())).difference(read)
        return [source for source in self.sources if any(t.name in read for t in source.tables)]
