"""How a figure of a profile is declared: its column and label, and a topic with its period and sources."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from landbruget.schema.columns import Column, Number
from landbruget.schema.models import Model

PROFILES = "gold.company_profiles"


@dataclass(frozen=True)
class Figure:
    column: Column
    label: str
    at_least: str | None = None
    at_most: str | None = None
    """The columns that bound it where it is withheld or partly unknown."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_known(self) -> str:
        """SQL that is true where there is a value or a bound."""
        return f"coalesce({self.name}, {self.at_least or 'NULL'}) IS NOT NULL"


@dataclass(frozen=True)
class Topic:
    """Figures that share a period and sources. The SQL is over a row of `table`."""

    section: str
    sources: tuple[str, ...]
    figures: tuple[Figure, ...]
    period: str = "year::VARCHAR"
    is_part_year: str = "false"
    otherwise: tuple[str, ...] = ()
    """The sources in a year for which `sources` have nothing."""
    table: str = PROFILES
    subject: str = "NULL"
    """Where the table has several rows for a firm and year: what each is about, such as its crop."""
    where: str = "true"
    is_doubted: str = "false"
    """For ranked figures: SQL that is true where the firm has a doubtful row in the sources."""

    @property
    def naming_firms(self) -> tuple[str, ...]:
        """The source that says whose a row is, and the one that stands in for it."""
        return self.sources[:1] + self.otherwise[:1]


def columns_of(model: Model, prefix: str = "") -> dict[str, Column]:
    """Its figures, under the names that they have in a profile."""
    kept = (c for c in model.table.columns if c.name not in model.table.key and not c.name.startswith("_"))
    return {prefix + column.name: replace(column, name=prefix + column.name) for column in kept}


def taken(model: Model, prefix: str = "", /, **labels: str) -> tuple[Figure, ...]:
    """Columns that keep the meaning that they have in the model's table."""
    columns = columns_of(model, prefix)

    def first(names: Iterable[str]) -> str | None:
        return next((name for name in names if name in columns), None)

    return tuple(
        Figure(columns[name], label, first([f"{name}_min", f"{name}_at_least"]), first([f"{name}_max"]))
        for name, label in ((prefix + name, label) for name, label in labels.items())
    )


def in_hectares(model: Model, **labels: str) -> tuple[Figure, ...]:
    """Areas that the model's table has in square metres."""
    return tuple(
        Figure(replace(model.table.column(name.removesuffix("_ha") + "_m2"), name=name, unit="ha"), label)
        for name, label in labels.items()
    )


def number(name: str, unit: str, label: str, doc: str) -> Figure:
    return Figure(Number(name, doc=doc, unit=unit), label)
