"""Which options apply to which source, and the checks that the commands and the forms share.

This module does not import Prefect, so that a command can refuse a wrong call before Prefect starts.
"""

from collections.abc import Sequence
from datetime import date

from landbruget.denmark.municipalities import find_area
from landbruget.engine.areas import can_cut
from landbruget.engine.request import check_range
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.runtime.errors import UsageError
from landbruget.schema.areas import Area
from landbruget.schema.sources import Source


def unused_by(source: Source) -> set[str]:
    """Return the parameters of a source's flow that mean nothing for this source."""
    feed, partition = source.feed, source.tables[0].partition
    is_fetched = not isinstance(feed, Spreadsheets)
    applies = {
        "years": partition == "year" or (isinstance(feed, Spreadsheets) and feed.year_column),
        "refresh": is_fetched,
        "files": feed.suffixes,
        "layer": feed.suffixes and partition == "layer",
        "complete": feed.suffixes and is_fetched,
        "from_date": feed.earliest_day,
        "to_date": feed.earliest_day,
        "area": can_cut(source),
    }
    return {name for name, used in applies.items() if not used}


def checked_area(given: str | int | None, *, replay: bool) -> Area | None:
    """Return the area that a run is limited to, if any. Raises UsageError for an unknown one."""
    if given is None:
        return None
    if replay:
        raise UsageError("--replay rebuilds all that bronze holds and fetches nothing. Leave out --area.")
    return find_area(given)


def check_run(
    sources: Sequence[Source], years: Sequence[int], first: date | None, last: date | None, *, replay: bool
) -> None:
    """Raise UsageError unless these sources can be run for these years and dates."""
    if replay and (years or first or last):
        given = "--year" if years else "--from-date and --to-date"
        raise UsageError(f"--replay rebuilds all that bronze holds and fetches nothing. Leave out {given}.")
    if years and not any(source.tables[0].partition == "year" for source in sources):
        raise UsageError(f"{sources[0].name} is not kept by year. Leave out --year.")
    for source in sources:
        check_range(source, first, last)
