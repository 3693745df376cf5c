"""Turns new files in the operator's folder into events. Polling with flow runs would fill the UI with empty ones."""

import time
from contextlib import suppress

from prefect.events import emit_event
from prefect.logging import get_logger

from blocks import google
from deployments.catalogue import FILES_ARRIVED
from landbruget.denmark import DENMARK
from landbruget.engine.drive.watch import Watcher
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.feeds import NothingToFetch
from tasks.support.drive import opened

# After this long the watcher starts afresh, and so reports again any file whose event or run was lost.
RESTART_SECONDS = 900
PAUSE_SECONDS = 15


def watch(home: Home) -> None:
    """Emit an event whenever the folder has something to load. It never returns."""
    failing = False
    while True:
        try:
            with suppress(NothingToFetch):
                _watch_until_restart(home)
                failing = False
                continue
        except Exception as error:
            # A run meets the same fault, and shows it in the UI and in `status`. Its message may hold a secret.
            if not failing:
                get_logger("landbruget").warning("The folder cannot be watched: %s", type(error).__name__)
                _announce("")
            failing = True
        time.sleep(PAUSE_SECONDS)


def _watch_until_restart(home: Home) -> None:
    """Watch for `RESTART_SECONDS`, or until the settings change, since they may name another folder."""
    ends, settings = time.monotonic() + RESTART_SECONDS, _settings(home)
    with opened(home, google.load) as folder:
        watcher = Watcher(DENMARK, Lake(home), folder)
        while time.monotonic() < ends and _settings(home) == settings:
            if (path := watcher.news()) is not None:
                _announce(path)
            time.sleep(folder.poll_seconds)


def _settings(home: Home) -> bytes:
    return home.settings_file.read_bytes() if home.settings_file.exists() else b""


def _announce(path: str) -> None:
    emit_event(FILES_ARRIVED, {"prefect.resource.id": "landbruget.drive"}, payload={"path": path})
