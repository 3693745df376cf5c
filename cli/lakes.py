"""Commands that work on a lake, and say which."""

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
NEED_DATA = ("company", "diff", "export", "maintain", "report", "rollback", "sources", "sql", "status", "trace")
"""The commands that bring no data into a home, and so do not make it the demo's."""
NEED_NO_DATA = ("doctor", "import", "list", "set", "upload")
"""These bring none either, but must act as in the demo's home. Where there is none yet, they get a temporary one."""


class UsesLake(TyperCommand):
    """Acts only once the arguments have parsed, so that `--help` touches no home."""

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
    lake = CHARITIES_LAKE
