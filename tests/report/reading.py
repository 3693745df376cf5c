"""Reads what a page shows, as a reader would."""

import csv
import io
import re

from axe_playwright_python.sync_playwright import Axe


def card(page, name):
    return page.locator(f'[data-card="{name}"]')


def figure(page, name):
    return page.locator(f'[data-figure="{name}"] .value')


def chart(page, name):
    return card(page, name).get_by_role("img")


def download(page, separator=","):
    """Return the rows of the spreadsheet in the open dialog."""
    with page.expect_download() as started:
        page.locator("dialog .primary").click()
    return list(csv.reader(io.StringIO(started.value.path().read_text("utf-8-sig")), delimiter=separator))


def assert_usable(page):
    """The page fits the screen, shows no gap in a text, and axe-core has no serious finding."""
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert not re.search(r"undefined|NaN|\bnull\b|\{\w+\}|\[object", page.inner_text("body"))
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []
