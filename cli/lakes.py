"""Commands that work on a lake, and say which."""

from typing import Any

from typer.core import TyperCommand

from cli.terminal import announce
from landbruget.lake.lake import Lake
from landbruget.schema.datasets import DEFAULT

CHARITIES_LAKE = "charities"
RETURNS = "irs990"
"""The one source that `import` puts in the charities' lake."""


class UsesLake(TyperCommand):
    """Acts only once the arguments have parsed, so that `--help` touches no home."""

    lake = DEFAULT

    def invoke(self, ctx: Any) -> Any:
        if ctx.find_root().params["demo"]:
            from landbruget.demo.replicas import prepare_home

            prepare_home(ctx.obj)
        is_return = self.name == "import" and ctx.params["name"] == RETURNS
        lake = Lake(ctx.obj, CHARITIES_LAKE if is_return else ctx.params.get("lake", self.lake))
        announce(ctx.obj, f"Lake: {lake.address}")
        return super().invoke(ctx)


class UsesCharities(UsesLake):
    lake = CHARITIES_LAKE
