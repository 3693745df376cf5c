"""One file a source, found by its name: `build` makes its truth, and `LAYERS` or `files` say how it is served."""

import importlib
import pkgutil
from types import ModuleType
from typing import TYPE_CHECKING

from landbruget.runtime.errors import UsageError

if TYPE_CHECKING:
    from landbruget.demo.service import Layer


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    if name not in names():
        raise UsageError(f"The demo has no layer called {name!r}. It has {', '.join(names())}.")
    return importlib.import_module(f"{__name__}.{name}")


def layers(name: str) -> "list[Layer]":
    return getattr(load(name), "LAYERS", [])
