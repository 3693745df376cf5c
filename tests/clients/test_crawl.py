"""Lists of requests and cursor chains, kept in real bronze."""

import threading
from datetime import UTC, datetime

import pytest

from landbruget.clients.crawl import MAX_FAILURES_IN_A_ROW, Crawl
from landbruget.clients.replies import CredentialError
from landbruget.lake.resume import BronzePages
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Host, Page

URL = "http://127.0.0.1/"
WORKERS = 3


@pytest.fixture
def start(connect, lake):
    """Each call is a new run of the same download."""
    session = connect({"127.0.0.1": Host(concurrency=WORKERS)})
    return lambda signature="", on_progress=lambda done, total: None: Crawl(
        session, BronzePages(lake, "toy", "download", None), on_progress, signature
    )


def page(number):
    return Page(str(number).encode(), f"GET /{number}", datetime.now(UTC))


def numbers(pages):
    return [int(each.body) for each in pages]


class Items:
    def __init__(self, failing=(), error=FetchError):
        self.asked, self.failing, self.error = [], failing, error

    def __call__(self, item):
        self.asked.append(item)
        if item in self.failing:
            raise self.error(f"no {item}")
        return [page(item)]


def test_pages_come_in_the_order_of_the_items_whatever_order_they_arrive_in(start):
    second_done, told = threading.Event(), []

    def fetch(item):
        if item == 0:
            assert second_done.wait(10)
        if item == 2:
            second_done.set()
        return [page(item)] * (item % 3)

    crawl = start(on_progress=lambda *progress: told.append(progress))
    assert numbers(crawl.each("a", URL, range(6), fetch, pack=4)) == [1, 2, 2, 4, 5, 5]
    assert told[-1] == (6, 6)
    assert numbers(crawl.each("b", URL, [9], Items())) == [9]
    assert [name[:8] for name in crawl.proof("all").pages] == ["a-000000", "a-000001", "b-000000"]


def test_no_worker_idles_at_the_end_of_a_pack(start):
    together = threading.Barrier(WORKERS, timeout=10)

    def fetch(item):
        together.wait()
        return [page(item)]

    assert numbers(start().each("a", URL, range(12 * WORKERS), fetch, pack=2)) == list(range(12 * WORKERS))


def test_every_failed_item_is_named_and_only_their_packs_are_asked_again(start):
    with pytest.raises(FetchError, match=r"a: 2 failed of 20: 3, 17\. The first: no 3") as caught:
        start().each("a", URL, range(20), Items({3, 17}), pack=2)
    assert caught.value.retryable
    again = Items()
    assert numbers(start().each("a", URL, range(20), again, pack=2)) == list(range(20))
    assert sorted(again.asked) == [2, 3, 16, 17]


def test_pages_of_other_items_or_another_signature_are_not_resumed(start):
    start().each("a", URL, [1, 2, 3, 4], Items(), pack=2)
    other = Items()
    assert numbers(start().each("a", URL, [1, 2, 3, 5], other, pack=2)) == [1, 2, 3, 5]
    start("new total").each("a", URL, [1, 2], other, pack=2)
    assert sorted(other.asked) == [1, 2, 3, 5]


def test_refusals_alone_are_not_worth_a_retry(start):
    with pytest.raises(RefusedError, match="1 failed of 3"):
        start().each("a", URL, range(3), Items({1}, RefusedError))


@pytest.mark.parametrize(("error", "says"), [(FetchError, "the rest were not tried"), (CredentialError, "^no 0$")])
def test_a_dead_server_or_a_refused_login_ends_the_list_early(start, error, says):
    items = Items(range(1000), error)
    with pytest.raises(error, match=says):
        start().each("a", URL, range(1000), items, pack=1)
    assert len(items.asked) <= MAX_FAILURES_IN_A_ROW + 5 * WORKERS


@pytest.mark.parametrize("pack", [1, 3])
def test_a_chain_resumes_after_its_last_page(start, pack):
    def counting(items):
        return lambda last: None if last and last.body == b"7" else items(int(last.body) + 1 if last else 0)[0]

    with pytest.raises(FetchError, match="no 5"):
        start().chain("c", counting(Items({5})), pack)
    again = Items()
    for _ in range(2):
        assert numbers(start().chain("c", counting(again), pack)) == list(range(8))
    assert again.asked == [5, 6, 7]


def test_a_chain_that_stands_still_is_refused_and_never_resumed(start):
    with pytest.raises(RefusedError, match="never end"):
        start().chain("c", lambda last: page(1))
    assert numbers(start().chain("c", lambda last: None if last else page(2))) == [2]


def test_a_few_bad_items_get_stand_ins_and_one_more_fails_the_stage(start):
    lapses = 2, lambda item: page(-item)
    with pytest.raises(FetchError, match="3 failed of 6"):
        start().each("items", URL, range(6), Items(failing=(1, 3, 5)), 2, lapses)
    assert numbers(start().each("items", URL, range(6), Items(failing=(1, 3)), 2, lapses)) == [0, -1, 2, -3, 4, 5]
