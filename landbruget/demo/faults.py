"""Fault injection: the ways in which a test can make a replica fail."""

import threading
from dataclasses import dataclass
from http import HTTPStatus

KINDS = (
    "latency",
    "stall",
    "reset",
    "hang_up",
    "truncate",
    "status",
    "error",
    "html",
    "shift",
    "rename",
    "move",
)
ASKS = ("page", "count", "schema", "index")


@dataclass(eq=False)
class Fault:
    """A failure of one of `KINDS`, and the requests that it applies to."""

    kind: str
    layer: str | None = None
    host: str | None = None
    asks: str | None = None
    """Affect only requests for one of `ASKS`."""
    skip: int = 0
    """Let this many matching requests through first."""
    times: int | None = None
    """Then affect this many, or all."""
    seconds: float = 0.2
    status: int = 503
    retry_after: int | None = None
    attribute: str = ""
    to: str = ""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"A fault is one of {', '.join(KINDS)}, not {self.kind}.")
        if self.asks not in (None, *ASKS):
            raise ValueError(f"A request asks for one of {', '.join(ASKS)}, not {self.asks}.")
        if self.status not in list(HTTPStatus):
            raise ValueError(f"{self.status} is not an HTTP status.")
        if self.kind == "rename" and not (self.attribute and self.to):
            raise ValueError("A rename needs `attribute` and `to`.")
        if min(self.skip, self.times or 0, self.seconds) < 0:
            raise ValueError("`skip`, `times` and `seconds` cannot be negative.")

    def applies_to(self, host: str, asks: str, layer: str | None) -> bool:
        """Return whether the fault applies to this request, and count the request against `skip` and `times`."""
        # A layer that has moved is missing from its service's index too.
        of_layer = self.layer in (None, layer) or (self.kind == "move" and asks == "index")
        if not of_layer or self.host not in (None, host) or self.asks not in (None, asks) or self.times == 0:
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.times:
            self.times -= 1
        return True


class Faults:
    """The active faults. Safe to use from many threads."""

    def __init__(self) -> None:
        self._faults: list[Fault] = []
        self._changed = threading.Condition()

    def add(self, fault: Fault) -> None:
        with self._changed:
            self._faults.append(fault)

    def clear(self) -> None:
        with self._changed:
            self._faults.clear()
            self._changed.notify_all()

    def matching(self, host: str, asks: str, layer: str | None) -> list[Fault]:
        with self._changed:
            return [fault for fault in self._faults if fault.applies_to(host, asks, layer)]

    def delay(self, fault: Fault) -> None:
        """Hold a request: for `seconds` if the fault is latency, or until it is cleared if it is a stall."""
        seconds = fault.seconds if fault.kind == "latency" else None
        with self._changed:
            self._changed.wait_for(lambda: fault not in self._faults, seconds)
