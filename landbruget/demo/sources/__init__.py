"""One file a source, found by its name: `build` makes its truth and `LAYERS` says how it is served."""

import importlib
import pkgutil
from types import ModuleType

from landbruget.runtime.errors import UsageError


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    if name not in names():
        raise UsageError(f"The demo has no layer called {name!r}. It has {', '.join(names())}.")
    return importlib.import_module(f"{__name__}.{name}")
