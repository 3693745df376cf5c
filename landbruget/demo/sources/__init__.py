"""The demo's sources, one module for each, found by name.

A module's `build` returns the true rows, which tests compare with. `LAYERS` says how a replica serves them, or `files`
writes them as an agency's files.
"""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

from landbruget.runtime.errors import UsageError


def names() -> list[str]:
    """Return the names of the demo's sources."""
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    """Import a demo source by name."""
    if name not in names():
        raise UsageError(f"The demo has no layer called {name!r}. It has {', '.join(names())}.")
    return importlib.import_module(f"{__name__}.{name}")


def layers(name: str) -> list[Any]:
    """Return the `service.Layer` objects that a demo source serves, if any."""
    return getattr(load(name), "LAYERS", [])
