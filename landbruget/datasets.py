"""Looks up the datasets by name, which is also the name of each one's lake. Each is imported on first use."""

from pkgutil import resolve_name

from landbruget.runtime.errors import UsageError
from landbruget.schema.datasets import DEFAULT, Dataset

NAMES = (DEFAULT, "air_quality", "charities")
"""The package `landbruget.<name>` declares each, under its name in capitals."""


def load(name: str = DEFAULT) -> Dataset:
    """Import and return the dataset with this name, or raise UsageError."""
    if name not in NAMES:
        raise UsageError(f"There is no lake called {name!r}. Use --lake with one of {', '.join(NAMES)}.")
    return resolve_name(f"landbruget.{name}:{name.upper()}")
