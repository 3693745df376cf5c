"""The Danish sources. Every module or package here that defines `SOURCE` is found automatically."""

from importlib import import_module
from pkgutil import iter_modules

from landbruget.schema.sources import Source

_modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
SOURCES: tuple[Source, ...] = tuple(module.SOURCE for module in _modules if hasattr(module, "SOURCE"))
