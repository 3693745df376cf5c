"""`landbruget` as a whole process, with its time, the memory of all its processes, and when each step ran."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from landbruget.runtime.home import HOME_VARIABLE, Home

PROGRAM = Path(sys.executable).with_name("landbruget")
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Watched:
    seconds: float
    cpu_seconds: float
    peak_mb: int
    """Resident memory, summed over the processes, so that what they share counts more than once."""
    steps: list[tuple[float, str, str]]
    """Seconds from the start, the subject and what it was doing."""
    failure: str | None


def watch(home: Home, *arguments: object, steps: bool = False) -> Watched:
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "said").open("w+") as said:
        (log := Path(scratch, "steps")).touch()
        program = [sys.executable, "-m", __name__, log] if steps else [PROGRAM]
        environment = {**os.environ, HOME_VARIABLE: str(home.path)}
        start, peak, cpu = time.time(), 0, dict[int, float]()
        command = subprocess.Popen([*program, *map(str, arguments)], env=environment, stdout=said, stderr=said)
        while _runs(command):
            with suppress(psutil.NoSuchProcess):
                family = [parent := psutil.Process(command.pid), *parent.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu.update({each.pid: sum(each.cpu_times()[:2]) for each in family})
        seconds = time.time() - start
        said.seek(0)
        failure = said.read() if command.returncode else None
        logged = [(when - start, *what) for when, *what in map(json.loads, log.read_text().splitlines())]
    return Watched(seconds, sum(cpu.values()), peak >> 20, logged, failure)


def _runs(command: subprocess.Popen[bytes]) -> bool:
    try:
        command.wait(SAMPLE_SECONDS)
    except subprocess.TimeoutExpired:
        return True
    return False


def _logging_steps() -> None:
    from cli.main import main
    from landbruget.runtime import progress

    with Path(sys.argv.pop(1)).open("a", buffering=1) as log:

        def note(subject: str, doing: str, *_: int | None) -> None:
            log.write(json.dumps([time.time(), subject, doing]) + "\n")

        with progress.listening(note):
            main()


if __name__ == "__main__":
    _logging_steps()
