"""What a feed can tell the engine about time, and what it is told."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import orjson
import pytest

from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.runtime.errors import FetchError
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import FetchPart, Page, Proof
from tests.support.toy import JsonRows, plots, toy


@dataclass(frozen=True)
class Plots(JsonRows):
    due: bool = False
    fails: bool = False
    began: list = field(default_factory=list, repr=False)

    def parts(self, session, context):
        self.began.append(context.began)
        return [FetchPart("2024", self, "2024", due=self.due)]

    def fetch(self, session, pages, on_progress):
        pages.begin("")
        if self.fails:
            raise FetchError("down")
        pages.add("0", Page(orjson.dumps(plots(2)), "GET /", datetime.now(UTC), crs="EPSG:25832"))
        return Proof(("0",), 2, "counted")


def run(lake, feed, **options):
    source = replace(toy(), feed=feed)
    fetched = fetch(Dataset("denmark", (source,), (), {}), source, lake, Request(**options))
    clean(source, lake, fetched.runs)
    return len(fetched.runs)


def test_a_part_that_is_due_does_not_wait_for_its_time_to_live(lake):
    assert [run(lake, Plots(due=due)) for due in (False, False, True)] == [1, 0, 1]


def test_a_fetch_keeps_its_beginning_until_it_is_published_or_forced(lake):
    began = []
    for force in (False, True):
        with pytest.raises(FetchError):
            run(lake, Plots(fails=True, began=began), force=force)
    for _ in range(2):
        run(lake, Plots(began=began))
    first, forced, resumed, later = began
    assert first < forced == resumed < later
