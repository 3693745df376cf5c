"""The options that several commands share."""

from typing import Annotated, Any

import typer

from landbruget import datasets

WHEN = "A snapshot number, a date (its end) or a time, in UTC."

AcceptLoss = Annotated[bool, typer.Option("--accept-loss", help="Publish although rows or values have gone.")]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="WHEN", help=WHEN)]
Force = Annotated[bool, typer.Option("--force", help="Fetch and build again, although nothing is due.")]
LakeOption = Annotated[str, typer.Option("--lake", metavar="NAME", help=f"One of {', '.join(datasets.NAMES)}.")]
"""Call the parameter `lake`, and the command announces that lake."""
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that have the same names.")]
Replay = Annotated[bool, typer.Option("--replay", help="Rebuild from what was fetched before, with no network.")]


def day(help: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)
