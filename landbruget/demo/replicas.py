"""Starts and finds the replica server of a demo home. This module is quick to import."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import httpx

from landbruget.demo import DEFAULT_FIELDS, DEFAULT_SEED, size
from landbruget.demo.control import Replicas
from landbruget.lake import storage
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.files import atomic_write
from landbruget.runtime.home import DEMO_FILE, HOME_VARIABLE, Home
from landbruget.runtime.presence import Presence

if TYPE_CHECKING:
    from landbruget.demo.world import World

FOLDER = "replicas"
SUPPLIED = {f"work_inspections/{DEMO_FILE}": "https://publicdata.at.dk/demo"}
"""The files that an operator would export by hand and leave in the inbox, and where the replicas have them."""


def listen() -> tuple[socket.socket, str]:
    """Open a socket on a free loopback port, and return it with its URL."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    return listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serving(world: "World", cap: int | None = None) -> Iterator[Replicas]:
    """Run the replicas in threads of this process. `cap` is the most rows that a WFS page holds."""
    from landbruget.demo.server import Server

    listener, url = listen()
    with listener, Server(listener, world, cap) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield Replicas(url)
        finally:
            server.faults.clear()
            server.shutdown()


def refuse_real_data(home: Home) -> None:
    """Raise UsageError if `home` holds data and is not the demo's."""
    if not home.synthetic and _holds_data(home):
        raise UsageError(
            f"{home.path} holds real data, which the demo must not mix with. "
            f"Unset {HOME_VARIABLE}, or point it at an empty folder."
        )


def prepare_home(home: Home, fields: int | None = None, seed: int | None = None) -> None:
    """Mark `home` as a demo home. A size or seed that is not given is kept; a new one deletes the lakes."""
    refuse_real_data(home)
    size.check(DEFAULT_FIELDS if fields is None else fields, seed or 0)
    presence = Presence(home.folder(FOLDER))
    with presence.guard():
        last = world_of(home) if home.synthetic else None
        usual_fields, usual_seed = last or (DEFAULT_FIELDS, DEFAULT_SEED)
        fields, seed = fields or usual_fields, usual_seed if seed is None else seed
        if last == (fields, seed):
            return
        if presence.in_use():
            raise UsageError(
                f"Another command is using the demo in {home.path}, with {usual_fields:,} fields and seed "
                f"{usual_seed}. Let it end before changing the size or the seed."
            )
        # Delete the lakes first: if this is interrupted, what is left still matches the recorded size and seed.
        if last and home.lakes.exists():
            shutil.rmtree(home.lakes)
        for name in SUPPLIED:
            (home.inbox / name).unlink(missing_ok=True)
        with atomic_write(home.demo_file) as temporary:
            temporary.write_text(json.dumps({"fields": fields, "seed": seed}))


def world_of(home: Home) -> tuple[int, int]:
    """Return the number of fields and the seed of the demo in `home`."""
    try:
        recorded = json.loads(home.demo_file.read_bytes())
        return int(recorded["fields"]), int(recorded["seed"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"Expected the demo's size and seed in {home.demo_file}, but it is missing or damaged. "
            "Run `landbruget demo` in an empty home."
        ) from error


def scale_of(home: Home) -> float:
    """Return the size of a home's Denmark beside the real one."""
    return world_of(home)[0] / size.NATIONAL_FIELDS if home.synthetic else 1


@contextmanager
def running(home: Home) -> Iterator[Replicas]:
    """Start or join the replica server of a demo home. It runs while any command is inside this block."""
    presence = Presence(home.folder(FOLDER))
    with ExitStack() as stack:
        with presence.guard():
            # A server that nobody uses is about to end, and may carry its last user's faults.
            url = presence.address() if presence.in_use() else None
            stack.enter_context(presence.new_lock("user"))
            url = url or _start(presence, *world_of(home))
        replicas = Replicas(url)
        supply(home, replicas)
        yield replicas


def supply(home: Home, replicas: Replicas) -> None:
    """Put the demo's hand-exported files in the inbox, unless they are there already."""
    for name, address in SUPPLIED.items():
        if not (path := home.inbox / name).exists():
            export = httpx.get(replicas.mirror(address), trust_env=False, timeout=300).raise_for_status()
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as temporary:
                temporary.write_bytes(export.content)


def mirror_url(home: Home) -> str:
    """Return the URL of the replicas that now serve `home`, or raise if none are running."""
    presence = Presence(home.folder(FOLDER))
    with presence.guard():
        url = presence.address() if presence.in_use() else None
    if url is None:
        raise LandbrugetError(
            f"{home.path} is a demo home, but its replicas are not running. "
            "Run `landbruget demo`, or keep `landbruget --demo serve` up while deployments run."
        )
    return url


def _holds_data(home: Home) -> bool:
    in_lakes = home.lakes.is_dir() and any(home.lakes.iterdir())
    return (
        in_lakes
        or (home.path / storage.FILE).exists()
        or any(home.inbox.glob("*/*"))
        or any(home.path.glob("prefect.db"))
        or any(home.path.glob("*/prefect.db"))
    )


def _start(presence: Presence, fields: int, seed: int) -> str:
    log = presence.folder / "errors.log"
    with log.open("wb") as errors:
        # Its own session keeps one command's Ctrl-C from ending replicas that another still uses.
        # -P keeps a folder called `landbruget` in the working directory from being imported instead.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "landbruget.demo", presence.folder, str(fields), str(seed)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
        )
    threading.Thread(target=child.wait, daemon=True).start()
    assert child.stdout
    with child.stdout:
        url, _, lock = child.stdout.readline().strip().partition(" ")
    if not lock:
        raise LandbrugetError(f"The demo's replicas did not start. The reason is in {log}.")
    presence.announce(url, lock)
    return url
