"""Prints messages for the operator. They may quote what a server sent, so control characters are escaped."""

import os
import shlex
import shutil
import sys
import unicodedata
from pathlib import Path

from landbruget.runtime.home import HOME_VARIABLE, Home


def plain(text: str) -> str:
    """Return text with its control characters escaped, since they could move the cursor or rewrite the screen."""
    return "".join(ascii(c)[1:-1] if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in text)


def say(text: str) -> None:
    """Print a message to standard error."""
    print(plain(text), file=sys.stderr, flush=True)


def announce(home: Home, place: str) -> None:
    """Print where the command works, and whether the data is synthetic."""
    say(f"{place}{' (synthetic demo data)' * home.synthetic}")


def as_called(home: Home) -> str:
    """Return the shell command that runs this program again on the same home."""
    chosen = f"{HOME_VARIABLE}={shlex.quote(str(home.path))} " if os.environ.get(HOME_VARIABLE) else ""
    return f"{chosen}{program('landbruget')}{' --demo' * home.synthetic}"


def program(name: str) -> str:
    """Return the command by which the calling shell can run a program of this installation."""
    path = Path(sys.executable).with_name(name)
    if "UV" not in os.environ:
        found = shutil.which(name)
        return name if found and Path(found).resolve() == path.resolve() else shlex.quote(str(path))
    # uv puts the programs on PATH for this call only.
    in_project = "UV_RUN_RECURSION_DEPTH" in os.environ and Path.cwd().is_relative_to(Path(sys.prefix).parent)
    return f"uv run {name}" if in_project else shlex.quote(str(path))
