"""The replica server's process, started by `replicas.running` as `python -m landbruget.demo FOLDER FIELDS SEED`."""

import os
import sys
import threading
from pathlib import Path

from landbruget.demo.replicas import listen
from landbruget.runtime.presence import Presence


def exit_when_unused(presence: Presence, url: str) -> None:
    presence.wait_until_unwanted(url)
    os._exit(0)


def main(folder: str, fields: str, seed: str) -> None:
    presence = Presence(Path(folder))
    listener, url = listen()
    with presence.new_lock("server") as alive:
        print(url, Path(alive.lock_file).name, flush=True)
        threading.Thread(target=exit_when_unused, args=(presence, url), daemon=True).start()

        # Imported late: the parent process is waiting for the address, and early requests queue on the socket.
        from landbruget.demo.server import Server
        from landbruget.demo.world import World

        Server(listener, World(int(fields), int(seed))).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
