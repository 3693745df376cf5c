"""A seeded synthetic Denmark in EPSG:25832: the truth that the replicas serve and tests compare with."""

import threading
import zlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from landbruget.demo import DEFAULT_FIELDS, DEFAULT_SEED, size, sources
from landbruget.demo.farms import farms
from landbruget.runtime.errors import UsageError

T = TypeVar("T")


class World:
    """The synthetic data for one size and seed. Each table is built on first use and kept. Safe from many threads."""

    years = (2024, 2025, 2026)

    def __init__(self, fields: int = DEFAULT_FIELDS, seed: int = DEFAULT_SEED) -> None:
        size.check(fields, seed)
        self.fields = fields
        self.seed = seed
        self._built: dict[Hashable, Any] = {}
        self._building = threading.RLock()

    def layer(self, name: str, year: int | None = None) -> pa.Table:
        """Return the true rows of the source in `sources/<name>.py`. A yearly source defaults to its newest year."""
        source = sources.load(name)
        years = getattr(source, "YEARS", ())
        if year is not None and year not in years:
            known = f"the years {years[0]} to {years[-1]}" if years else "no years"
            raise UsageError(f"The demo's {name} has {known}, so {year} cannot be given.")
        return self.once(source.build, year or years[-1]) if years else self.once(source.build)

    @property
    def farms(self) -> pa.Table:
        """The table of farms."""
        return self.once(_farms)

    def once(self, build: Callable[..., T], *arguments: Hashable) -> T:
        """Return `build(world, *arguments)`, computed only once."""
        key = (build, arguments)
        if key not in self._built:
            with self._building:
                if key not in self._built:
                    self._built[key] = build(self, *arguments)
                    pa.default_memory_pool().release_unused()
        return self._built[key]

    def random(self, purpose: str) -> np.random.Generator:
        """Return a random generator for this purpose alone, so that adding a layer changes no other."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def scaled(self, national: int, floor: int = 1) -> int:
        """Scale a national count to this world's size, but return at least `floor`."""
        return max(floor, round(national * self.fields / size.NATIONAL_FIELDS))


def _farms(world: World) -> pa.Table:
    return farms(world.random("farms"), world.fields)
