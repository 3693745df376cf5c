"""One request and its reply, for those who listen to a session."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, repr=False)
class Exchange:
    """One attempt at a request. It may hold personal values, so it is written out only as a `Transcript`."""

    method: str
    url: str
    sent_headers: Mapping[str, str]
    sent: bytes
    seconds: float
    status: int | None = None
    """None if no reply began."""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    problem: str | None = None
    """Why the reply did not arrive whole."""


Listener = Callable[[Exchange], None]
