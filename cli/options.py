"""The options that several commands share."""

from typing import Annotated, Any

import typer

from landbruget import datasets

WHEN = "A snapshot number, a UTC time, or a date, meaning the end of that day."

AcceptLoss = Annotated[
    bool, typer.Option("--accept-loss", help="Publish even if the new version has lost rows or values.")
]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="WHEN", help=WHEN)]
Force = Annotated[bool, typer.Option("--force", help="Fetch and build again, even if the data is up to date.")]
LakeOption = Annotated[str, typer.Option("--lake", metavar="NAME", help=f"One of {', '.join(datasets.NAMES)}.")]
"""The parameter must be named `lake`, so that `UsesLake` prints the right lake's address."""
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that have the same names.")]
Replay = Annotated[bool, typer.Option("--replay", help="Rebuild from what was fetched before, with no network.")]


def day(help: str) -> Any:
    """Return an option that takes a date."""
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)
