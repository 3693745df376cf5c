"""The air-quality page in Chromium, on figures that can be worked out by hand."""

from datetime import date

import pytest
from playwright.sync_api import expect

from tests.report.serving import build, serving
from tests.report.test_browser import browser as browser
from tests.report.test_browser import page as page
from tests.support.air import hours, ministry
from tests.support.lakes import new_lake


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    lake, first, last = new_lake(tmp_path_factory.mktemp("air")), date(2024, 6, 1), date(2024, 6, 16)
    with ministry() as server:
        server.serve(
            hours(first, date(2024, 6, 15), pm10=10, no2=4),
            hours(last, last, pm10=150, no2=4),
            hours(last, last, "OHRID", pm10=40)[:12],
        )
        server.run(lake.home, from_date=first, to_date=last)
    with serving(build(lake).folder) as address:
        yield address


def row(page, heading):
    return page.locator("tbody tr", has=page.locator("th", has_text=heading)).first.locator("td")


def test_each_view_shows_its_figures_and_unmeasured_is_not_zero(page):
    def view(name):
        page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()

    page.goto("air.html")
    expect(row(page, "CENTAR")).to_have_text(["150", "16 Jun, 23:00", "30", ""])
    view("Index")
    expect(row(page, "Fair")).to_contain_text(["12", "3.03"])
    view("Trends")
    expect(row(page, "2024")).to_contain_text(["1", "2", "19.4", "150"])
    view("Anomalies")
    expect(row(page, "16 Jun 2024")).to_have_text(["CENTAR", "PM10", "High", "3.75"])
    view("Stations")
    expect(row(page, "OHRID")).to_have_text(["West/Southwest", "3.13", "40", "40", "40", ""])
    page.get_by_label("Pollutant").select_option("no2")
    page.locator("#station").select_option("OHRID")
    expect(page.locator("tbody td")).to_have_text(["West/Southwest", "0", "unknown", "unknown", "unknown", ""])
