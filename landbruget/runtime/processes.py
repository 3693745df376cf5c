"""Runs a function in a process of its own, since the threads of one process take turns at running Python.

A `multiprocessing` pool would import the caller's script again, and so run a script that calls a flow twice.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.memory import collect_seldom, keep_heap_small

R = TypeVar("R")


class ProcessEndedError(LandbrugetError):
    """The process ended without a result, as when the system kills it for its memory."""

    retryable = True


def run_in_process(job: Callable[[], R]) -> R:
    """Return what `job` returns, or raise what it raises, and pass on its progress. All of these are pickled.

    The process ends with this one, however that ends.
    """
    command = sys.executable, "-P", "-m", __name__
    # In a session of its own it does not hear Ctrl-C, which the command answers.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as child:
        assert child.stdin and child.stdout
        kind, value = "ended", None
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
            pickle.dump(job, child.stdin)
            child.stdin.flush()
            while (message := pickle.load(child.stdout))[0] == "progress":
                progress.advance(*message[1])
            kind, value = message
    if kind == "result":
        return cast(R, value)
    if kind == "error":
        raise cast(Exception, value)
    raise ProcessEndedError(
        f"A worker process ended with code {child.returncode} and no result; -9 often means that memory ran out. "
        "What was published stands. Run this again."
    )


def _serve() -> None:
    """Run the job on standard input, and write its progress and outcome to standard output."""
    keep_heap_small()
    collect_seldom()
    channel, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)

    def send(kind: str, value: Any) -> None:
        with lock, suppress(BrokenPipeError):
            channel.write(pickle.dumps((kind, value)))
            channel.flush()

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        with progress.listening(lambda *said: send("progress", said)):
            send("result", job())
    except Exception as error:
        error.add_note(traceback.format_exc())
        send("error", error)


if __name__ == "__main__":
    _serve()
