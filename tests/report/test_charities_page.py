"""The charities' site in Chromium."""

import pytest
from playwright.sync_api import expect

from landbruget.charities import CHARITIES, collection
from tests.report.reading import assert_usable, card
from tests.report.serving import build, plain_server
from tests.support.charities import crawl, listed_lake, narrate
from tests.support.lakes import values


@pytest.fixture
def charities(tmp_path, world, replicas):
    lake = listed_lake(tmp_path, world)
    crawl(lake, replicas, "propublica", "irs990", eins=["070000001"])
    collection.process(lake)
    narrate(lake, replicas, "baseline", model=None)
    CHARITIES.refresh(lake)
    return lake


@pytest.fixture
def site(charities):
    with plain_server(build(charities).folder) as address:
        yield address


def test_a_charity_is_listed_and_shown_with_the_score_that_gold_has(page, charities):
    ((name, low, high),) = values(charities, "SELECT name, score_low, score_high FROM gold.charities")
    assert low < high, "without its website, some facts are unknown"
    page.goto("")
    expect(card(page, "list").locator("tbody td").first).to_have_text(f"{low} to {high}")
    page.get_by_role("link", name=name).click()
    expect(page.locator(".stats dd").first).to_have_text(f"{low} to {high}")
    expect(card(page, "impact")).to_contain_text("unknown")
    assert_usable(page)
