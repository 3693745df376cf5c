from hypothesis import given
from hypothesis import strategies as st

from landbruget.clients.ranges import Ranges


@given(st.integers(0, 200), st.integers(1, 50), st.integers(1, 50), st.integers(1, 6), st.randoms())
def test_every_row_is_fetched_once_in_any_order_of_answers(rows, page_size, cap, workers, random):
    total = random.choice([rows, min(rows, cap), None])
    held = {}
    for steps in (random.randrange(8), 10_000):  # An interrupted run, then its resumption.
        ranges, running = Ranges(page_size, total, False, dict(held)), []
        for _ in range(steps):
            while len(running) < workers and (asked := ranges.take()):
                running.append(asked)
            if not running:
                break
            asked = running.pop(random.randrange(len(running)))
            if asked.divisible and random.random() > 0.9:
                ranges.broke(asked)
                continue
            received = len(range(rows)[asked.start : asked.stop][:cap])
            ranges.received(asked, received)
            if received:
                assert asked.start not in held
                held[asked.start] = received
    assert [row for start in sorted(held) for row in range(start, start + held[start])] == list(range(rows))
    assert ranges.end == rows
