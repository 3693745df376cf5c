"""The gold models: a declaration and a query for each table. A module that defines `MODEL` is found automatically."""

from importlib import import_module
from pkgutil import walk_packages

from landbruget.schema.models import Model

_MODULES = [import_module(found.name) for found in walk_packages(__path__, f"{__name__}.")]
MODELS: tuple[Model, ...] = tuple(module.MODEL for module in _MODULES if hasattr(module, "MODEL"))
