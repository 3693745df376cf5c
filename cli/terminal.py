"""Lines for the operator. Messages quote what servers sent, so they are made harmless first."""

import os
import shlex
import shutil
import sys
import unicodedata
from pathlib import Path

from landbruget.runtime.home import HOME_VARIABLE, Home


def plain(text: str) -> str:
    """Control characters could move the cursor or rewrite the screen, so they are shown as escapes."""
    return "".join(ascii(c)[1:-1] if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in text)


def say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def announce(home: Home, place: str) -> None:
    say(f"{place}{' (synthetic demo data)' * home.synthetic}")


def as_called(home: Home) -> str:
    """The words that start this program again, in the same home, from the shell that called it."""
    chosen = f"{HOME_VARIABLE}={shlex.quote(str(home.path))} " if os.environ.get(HOME_VARIABLE) else ""
    return f"{chosen}{program('landbruget')}{' --demo' * home.synthetic}"


def program(name: str) -> str:
    """How the calling shell finds a program of this installation."""
    path = Path(sys.executable).with_name(name)
    if "UV" not in os.environ:
        found = shutil.which(name)
        return name if found and Path(found).resolve() == path.resolve() else shlex.quote(str(path))
    # uv puts the programs on PATH for this call only.
    in_project = "UV_RUN_RECURSION_DEPTH" in os.environ and Path.cwd().is_relative_to(Path(sys.prefix).parent)
    return f"uv run {name}" if in_project else shlex.quote(str(path))
