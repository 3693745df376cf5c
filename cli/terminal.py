"""Lines for the operator. Messages quote what servers sent, so they are made harmless first."""

import sys
import unicodedata

from landbruget.runtime.home import Home


def plain(text: str) -> str:
    """Control characters could move the cursor or rewrite the screen, so they are shown as escapes."""
    return "".join(ascii(c)[1:-1] if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in text)


def say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def announce(home: Home) -> None:
    say(f"Lake: {home.lakes / 'denmark'}{' (synthetic demo data)' if home.synthetic else ''}")
