"""The types that declare a profile's figures: a `Figure` has a column and label, and a `Topic` a period and sources."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from landbruget.schema.columns import Column, Number
from landbruget.schema.models import Model

PROFILES = "gold.company_profiles"


@dataclass(frozen=True)
class Figure:
    """One figure in a company's profile."""

    column: Column
    label: str
    at_least: str | None = None
    at_most: str | None = None
    """The columns with its bounds, which are used where the value is withheld or partly unknown."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_known(self) -> str:
        """SQL that is true where there is a value or a bound."""
        return f"coalesce({self.name}, {self.at_least or 'NULL'}) IS NOT NULL"


@dataclass(frozen=True)
class Topic:
    """Figures that share a period and sources. The fields that hold SQL refer to a row of `table`."""

    section: str
    sources: tuple[str, ...]
    figures: tuple[Figure, ...]
    period: str = "year::VARCHAR"
    is_part_year: str = "false"
    otherwise: tuple[str, ...] = ()
    """The fallback sources, for a year in which `sources` have no data."""
    table: str = PROFILES
    subject: str = "NULL"
    """Where the table has several rows for a firm and year: what each is about, such as its crop."""
    where: str = "true"
    is_doubted: str = "false"
    """For ranked figures: SQL that is true where the firm has a doubtful row in the sources."""

    @property
    def naming_firms(self) -> tuple[str, ...]:
        """The source that assigns rows to firms, and its fallback."""
        return self.sources[:1] + self.otherwise[:1]


def columns_of(model: Model, prefix: str = "") -> dict[str, Column]:
    """Return a model's figure columns, by the names that they have in a profile."""
    kept = (c for c in model.table.columns if c.name not in model.table.key and not c.name.startswith("_"))
    return {prefix + column.name: replace(column, name=prefix + column.name) for column in kept}


def select_figures(model: Model, prefix: str = "", /, **labels: str) -> tuple[Figure, ...]:
    """Return figures for columns of a model's table, given as `column="label"`, with their bounds if it has any."""
    columns = columns_of(model, prefix)

    def first(names: Iterable[str]) -> str | None:
        return next((name for name in names if name in columns), None)

    return tuple(
        Figure(columns[name], label, first([f"{name}_min", f"{name}_at_least"]), first([f"{name}_max"]))
        for name, label in ((prefix + name, label) for name, label in labels.items())
    )


def in_hectares(model: Model, **labels: str) -> tuple[Figure, ...]:
    """Return figures in hectares for areas that the model's table has in square metres."""
    return tuple(
        Figure(replace(model.table.column(name.removesuffix("_ha") + "_m2"), name=name, unit="ha"), label)
        for name, label in labels.items()
    )


def number(name: str, unit: str, label: str, doc: str) -> Figure:
    """Return a figure whose column exists only in the profile."""
    return Figure(Number(name, doc=doc, unit=unit), label)
