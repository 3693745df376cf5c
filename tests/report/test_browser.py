"""The report in Chromium. Every test also fails on a script error, or a request that leaves the site."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from pyproj import Transformer

from tests.report.serving import build, serving
from tests.support import showcase
from tests.support.lakes import new_lake
from tests.support.showcase import FORMULA, PERSON, SCRIPT, SCRIPT_FIRM

OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--enable-unsafe-swiftshader",
]
MAP = "(await import('./pages/map/page.js')).map"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OPTIONS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    lake = showcase.fill(showcase.synthetic(new_lake(tmp_path_factory.mktemp("shown"))))
    with serving(build(lake).folder) as address:
        yield address


@pytest.fixture
def page(browser, site):
    context = browser.new_context(base_url=site, viewport={"width": 1000, "height": 700})
    context.set_default_timeout(60_000)
    page, requests, errors = context.new_page(), [], []
    context.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.extend([message.text] * (message.type == "error")))
    yield page
    hacked = page.evaluate("window.hacked")
    context.close()
    assert not hacked
    assert not errors
    assert requests
    assert [url for url in requests if not url.startswith((site, f"blob:{site}", "data:"))] == []


def drawn(page):
    page.evaluate(f"async () => {{ const map = {MAP}; map.triggerRepaint(); await map.once('idle') }}")


def place_of(page, field):
    """Where on the map's canvas the field's middle should be."""
    point = Transformer.from_crs(25832, 4326, always_xy=True).transform(*showcase.outline(field).centroid.coords[0])
    return page.evaluate(f"async (point) => {{ const {{ x, y }} = {MAP}.project(point); return {{ x, y }} }}", point)


def colour_of(page, field):
    """As it was drawn, in the form that CSS gives."""
    script = f"""async ({{ x, y }}) => {{
        const map = {MAP}, copy = new OffscreenCanvas(1, 1).getContext("2d");
        const read = () => copy.drawImage(map.getCanvas(), -x, -y);
        await new Promise((done) => map.once("render", () => done(read())).triggerRepaint());
        return `rgb(${{copy.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")}})` }}"""
    return page.evaluate(script, {axis: round(at) for axis, at in place_of(page, field).items()})


def swatch(page, label):
    found = page.locator("#legend tr", has_text=label).locator(".swatch")
    return found.evaluate("(swatch) => getComputedStyle(swatch).backgroundColor")


def test_fields_have_their_legends_colours_and_unknown_has_none_of_them(page):
    page.goto("")
    drawn(page)
    assert colour_of(page, "sprayed") == swatch(page, "Vinterhvede") != colour_of(page, "unsprayed")
    assert colour_of(page, "unsprayed") == swatch(page, "Crop 1"), "its name is no crop's"
    page.get_by_role("button", name="Pesticides").click()
    drawn(page)
    assert colour_of(page, "sprayed") == swatch(page, "1 to 2 B/ha")
    assert colour_of(page, "unsprayed") == swatch(page, "None")
    red, green, blue = map(int, re.findall(r"\d+", colour_of(page, "unreported")))
    assert 130 < red < green < blue < min(red + 15, 225), "the greys of the hatching"
    page.get_by_role("button", name="Peat").click()
    expect(page.locator("#legend")).to_contain_text("unknown for every field of 2025. It needs the map of carbon-rich")


def test_a_click_gives_a_fields_figures_and_leads_to_its_company(page):
    page.goto("index.html#by=bnbo")
    drawn(page)
    expect(page.locator("h1")).to_have_text("Fields near drinking water wells")
    figures = page.locator("#chosen td")
    page.locator("canvas").click(position=place_of(page, "unsprayed"))
    expect(figures).to_have_text(["15 ha", "0 B/ha", "0%", "unknown"])
    expect(page.locator("#chosen h2")).to_have_text("Crop 1")
    page.locator("canvas").click(position=place_of(page, "sprayed"))
    expect(figures).to_have_text(["20 ha", "1.5 B/ha", "30%", "unknown"])

    page.evaluate(f"async () => {{ {MAP}.setZoom(4.5) }}")
    drawn(page)
    expect(page.locator("#hint")).to_contain_text("each square sums up")
    squares = page.evaluate(
        f"async () => {MAP}.querySourceFeatures('fields-2025', {{ sourceLayer: 'overview' }}).length"
    )
    assert squares > 0
    page.get_by_role("link", name="The company that farms it").click()
    expect(page.locator("#profile h1")).to_have_text(SCRIPT)


def test_a_profile_leads_to_the_firms_own_fields(page):
    page.goto(f"companies.html#cvr={PERSON}")
    page.get_by_role("link", name="Its fields on the map").click()
    expect(page.locator("#firm")).to_contain_text(f"In black: the field of CVR {PERSON}")
    drawn(page)
    outlined = f"async () => {MAP}.queryRenderedFeatures({{ layers: ['firm'] }}).map((f) => f.properties.field_id)"
    assert set(page.evaluate(outlined)) == {"unreported"}


def test_search_finds_by_any_spelling_or_number_but_never_by_a_persons_name(page):
    page.goto("companies.html")
    found = page.locator("#results a")
    expect(found).to_have_text([SCRIPT, FORMULA, f"CVR {PERSON}", "Søndergård Demo ApS"])
    for query, names in {
        "SOENDERGAARD aps": ["Søndergård Demo ApS"],
        "DK 99 00 00 58": [f"CVR {PERSON}"],
        "<script>": [SCRIPT],
        showcase.SECRETS[0]: [],
    }.items():
        page.get_by_role("searchbox").fill(query)
        expect(found).to_have_text(names)


def test_a_profile_charts_its_years_with_a_gap_for_the_unknown_one(page):
    page.goto(f"companies.html#cvr={SCRIPT_FIRM}")
    chart = page.locator(".chart", has_text="Farmed area")
    expect(chart.locator("title")).to_have_text(["2023: 20 ha", "2024: unknown", "2025: 20 ha"])
    expect(chart.locator("rect")).to_have_count(2)
    expect(page.locator("tr", has_text="Farmed area")).to_contain_text(re.compile(r"20 ha.*no\. 1 of 4.*2025.*fetched"))
    page.goto(f"companies.html#cvr={PERSON}")
    expect(page.locator("#profile")).to_contain_text("The name and address are withheld")
    page.goto("companies.html#cvr=constructor")
    expect(page.locator("#profile")).to_contain_text("No source names a company with that number")


def show_profile(page, facts):
    page.goto("companies.html")
    page.wait_for_selector("#results a")
    page.evaluate(
        """async (facts) => (await import("./static/dom.js")).show(
            document.querySelector("main"), (await import("./pages/companies/profile.js")).profile({}, facts))""",
        facts,
    )


def test_each_crop_of_a_profile_has_its_own_row_and_its_own_years(page):
    shared = {"section": "Land use", "figure": "crop_area_ha", "unit": "ha", "source": "fields"}
    grown = [("Rye", 2025, 7), ("Wheat", 2025, 20), ("Barley", 2024, 3), ("Rye", 2023, 5)]
    show_profile(page, [{**shared, "label": crop, "year": year, "value": area} for crop, year, area in grown])
    expect(page.locator("td.figure")).to_have_text(["7 ha", "20 ha", "3 ha"])
    expect(page.locator(".chart title")).to_have_text(["2023: 5 ha", "2024: unknown", "2025: 7 ha"])


def test_a_figure_from_an_extract_says_so_in_its_headline_and_its_chart(page):
    area = {"section": "Land", "figure": "area_ha", "label": "Farmed area", "unit": "ha", "source": "fields"}
    show_profile(page, [{**area, "year": 2025, "value": 7, "is_extract": True}, {**area, "year": 2024, "value": 90}])
    expect(page.locator(".stats .note")).to_contain_text("an extract")
    expect(page.locator(".chart title")).to_have_text(["2024: 90 ha", "2025†: 7 ha"])
    expect(page.locator(".chart figcaption")).to_contain_text("† an extract")


def test_a_ranking_narrows_to_a_municipality_and_an_empty_one_says_why(page):
    page.goto("rankings.html")
    expect(page.locator("#list td.number")).to_have_text(["20", "15", "10", "5"])
    page.get_by_label("Registered in").select_option("DEMO")
    expect(page.locator("#list a")).to_have_text([FORMULA, "Søndergård Demo ApS"])
    expect(page.locator("#list .rank")).to_have_text(["1", "2"])
    page.get_by_label("Ranked by").select_option("profit")
    expect(page.locator("#list")).to_contain_text("It needs silver.annual_reports")


def test_health_draws_a_tables_rows_over_time(page):
    page.goto("health.html")
    page.locator("select").select_option("silver.fields")
    expect(page.locator(".chart circle title")).to_have_text([re.compile(r": 1 $"), re.compile(r": 5 $")])


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        ("", "#legend table"),
        ("companies.html", "#results a"),
        (f"companies.html#cvr={SCRIPT_FIRM}", ".chart rect"),
        ("rankings.html", "#list a"),
        ("health.html", ".chart circle"),
    ],
)
def test_a_page_fits_a_phone_and_says_that_it_is_synthetic(page, path, sign):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(path)
    page.wait_for_selector(sign)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.evaluate("scrollTo(0, 10000)")
    expect(page.get_by_text("Every field, firm and figure here is invented")).to_be_in_viewport()
