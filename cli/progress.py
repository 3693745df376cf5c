"""Shows progress on standard error: live on a terminal, and otherwise as plain lines at growing intervals."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from cli.terminal import plain, say
from flows import FINISHED
from landbruget import datasets
from landbruget.lake.lake import Lake
from landbruget.runtime import progress

FIRST_LINE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 300
SHOWN_LIVE = 12
SHOWN_PLAIN = 3


class Board:
    """The latest progress message from each part of the run."""

    def __init__(self, at_first: str) -> None:
        self._at_first = at_first
        self._began = time.monotonic()
        self._latest: dict[str, str] = {}
        self._spinner = Spinner("dots")

    def record(self, subject: str, doing: str, done: int, total: int | None) -> None:
        amount = f" {done:,} of {total:,}" if total else f" {done:,}" if done else ""
        self._latest[subject] = f"{doing.strip()}{amount}"

    def lines(self, most: int) -> list[str]:
        latest = self._latest.copy()
        busy = [f"{subject}: {doing}" for subject, doing in latest.items() if doing != FINISHED]
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        clock = f"[{minutes}:{seconds:02}]"
        if len(latest) <= 1:
            return [f"{clock} {busy[0] if busy else FINISHED if latest else self._at_first}"]
        return [f"{clock} {len(latest) - len(busy)} done, {len(busy)} under way", *busy[:most]]

    def __rich__(self) -> Spinner:
        self._spinner.update(text=Text(plain("\n  ".join(self.lines(SHOWN_LIVE))), no_wrap=True, overflow="ellipsis"))
        return self._spinner


@contextmanager
def show_progress(at_first: str = "starting") -> Iterator[None]:
    """Show progress while the block runs."""
    board, console = Board(at_first), Console(stderr=True)
    live = Live(board, console=console, transient=True, redirect_stdout=False)
    with progress.listening(board.record), live if console.is_interactive else _in_lines(board):
        yield


@contextmanager
def _in_lines(board: Board) -> Iterator[None]:
    over = threading.Event()

    def print_lines() -> None:
        pause: float = FIRST_LINE_SECONDS
        while not over.wait(pause):
            say("; ".join(board.lines(SHOWN_PLAIN)))
            pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)

    threading.Thread(target=print_lines, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def refresh(lake: Lake) -> None:
    """Rebuild a lake's gold if an earlier release built it, and print a note if so."""
    with show_progress():
        note = datasets.load(lake.name).refresh(lake)
    if note:
        say(note)
