"""The eleven faults. Each disturbs a trial's run, proves that it struck, and has the outcome checked."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from landbruget.demo import sources
from landbruget.demo.sources.water_projects import NST_LAYER
from landbruget.engine.feeds import MapFeed
from landbruget.lake.lake import Lake
from landbruget.runtime import processes
from landbruget.runtime.home import Home
from landbruget.schema.sources import DRIVE, Cadence
from landbruget.upload.postgres import upload
from tests.drill import checks
from tests.drill.readers import DatabaseReader, polling
from tests.drill.trial import MissedError, is_in_a_flow
from tests.support import postgres

NO_ROOM = "No space left on device|disk is full|File too large"
MAY_DRIFT = "data.geus.dk"
"""Its layers are published with a note if a few rows keep moving."""
IN_WORKER = sys.executable, "-m", "tests.drill.in_worker"
ATTEMPTS = 3
"""Of a step."""
SOURCE_OF = {layer.name: name for name in sources.names() for layer in sources.layers(name)}


def on_the_wire(kind, trial, *, must_heal=True, **settings):
    # A run that goes without the optional layer succeeds, so it cannot be held against the undisturbed one.
    source, request = _target(trial, lambda request: request["layer"] != NST_LAYER)
    aim = {"layer": request["layer"], "asks": request["asks"]}
    sent = sum(aim.items() <= each.items() for each in trial.stage.first["requests"])
    skip, times = trial.random.randint(0, (sent - 1) // 2), None if trial.lasting else trial.random.randint(1, 2)
    trial.story.append(f"{kind} on {aim['layer']}, {times or 'all'} of the {aim['asks']} requests after {skip}")
    trial.open(due=[source])
    trial.replicas.fault(kind, **aim, skip=skip, times=times, **settings)
    _fetched(trial, source, lambda request: True, [0] if must_heal and not trial.lasting else [0, 1])


def shifting_pages(trial):
    """So small a world has few layers of more than one page, so the operator's settings ask for smaller pages."""
    source, request = _target(trial, lambda request: _start_of(request) >= 8 and request["host"] != MAY_DRIFT)
    layer, rows = request["layer"], _start_of(request)
    size = trial.random.randint(max(2, rows // 6), rows // 3)
    trial.story.append(f"{layer} in pages of {size}")
    trial.open(due=[source])
    trial.home.settings_file.write_text(f"[sources.{source}]\npage_size = {size}\n")
    trial.replicas.fault("shift", layer=layer, asks="page", skip=2, times=None if trial.lasting else 3)
    _fetched(trial, source, lambda request: 0 < _start_of(request) < rows, [0, 1] if trial.lasting else [0])


def _start_of(request):
    """A request for one row is the client's probe, and no page."""
    return 0 if request["query"].get("count") == "1" else int(request["query"].get("startindex", 0))


def _target(trial, suits):
    """A source and a request of its first run. A week later it must send the same, and half the time it has news."""
    found, stage = defaultdict(list), trial.stage
    # A request for a layer that the server has under another name is refused, and no fault could harm it.
    answered = (request for request in stage.first["requests"] if request["layer"] in SOURCE_OF)
    for request in sorted(filter(suits, answered), key=lambda e: (e["layer"], e["asks"], _start_of(e))):
        found[SOURCE_OF[request["layer"]]].append(request)
    repeating = [
        source.name
        for source in stage.dataset.sources
        if source.cadence is not Cadence.STATIC and all(table.is_replaced for table in source.tables)
    ]
    names = found if trial.first else trial.random.choice([stage.news, repeating])
    source = trial.random.choice(sorted(found.keys() & set(names)))
    return source, trial.random.choice(found[source])


def _fetched(trial, source, is_harmed, codes):
    trial.keep_prefect_up()
    if 1 in codes:
        trial.judge.expect_failed_layer(source)
    command = trial.start().wait()
    if not any(request["faults"] and is_harmed(request) for request in trial.replicas.requests()):
        raise MissedError("no request met the fault")
    trial.ended(command, codes, "FAILED " + source * (source != DRIVE))
    trial.recover()


def kill(trial):
    """If it lasts, the Prefect server dies too, as in a power cut."""
    trial.open()
    command = trial.start_until(trial.moments())
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(command.process.pid)
        process.suspend()
        for each in [*(process.children(recursive=True) if trial.lasting else ()), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    trial.story.append("with all that it started" if trial.lasting else "the command alone")
    if command.wait().code != -signal.SIGKILL:
        raise MissedError("the run ended before the kill")
    trial.ended(command, [-signal.SIGKILL])
    trial.recover()


def killed_worker(step, trial):
    """The process of one source's fetch or clean is killed at work. If the fault lasts, so is that of each retry."""
    names = {source.name for source in trial.stage.dataset.sources if not isinstance(source.feed, MapFeed)}
    source, request = _target(trial, lambda request: SOURCE_OF.get(request["layer"]) in names)
    trial.open(due=[source])
    trial.keep_prefect_up()
    progress, lock = _fetching(trial, source, request) if step == "fetch" else _cleaning(trial, source)
    command, kills = trial.start(step, source, "demo", program=IN_WORKER), 0
    with suppress(MissedError):
        while kills < (ATTEMPTS if trial.lasting else 1):
            seen = progress()
            trial.until(command, lambda seen=seen: progress() - seen and _kill_worker(command, lock), "the kill")
            kills += 1
    trial.replicas.clear_faults()
    if kills < (ATTEMPTS if trial.lasting else 1):
        raise MissedError("a worker ended before the kill")
    trial.story.append(f"{kills} killed")
    trial.ended(command, [1] if trial.lasting else [0], f"FAILED {source}: A worker process ended with code -9")
    trial.recover()


def _fetching(trial, source, request):
    """Stalls some of the source's requests. Gives what shows a worker to have got that far, and the lock it holds."""
    aim = {"layer": request["layer"], "asks": request["asks"]}
    sent = sum(aim.items() <= each.items() for each in trial.stage.first["requests"])
    trial.replicas.fault("stall", **aim, skip=(skip := trial.random.randint(0, (sent - 1) // 2)), times=None)
    trial.story.append(f"as {source} is fetched, after {skip} requests for {aim['layer']}")

    def stalled():
        time.sleep(0.2)
        return {number for number, each in enumerate(trial.replicas.requests()) if each["faults"]}

    return stalled, f"fetch-{source}."


def _cleaning(trial, source):
    table = trial.random.choice(trial.stage.dataset.source(source).tables[:2])
    trial.story.append(f"as {table.name} is written")
    return lambda: set(trial.lake.data.glob(f"silver/{table.short_name}/**/*.parquet")), "heavy."


def _kill_worker(command, lock):
    """Kills the command's worker if it holds this lock, and so has not yet sent its result."""
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(command.process.pid).children():
            with suppress(psutil.Error):
                if processes.__name__ in child.cmdline():
                    child.suspend()
                    is_at_work = any(Path(file.path).name.startswith(lock) for file in child.open_files())
                    child.kill() if is_at_work else child.resume()
                    return is_at_work
    return False


def full_disk(trial):
    """The disk holds the whole home, or the lakes alone. Room comes back after two seconds unless the fault lasts."""
    disk = trial.random.choice([trial.home.path, trial.home.lakes])
    is_real = _mount(trial, disk)
    trial.story.append(f"{disk.name} on a tmpfs" if is_real else "no right to mount, so EFBIG stands in for ENOSPC")
    trial.open()
    command = trial.start_until(trial.moments()[:-1])
    with _filled(disk, trial.random.choice([0, 8, 64]) << 10) if is_real else _limited(command):
        if trial.lasting:
            command.wait()
        else:
            time.sleep(2)
    command.wait()
    # A step that succeeded on a later try has left its first failure with Prefect only.
    records = b"".join(path.read_bytes() for path in trial.home.path.glob("prefect/*.*") if path.is_file())
    if command.code == 0 and not any(words.encode() in records for words in NO_ROOM.split("|")):
        raise MissedError("no write is known to have failed")
    trial.ended(command, [0, 1], NO_ROOM)
    trial.recover()


def _mount(trial, disk):
    disk.mkdir(parents=True)
    mounting = ["mount", "-t", "tmpfs", "-o", "size=192m,mode=700", "drill", disk]
    if os.geteuid() or subprocess.run(mounting, capture_output=True, check=False).returncode:
        return False
    trial.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
    return True


@contextmanager
def _filled(disk, room):
    with (disk / "filler").open("wb") as filler:
        while (free := shutil.disk_usage(disk).free) > room:
            with suppress(OSError):  # the run has taken some of it meanwhile
                os.posix_fallocate(filler.fileno(), os.fstat(filler.fileno()).st_size, free - room)
    try:
        yield
    finally:
        (disk / "filler").unlink()


@contextmanager
def _limited(command):
    """No file may grow. This spares the Prefect server, which is another process."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(command.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    yield
    if command.code is None:
        with suppress(ProcessLookupError):
            resource.prlimit(command.process.pid, resource.RLIMIT_FSIZE, usual)


def second_run(trial):
    """A stalled request keeps the first run from ending until the second is under way."""
    trial.open()
    stalled = trial.random.choice([e["layer"] for e in trial.stage.second["requests"] if e["layer"]])
    trial.replicas.fault("stall", layer=stalled)
    one = trial.start_until([("both start together", []) if trial.lasting else trial.moments()[0]])
    other = trial.start()
    trial.until(other, lambda: is_in_a_flow(one) and is_in_a_flow(other), "the two overlapped")
    trial.keep_prefect_up()
    trial.replicas.clear_faults()
    other.wait()
    trial.ended(one, [0])
    trial.ended(other, [0])
    trial.recover()


def database_gone(trial):
    """PostgreSQL crashes before the upload, or while a lock holds that halfway. It returns at once unless it lasts."""
    stage, maintenance = trial.stage, trial.enter_context(postgres.server())
    [(folder,)] = maintenance.sql("SHOW data_directory")
    control = partial(postgres.control, folder, "pg_ctl", "-m", "immediate", "-l", "log", "-w")
    database = trial.enter_context(maintenance.copy())
    new = _uploaded(stage, "first" if trial.first else "second", maintenance)
    trial.open(uploading=True)
    trial.keep_prefect_up()
    reader, uploading = DatabaseReader(database), ("--demo", "upload", "--database-url", database.url)
    if not trial.first:
        upload(stage.dataset, Lake(stage.copy("first", Home(trial.folder / "last week"))), database.url)
    old = reader.read()
    assert old != new, "the upload would change nothing"
    last = "pg_policy" if trial.first else f"public.{trial.random.choice(checks.differing(old, new))}"
    held = trial.random.choice([None] * trial.lasting + ["pg_type", last, last])
    trial.story.append(f"as the upload writes to {held}" if held else "before the upload")
    with polling(reader, partial(checks.whole_upload, old, new), 0.1):
        try:
            if held:
                with database.connect() as blocker:
                    blocker.execute(f"BEGIN; LOCK TABLE {held} IN SHARE MODE")
                    command = trial.start(*uploading)
                    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
                    trial.until(command, lambda: time.sleep(0.05) or blocker.execute(waiting).rowcount, "the crash")
                    control("stop")
                    blocker.close()
            else:
                control("stop")
                command = trial.start(*uploading)
            if trial.lasting:
                command.wait()
        finally:
            control("restart")
        trial.ended(command, [1] if trial.lasting else [0, 1], "FAILED upload: .*(Could not connect|broke off)")
        assert reader.read() == (old if command.code else new), "the database does not hold what the exit code says"
        trial.recover()
        trial.start(*uploading).succeed()
    assert reader.read() == new, "after the next clean upload, the database differs from an undisturbed one"


def _uploaded(stage, name, maintenance):
    def make(home):
        with maintenance.copy() as database:
            upload(stage.dataset, Lake(stage.copy(name, home)), database.url)
            return DatabaseReader(database).read()

    return stage.once(f"{name} upload", make)


FAULTS = {
    "reset": partial(on_the_wire, "reset"),
    "truncated body": lambda trial: on_the_wire(trial.random.choice(["truncate", "hang_up"]), trial),
    "429": partial(on_the_wire, "status", status=429),
    "error inside a 200": lambda trial: on_the_wire(trial.random.choice(["error", "html"]), trial, must_heal=False),
    "shifting pages": shifting_pages,
    "kill -9": kill,
    "worker killed in a fetch": partial(killed_worker, "fetch"),
    "worker killed in a clean": partial(killed_worker, "clean"),
    "full disk": full_disk,
    "database gone": database_gone,
    "second run": second_run,
}
