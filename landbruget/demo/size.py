"""The sizes and seeds that a world can have."""

from landbruget.runtime.errors import UsageError

NATIONAL_FIELDS = 618_000
FEWEST_FIELDS = 20
MOST_FIELDS = 1_000_000


def check(fields: int, seed: int) -> None:
    """Raise UsageError unless the number of fields and the seed are in range."""
    if not FEWEST_FIELDS <= fields <= MOST_FIELDS:
        raise UsageError(
            f"The demo takes {FEWEST_FIELDS} to {MOST_FIELDS:,} fields, not {fields:,}. "
            f"Denmark has about {NATIONAL_FIELDS:,}."
        )
    if seed < 0:
        raise UsageError(f"The demo's seed must be 0 or more, not {seed}.")
