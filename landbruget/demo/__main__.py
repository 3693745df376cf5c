"""`python -m landbruget.demo FOLDER FIELDS SEED`: the process behind `replicas.running`."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from landbruget.demo.replicas import listen
from landbruget.runtime.presence import Presence

POLL_SECONDS = 0.2


def end_when_unwanted(presence: Presence, url: str) -> None:
    # The home may be deleted at any time, and then nobody wants this process either.
    with suppress(OSError):
        while presence.folder.exists():
            with presence.guard():
                if presence.address() != url:
                    break
                if not presence.in_use():
                    presence.withdraw()
                    break
            time.sleep(POLL_SECONDS)
    os._exit(0)


def main(folder: str, fields: str, seed: str) -> None:
    presence = Presence(Path(folder))
    listener, url = listen()
    with presence.new_lock("server") as alive:
        print(url, Path(alive.lock_file).name, flush=True)
        threading.Thread(target=end_when_unwanted, args=(presence, url), daemon=True).start()

        # Imported late: the starter is waiting for the address, and early requests queue on the socket.
        from landbruget.demo.server import Server
        from landbruget.demo.world import World

        Server(listener, World(int(fields), int(seed))).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
