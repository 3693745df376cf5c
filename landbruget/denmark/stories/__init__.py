"""The stories, each named after its module, which defines `STORY` and is found automatically."""

from importlib import import_module
from pkgutil import iter_modules

from landbruget.schema.stories import Story

STORIES: dict[str, Story] = {
    found.name.replace("_", "-"): import_module(f"{__name__}.{found.name}").STORY for found in iter_modules(__path__)
}
