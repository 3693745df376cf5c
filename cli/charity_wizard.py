"""The wizard: a menu for running the stages and reviewing. Each choice is a command, which it names."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from cli import charity_pages, charity_review
from cli.charity_prompts import choose, line
from cli.output import Format
from cli.terminal import say
from landbruget.charities.eins import normal
from landbruget.charities.evaluations.tables import EVALUATIONS
from landbruget.charities.lists import get_pilot_eins
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import HOME_VARIABLE
from landbruget.runtime.text import counted

STAGES = {
    "run": "Run all four stages",
    "crawl": "Crawl: ask the sources",
    "process": "Process: reconcile and score",
    "baseline": "Write the baseline narratives",
    "rich": "Write the rich narratives",
}


class Wizard:
    """The menu, and the charities that its stages are run on."""

    def __init__(self, lake: Lake, file: Path | None) -> None:
        self._lake = lake
        self._scope: list[str] = []
        self._about = "all listed charities"
        if file:
            self._use_file(file)

    def run(self) -> None:
        """Show the counts and the menu until the user quits or the input ends."""
        actions: dict[str, Callable[[], None]] = {
            **{title: partial(self._stage, stage) for stage, title in STAGES.items()},
            "Review what waits for a person": lambda: charity_review.review(self._lake, None, False),
            "Show one charity": lambda: charity_pages.status(self._lake, line("EIN: "), Format.TABLE),
            "Export": lambda: charity_pages.export(self._lake),
            "Choose the charities to run": self._choose_scope,
        }
        numbered = {str(number): action for number, action in enumerate(actions.values(), 1)}
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                print()
                charity_pages.status(self._lake, None, Format.TABLE)
                charity_pages.write([f"Stages run on {self._about}."])
                print(*(f"  {number}  {title}" for number, title in enumerate(actions, 1)), "  q  Quit", sep="\n")
                while (answer := line(f"Choose 1 to {len(actions)}, or q: ").lower()) not in numbered:
                    if answer in ("q", "quit"):
                        return
                try:
                    numbered[answer]()
                except LandbrugetError as error:
                    say(str(error))
        print()

    def _choose_scope(self) -> None:
        answer = line("A list file, an EIN, or Enter for all that are listed: ").strip("'\"")
        if not answer:
            self._scope, self._about = [], "all listed charities"
        elif any(map(str.isalpha, answer)) or Path(answer).is_file():
            self._use_file(Path(os.path.expanduser(answer)))  # noqa: PTH111 (Path's own raises for an unknown user)
        else:
            self._scope, self._about = ["--ein", normal(answer)], answer

    def _use_file(self, file: Path) -> None:
        count = len(get_pilot_eins(file))
        self._scope, self._about = ["--charities", str(file.absolute())], f"{file.name} ({counted(count, 'EIN')})"

    def _stage(self, stage: str) -> None:
        """In a process of its own, so that Ctrl-C stops the stage and leaves the menu."""
        home = self._lake.home
        if not self._scope and not home.synthetic and not self._lake.state().of(EVALUATIONS.name):
            self._choose_scope()
            if not self._scope:
                raise UsageError("No charity has been listed yet, so name a list file or an EIN.")
        how = choose(["only what is due", "force all of it again", "back"])
        if how == "back":
            return
        words = ["charities", stage, *self._scope, *["--force"] * how.startswith("force")]
        charity_pages.write([f"Running: landbruget {shlex.join(words)}"])
        sys.stdout.flush()
        command = [sys.executable, "-P", "-c", "from cli.main import main; main()", *words]
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, env={**os.environ, HOME_VARIABLE: str(home.path)})
        while child.returncode is None:
            with suppress(KeyboardInterrupt):
                child.wait()
