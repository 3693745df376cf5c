"""`python -m deployments.local.server FOLDER URL SOCKET lean|full`: the process that `embedded` starts."""

import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

from landbruget.runtime.memory import collect_seldom
from landbruget.runtime.presence import Presence

DATABASE_LOCK = "database.lock"
SHUTDOWN_SECONDS = 30


def stop_when_unused(presence: Presence, url: str) -> None:
    """Stop this process once no command uses the server."""
    presence.wait_until_unwanted(url)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SHUTDOWN_SECONDS)
    os._exit(1)


def main(folder: str, url: str, descriptor: str, kind: str) -> None:
    """Serve on the inherited socket, after printing the name of the lock that shows this process to be alive."""
    os.umask(0o077)
    collect_seldom()
    presence = Presence(Path(folder))
    with presence.new_lock("server") as alive:
        print(Path(alive.lock_file).name, flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        threading.Thread(target=stop_when_unused, args=(presence, url), daemon=True).start()

        # Imported late, since the starter is waiting.
        from deployments.local.api import serve

        # The last server may still be shutting down.
        with FileLock(DATABASE_LOCK):
            serve(socket.socket(fileno=int(descriptor)), lean=kind == "lean")


if __name__ == "__main__":
    main(*sys.argv[1:])
