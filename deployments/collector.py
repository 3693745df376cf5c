"""Python's cycle collector, set for a process that holds Prefect."""

import atexit
import gc


def collect_seldom() -> None:
    """Prefect's imports leave many lasting objects, which the defaults walk again and again, and at the exit."""
    gc.set_threshold(50_000, 20)
    atexit.register(gc.freeze)
