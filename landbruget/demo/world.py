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
    """Builds each part on first use and keeps it. Safe from many threads."""

    years = (2024, 2025, 2026)

    def __init__(self, fields: int = DEFAULT_FIELDS, seed: int = DEFAULT_SEED) -> None:
        size.check(fields, seed)
        self.fields = fields
        self.seed = seed
        self._built: dict[Hashable, Any] = {}
        self._building = threading.RLock()

    def layer(self, name: str, year: int | None = None) -> pa.Table:
        """The rows of the source in `sources/<name>.py`. A yearly one gives its newest year by default."""
        source = sources.load(name)
        years = getattr(source, "YEARS", ())
        if year is not None and year not in years:
            known = f"the years {years[0]} to {years[-1]}" if years else "no years"
            raise UsageError(f"The demo's {name} has {known}, so {year} cannot be given.")
        return self.once(source.build, year or years[-1]) if years else self.once(source.build)

    @property
    def farms(self) -> pa.Table:
        return self.once(farms)

    def once(self, build: Callable[..., T], *arguments: Hashable) -> T:
        """`build(world, *arguments)`, computed a single time."""
        key = (build, arguments)
        if key not in self._built:
            with self._building:
                if key not in self._built:
                    self._built[key] = build(self, *arguments)
                    pa.default_memory_pool().release_unused()
        return self._built[key]

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that a new layer changes no other."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def scaled(self, national: int, floor: int = 1) -> int:
        """This world's share of a national count."""
        return max(floor, round(national * self.fields / size.NATIONAL_FIELDS))
