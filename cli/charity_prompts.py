"""Questions for the charity menus. They read lines, so answers can also come through a pipe."""

import sys
from collections.abc import Collection

from cli.terminal import plain


def line(prompt: str) -> str:
    """Ask for one line. It raises EOFError when the input ends."""
    answer = input(prompt).strip()
    if not sys.stdin.isatty():
        print(plain(answer))
    return answer


def choose(choices: Collection[str]) -> str:
    """Ask until the answer is the start of one of the choices, and return that choice."""
    prompt = f"{', '.join(f'[{choice[0]}]{choice[1:]}' for choice in choices)}? "
    while True:
        answer = line(prompt).lower()
        if chosen := next((choice for choice in choices if answer and choice.startswith(answer)), None):
            return chosen
