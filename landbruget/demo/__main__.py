"""`python -m landbruget.demo FOLDER FIELDS SEED`: the process behind `replicas.running`."""

import os
import sys
import threading
from pathlib import Path

from landbruget.demo.replicas import listen
from landbruget.runtime.presence import Presence


def end_when_unwanted(presence: Presence, url: str) -> None:
    presence.wait_until_unwanted(url)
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
