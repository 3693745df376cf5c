import threading

import pytest

from landbruget.runtime.threads import when_ready

NEEDS = {"sum": ["left", "right"], "left": [], "right": [], "rank": ["sum"]}


def test_independent_items_run_together_and_the_others_wait_for_theirs():
    together, ended = threading.Barrier(2, timeout=30), []

    def work(item):
        if not NEEDS[item]:
            together.wait()
        assert set(NEEDS[item]) <= set(ended)
        ended.append(item)
        return item.upper()

    assert list(when_ready(NEEDS, work).items()) == [(item, item.upper()) for item in NEEDS]


def test_nothing_that_needs_a_failed_item_starts():
    started = []

    def work(item):
        started.append(item)
        return 1 / (item != "sum")

    with pytest.raises(ZeroDivisionError):
        when_ready(NEEDS, work)
    assert sorted(started) == ["left", "right", "sum"]
