"""The command classes that choose a lake, and print its address before the command runs."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from typer.core import TyperCommand

from cli.terminal import announce
from landbruget.lake import damage
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.datasets import DEFAULT

CHARITIES_LAKE = "charities"
RETURNS = "irs990"
"""The one source that `import` puts in the charities' lake."""
NEED_DATA = (
    "company",
    "diff",
    "export",
    "maintain",
    "near",
    "report",
    "rollback",
    "sources",
    "sql",
    "status",
    "story",
    "trace",
)
"""The commands that load no data, and so do not mark an empty home as the demo's."""
NEED_NO_DATA = ("doctor", "import", "list", "set", "upload")
"""These load none either, but need a demo home under --demo. If there is none yet, they get a temporary one."""


class UsesLake(TyperCommand):
    """A command that works on a lake. It acts only after parsing, so that `--help` touches no home."""

    lake = DEFAULT

    def invoke(self, ctx: Any) -> Any:
        if ctx.find_root().params["demo"]:
            from landbruget.demo.replicas import prepare_home, refuse_real_data

            refuse_real_data(ctx.obj)
            if self.name in NEED_NO_DATA and not ctx.obj.synthetic:
                ctx.obj = Home(Path(ctx.with_resource(TemporaryDirectory(prefix="landbruget-demo-"))))
            if self.name not in NEED_DATA:
                prepare_home(ctx.obj)
        ctx.obj.close()
        is_return = self.name == "import" and ctx.params["name"] == RETURNS
        lake = Lake(ctx.obj, CHARITIES_LAKE if is_return else ctx.params.get("lake", self.lake))
        announce(ctx.obj, f"Lake: {lake.address}")
        with damage.explained(lake):
            return super().invoke(ctx)


class UsesCharities(UsesLake):
    """A command that works on the charities' lake."""

    lake = CHARITIES_LAKE
