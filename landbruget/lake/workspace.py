"""Heavy steps share a few slots and one memory budget, across all processes that use a home."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from landbruget.lake.room import writing_in
from landbruget.runtime import duck
from landbruget.runtime.home import Home
from landbruget.runtime.slots import slot
from landbruget.schema import macros

SLOTS = 2
MEMORY_PER_SLOT = "800MB"
LEAN_MEMORY = "300MB"
"""For steps that pass rows through. DuckDB fills any budget before it spills, so this sets their peak."""


@contextmanager
def workspace(
    home: Home, memory: str = MEMORY_PER_SLOT, *, spatial: bool = True, rules: bool = True
) -> Iterator[tuple[duck.Connection, Path]]:
    """Yield a DuckDB connection and an empty scratch folder, once there is room for more heavy work.

    With `rules`, the connection has the macros that clean values.
    """
    home.begin_work()
    with slot(home.folder("locks"), "heavy", SLOTS) as number, writing_in(home.path):
        scratch = home.folder("scratch") / str(number)
        shutil.rmtree(scratch, ignore_errors=True)  # left by a killed run
        scratch.mkdir()
        try:
            with duck.connect(
                *["spatial"] * spatial,
                memory_limit=memory,
                allocator_bulk_deallocation_flush_threshold="16MB",
                temp_directory=str(scratch / "spill"),
                preserve_insertion_order=False,
            ) as con:
                if rules:
                    macros.install(con, spatial=spatial)
                yield con, scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
