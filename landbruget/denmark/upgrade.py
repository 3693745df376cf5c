"""Rebuilds the gold of an earlier release before it is shown, exported or uploaded."""

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import outdated_gold
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.results import Outcome

EARLIER = "Gold was built by an earlier release, whose figures and public text have since been corrected"


def refresh(lake: Lake) -> str | None:
    """Rebuild outdated gold from bronze, as a run would, and return a line that says so."""
    if not outdated_gold(DENMARK, lake.state()):
        return None
    if lake.home.is_read_only:
        raise LandbrugetError(f"{EARLIER}. The home is read-only, so have its owner run `landbruget run --replay`.")
    from landbruget.engine.stale import update_gold  # It brings the readers, which are slow to import.

    reports = update_gold(DENMARK, lake)
    if left := outdated_gold(DENMARK, lake.state()):
        failures = (f"{report.subject}: {report.why}" for report in reports if report.outcome is Outcome.FAILED)
        raise LandbrugetError(" ".join([f"{EARLIER}, and {', '.join(left)} could not be rebuilt.", *failures]))
    return f"{EARLIER}, so it was rebuilt from bronze first."
