"""Prints what `doctor` forecasts: each source's requests, time and disk, and what a run needs."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from cli.output import show_table
from cli.terminal import plain
from flows.support import plan
from landbruget.demo.replicas import scale_of
from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

if TYPE_CHECKING:
    from landbruget.engine.doctor import Diagnosis
    from landbruget.engine.forecast import Forecast

FIGURES = ("requests", "download_mb", "fetch_minutes", "disk_mb")


def figures(forecast: "Forecast") -> list[int | None]:
    """Return a forecast's `FIGURES`, each rounded up."""
    minutes = None if forecast.seconds is None else forecast.seconds / 60
    values = forecast.requests, forecast.download_mb, minutes, forecast.disk_mb
    return [None if value is None else ceil(value) for value in values]


def print_forecast(home: Home, diagnoses: Sequence["Diagnosis"], names: Sequence[str]) -> None:
    """Print the forecasts, and then the time and room of `run` with the same names."""
    from landbruget.engine import disk
    from landbruget.engine.forecast import seconds_together
    from landbruget.engine.request import Request

    print("\nA whole fetch takes roughly:")
    show_table(("source", *FIGURES), [(each.source, *figures(each.forecast)) for each in diagnoses], null="unknown")
    lake, ready = Lake(home), {each.source: each.forecast for each in diagnoses if each.state != "skipped"}
    requests = {source.name: Request() for source in plan.chosen(names) if source.name in ready}
    needs, free = disk.needed_mb(DENMARK, lake, requests, scale_of(home)), disk.free_mb(lake)
    if needs:
        command = " ".join(["run", *names])
        minutes = ceil(seconds_together([ready[name] for name in needs]) / 60)
        time = f" and {minutes} min or more" if minutes else ""
        room = f"{'only ' * (free < sum(needs.values()))}{disk.amount(free)}"
        print(plain(f"\n`{command}` now needs about {disk.amount(sum(needs.values()))} of disk{time}; {room} is free."))
