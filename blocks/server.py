"""Which Prefect server holds the blocks and the runs."""

import os

EXPORTED = "LANDBRUGET_EXPORTED_API_URL"
"""Set by `landbruget env`. An address that it exported is meant for `prefect`, and is no choice of server."""


def chosen_server() -> str | None:
    """The operator's own server or Prefect Cloud, if there is one."""
    url = os.environ.get("PREFECT_API_URL")
    return url if url and url != os.environ.get(EXPORTED) else None
