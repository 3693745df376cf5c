"""`python -m deployments.server FOLDER URL SOCKET lean|full`: the process that `embedded` starts."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from landbruget.runtime.presence import Presence

DATABASE_LOCK = "database.lock"
POLL_SECONDS = 0.2
SHUTDOWN_SECONDS = 30


def end_when_unwanted(presence: Presence, url: str) -> None:
    # The home may be deleted at any time, and then nobody wants this process either.
    with suppress(OSError):
        while presence.folder.exists():
            time.sleep(POLL_SECONDS)
            with presence.guard():
                if presence.address() != url:
                    break
                if not presence.in_use():
                    presence.withdraw()
                    break
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SHUTDOWN_SECONDS)
    os._exit(1)


def main(folder: str, url: str, descriptor: str, kind: str) -> None:
    os.umask(0o077)
    presence = Presence(Path(folder))
    with presence.new_lock("server") as alive:
        print(Path(alive.lock_file).name, flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        threading.Thread(target=end_when_unwanted, args=(presence, url), daemon=True).start()

        # Imported late, since the starter is waiting. Start-up makes little garbage, so collecting only slows it.
        gc.disable()
        from deployments.api import serve

        # The last server may still be shutting down.
        with FileLock(DATABASE_LOCK):
            serve(socket.socket(fileno=int(descriptor)), lean=kind == "lean")


if __name__ == "__main__":
    main(*sys.argv[1:])
