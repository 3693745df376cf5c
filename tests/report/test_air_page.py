"""The air-quality page in Chromium, on figures that can be worked out by hand."""

import re
from datetime import date

import pytest
from playwright.sync_api import expect

from landbruget.lake.lake import Lake
from tests.report.reading import assert_usable, card
from tests.report.serving import build, serving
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
    with serving(build(Lake(lake.home, "air_quality")).folder) as address:
        yield address


def row(page, heading):
    return page.locator("tbody tr", has=page.locator("th", has_text=heading)).first.locator("td")


def test_each_view_shows_its_figures_and_unmeasured_is_not_zero(page):
    def view(name):
        page.get_by_role("group", name="Views").get_by_role("button", name=name).click()

    page.goto("")
    expect(row(page, "CENTAR")).to_have_text(["150", "16 Jun, 23:00", "30", ""])
    assert_usable(page)
    view("Index")
    expect(row(page, "Fair")).to_contain_text(["12", "3.03"])
    view("Trends")
    expect(row(page, "2024")).to_contain_text(["1", "2", "19.4", "150"])
    expect(page.locator("#period")).to_contain_text("1 Jun 2024 to 16 Jun 2024")
    view("Anomalies")
    expect(row(page, "16 Jun 2024")).to_have_text(["CENTAR", "PM10", "High", "3.75"])
    view("Stations")
    expect(row(page, "OHRID")).to_have_text(["West/Southwest", "3.13", "40", "40", "40", ""])
    expect(card(page, "regions").get_by_role("img")).to_have_accessible_name(re.compile("OHRID: 40"))
    page.get_by_label("Pollutant").select_option("no2")
    page.get_by_label("Station", exact=True).select_option("OHRID")
    expect(page.locator("tbody td")).to_have_text(["West/Southwest", "0", "unknown", "unknown", "unknown", ""])


def test_another_period_can_be_chosen(page):
    page.goto("")
    page.get_by_label("To", exact=True).fill("2024-06-03")
    expect(page.locator("#period")).to_contain_text("1 Jun 2024 to 3 Jun 2024")
    expect(row(page, "CENTAR")).to_have_text(["10", "3 Jun, 23:00", "10", ""])
    page.get_by_label("To", exact=True).fill("2024-05-03")
    expect(page.locator(".notice")).to_have_text("Nothing was measured in this period.")
