"""The flows' only use of Prefect's private API. Its test shows whether a new Prefect still works this way."""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect.transactions import Transaction


@contextmanager
def outside_transaction() -> Iterator[None]:
    """Run the block outside the transaction of the task that it is in.

    Inside it, one failed step of a subflow would show the steps that had already published as rolled back.
    """
    outer = Transaction.__var__.set(None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        Transaction.__var__.reset(outer)
