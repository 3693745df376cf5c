"""Turns new files in the operator's folder into events. A flow run for each look would swamp the UI."""

import time
from contextlib import suppress

from prefect.events import emit_event
from prefect.logging import get_logger

from deployments.catalogue import FILES_ARRIVED
from landbruget.denmark import DENMARK
from landbruget.engine.drive.watch import Watcher
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.feeds import NothingToFetch
from tasks.drive import opened

# After this long a new watcher takes over, and tells again of files whose event or run was lost.
SHIFT_SECONDS = 900
PAUSE_SECONDS = 15


def watch(home: Home) -> None:
    """Never returns."""
    failing = False
    while True:
        try:
            with suppress(NothingToFetch):
                _shift(home)
                failing = False
                continue
        except Exception as error:
            # A run meets the same fault, and shows it in the UI and in `status`. Its message may hold a secret.
            if not failing:
                get_logger("landbruget").warning("The folder cannot be watched: %s", type(error).__name__)
                _announce("")
            failing = True
        time.sleep(PAUSE_SECONDS)


def _shift(home: Home) -> None:
    """Ends early if the settings change, since they may name another folder."""
    ends, settings = time.monotonic() + SHIFT_SECONDS, _settings(home)
    with opened(home) as folder:
        watcher = Watcher(DENMARK, Lake(home), folder)
        while time.monotonic() < ends and _settings(home) == settings:
            if (path := watcher.news()) is not None:
                _announce(path)
            time.sleep(folder.poll_seconds)


def _settings(home: Home) -> bytes:
    return home.settings_file.read_bytes() if home.settings_file.exists() else b""


def _announce(path: str) -> None:
    emit_event(FILES_ARRIVED, {"prefect.resource.id": "landbruget.drive"}, payload={"path": path})
