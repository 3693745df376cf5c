"""The Danish site's pages in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.lake.transaction import LakeTransaction
from landbruget.schema.areas import Area
from tests.report.reading import assert_usable, card, chart, download, figure
from tests.report.serving import build, plain_server
from tests.report.shown import SMALL_FIRMS, TOWN, degrees
from tests.support import showcase
from tests.support.lakes import add, only, values
from tests.support.showcase import FORMULA, FORMULA_FIRM, PERSON, PLAIN_FIRM, SCRIPT, SCRIPT_FIRM

POINT = "{:.6f},{:.6f}".format(*degrees(TOWN))
PAGES = {
    # Each kind of page, something on it, and what that says in Danish and in English.
    "index.html": (".hero .stats", "Marker4", "Fields4"),
    f"place.html#point={POINT}": (".answer", "lå der 2 marker inden for 500 m", "were 2 fields within 500 m"),
    "municipalities.html#by=farmed_ha&year=2025": (".card tbody", "Demo45 ha", "Demo45 ha"),
    "municipalities.html#code=0147": ('[data-card="sites"]', "Skole ved Åby111", "School near Åby111"),
    "companies.html": (".search [role=status]", "13 resultater", "13 results"),
    f"companies.html#cvr={SCRIPT_FIRM}&year=2024": ('[data-figure="area_ha"]', "1.234,5 ha", "1,234.5 ha"),
    f"groups.html#cvr={FORMULA_FIRM}": ('[data-figure="area_ha"]', "Dyrket areal20 ha", "Farmed area20 ha"),
    "rankings.html": (".coverage", "I alt er 4 virksomheder rangeret", "In all, 4 firms are ranked"),
    "methods.html": ("#sources table", "Markkort", "Declared crop fields"),
    "downloads.html": ("#view", "13 rækker", "13 rows"),
    "health.html": ("#sources", "Fra kilderne", "From the sources"),
}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: re.sub(r"=.*", "", path))
def test_a_page_is_danish_fits_a_phone_and_keeps_its_view_in_english(page, path):
    where, danish, english = PAGES[path]
    page.goto(path)
    expect(page.locator(where)).to_contain_text(danish)
    assert_usable(page)
    page.get_by_role("link", name="English").click()
    expect(page.locator(where)).to_contain_text(english)
    page.evaluate("scrollTo(0, 10000)")
    expect(page.get_by_text("Synthetic data.")).to_be_in_viewport()


def test_search_finds_places_and_firms_by_any_spelling_but_never_a_persons_name(page):
    page.goto("index.en.html")
    found = page.locator(".hits b")
    for query, names in {
        "Sondergaard": ["Søndergård Demo ApS"],
        "CVR-nr. 99000058": [f"CVR {PERSON}"],
        "aps SOENDERGAARD": ["Søndergård Demo ApS"],
        "DK 99 00 00 58": [f"CVR {PERSON}"],
        "aaby": ["Åby", "School near Åby, Demo"],
        "<script>": [SCRIPT],
        showcase.SECRETS[0]: [],
    }.items():
        page.get_by_role("searchbox").fill(query)
        expect(found).to_have_text(names)
    page.get_by_role("searchbox").fill("lille")
    page.get_by_role("button", name="Show more").click()
    expect(found).to_have_count(len(SMALL_FIRMS))
    page.get_by_role("searchbox").fill("9999")
    expect(found).to_have_text(["Åby"])
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("4 fields within 2,000 m")


def test_a_place_lists_its_fields_by_distance_and_keeps_unknown_apart(page):
    page.goto(f"place.en.html#point={POINT}&within=1000")
    distances = [TOWN.distance(showcase.outline(name)) for name in showcase.FIELDS]
    expect(page.locator(".fields .badge")).to_have_text(
        ["Sprayed (est.)", "Reported none", "Unknown", "Sprayed (est.)"]
    )
    shown = [float(text.split()[0]) for text in page.locator(".distance").all_inner_texts()]
    assert shown == pytest.approx(distances, abs=1.5)
    page.locator(".fields summary").first.press("Enter")
    expect(page.locator(".field-facts td")).to_have_text(
        [SCRIPT, "20 ha", "Demo", "1.5 B/ha", "about 12.5 l", "30%", "unknown"]
    )
    expect(page.locator(".field-facts")).to_contain_text("Estimate1 Aug 2024 to 31 Jul 2025")
    page.reload()
    expect(page.locator(".field-facts")).to_be_visible()
    page.get_by_label("Year").select_option("2021-others")
    expect(card(page, "products")).to_contain_text("Demomiddel1")
    expect(page.locator(".notice")).to_contain_text("Landbruget.dk's estimate")


def test_a_profile_shows_one_year_of_a_farm_and_tells_none_from_unknown(page, danish):
    page.goto(f"companies.en.html#cvr={SCRIPT_FIRM}")
    ((hectares,),) = values(
        danish, f"SELECT area_ha FROM gold.company_profiles WHERE cvr = '{SCRIPT_FIRM}' AND year = 2025"
    )
    expect(figure(page, "area_ha")).to_have_text(f"{hectares:g} ha")
    expect(card(page, "land-use").locator("tbody tr")).to_have_text(["Vinterhvede20 ha"])
    expect(figure(page, "peat_co2e_t")).to_have_text("at least 55.5 t CO₂e")
    expect(chart(page, "land")).to_have_accessible_name(re.compile("2022: 20.ha; 2023: unknown; 2024: 1,234.5.ha"))
    expect(chart(page, "land-use")).to_have_accessible_name(re.compile("Vinterhvede.*2023: unknown; 2024: 0.ha"))
    chart(page, "land").scroll_into_view_if_needed()
    bars = "() => window.Chart?.getChart(document.querySelector('canvas'))?.data.datasets[0].data"
    expect(chart(page, "land")).to_have_attribute("width", re.compile(r"\d"))
    assert page.evaluate(bars) == [20, None, 1234.5, 20]
    page.get_by_label("Year", exact=True).select_option("2024")
    expect(figure(page, "crop_area_ha:Vinterrug")).to_have_text("1,234.5 ha")
    page.go_back()
    expect(figure(page, "area_ha")).to_have_text("20 ha")

    page.goto(f"companies.en.html#cvr={PLAIN_FIRM}")
    expect(card(page, "owners").locator("td")).to_have_text(["66.67–89.99%", "unknown"])
    page.goto(f"companies.en.html#cvr={PERSON}")
    expect(page.locator("#view")).to_contain_text("The name and address are withheld")
    page.goto("companies.en.html#cvr=constructor")
    expect(page.locator(".notice")).to_have_text("No source names a firm with that number.")


def test_a_municipality_has_the_figures_of_gold(page, danish):
    page.goto("municipalities.en.html#code=0101")
    query = "SELECT farmed_ha, fields FROM gold.land_by_municipality WHERE municipality_code = '0101' AND year = 2025"
    ((hectares, fields),) = values(danish, query)
    expect(figure(page, "farmed_ha")).to_have_text(f"{hectares:g} ha")
    expect(figure(page, "fields")).to_have_text(f"{fields}")
    expect(figure(page, "intakes_above_percent")).to_have_text("25%")
    expect(card(page, "firms").locator("tbody tr")).to_have_text(["Søndergård Demo ApS5 ha"])
    page.goto("municipalities.en.html#code=0999")
    expect(page.locator(".notice")).to_have_text("We have no figures for this municipality.")


def test_a_firms_figure_has_its_own_years_rank_and_the_day_of_its_source(page):
    # In 2025 the four firms have 20, 15, 10 and 5 ha.
    page.goto(f"companies.html#cvr={FORMULA_FIRM}&year=2025")
    area = page.locator('[data-figure="area_ha"]')
    expect(area).to_contain_text("nr. 2 af 4")
    expect(page.locator("[data-card]", has=area)).to_contain_text(re.compile(r"hentet \d+\. \w+\.? \d{4}"))


def test_a_ranking_tells_close_values_apart_and_an_empty_one_says_why(page):
    page.goto("rankings.en.html#ranking=area_ha&year=2024")
    expect(page.locator(".value")).to_have_text(["1,234.500 ha", "7.002 ha", "7.001 ha"])
    page.get_by_label("Registered in").select_option("0147")
    expect(page.locator("tbody a")).to_have_text([FORMULA, "Søndergård Demo ApS"])
    expect(page.locator(".rank")).to_have_text(["1", "2"])
    page.get_by_label("Registered in").select_option("0999")
    expect(page.locator(".notice")).to_contain_text("No firms here")
    page.get_by_label("Ranked by").select_option("profit")
    expect(page.locator(".notice")).to_contain_text("We have this figure for no firm")


def test_a_card_can_be_downloaded_cited_and_embedded(page, site):
    page.goto("")
    page.get_by_role("button", name="Hent og citér").click()
    expect(page.get_by_label("Link")).to_have_value(f"{site}municipalities.html#by=farmed_percent&year=2025")
    page.goto("rankings.html#ranking=area_ha&year=2024")
    page.get_by_role("button", name="Hent og citér").click()
    assert_usable(page)
    citation = page.get_by_label("Kildehenvisning").input_value()
    assert re.search(
        r"Opdigtede data.*Dyrket areal.*2024\. Kilde: Markkort \(Styrelsen .*hentet \d+\. \w+\.? \d{4}", citation
    )
    rows = download(page, ";")
    assert [row[:3] + row[4:6] for row in rows[1:3]] == [
        ["1", SCRIPT_FIRM, SCRIPT, "1234,5", "ha"],
        ["2", FORMULA_FIRM, f"'{FORMULA}", "7,002", "ha"],
    ]
    assert [citation] in rows
    code = page.get_by_label("Kode til at indlejre").input_value()
    page.route("**/article", lambda route: route.fulfill(body=code, content_type="text/html; charset=utf-8"))
    page.goto("article")
    frame = page.frame_locator("iframe")
    expect(frame.locator(".value").first).to_have_text("1.234,500 ha")
    expect(frame.get_by_text("Opdigtede data.")).to_be_visible()
    expect(frame.locator("select, .masthead").filter(visible=True)).to_have_count(0)


def test_the_pages_of_an_empty_lake_say_that_nothing_is_published(page, allowed, lake):
    with plain_server(build(lake).folder) as address:
        allowed.append(address)
        for name in ("index", "place", "map", "municipalities", "companies", "rankings", "downloads", "health"):
            page.goto(f"{address}{name}.html")
            expect(page.locator(".notice")).to_contain_text("endnu ikke")


def test_a_lake_for_one_area_says_so_and_claims_no_national_rank(page, allowed, lake):
    lemvig = Area("Lemvig", (500_000, 6_200_000, 540_000, 6_240_000))
    with LakeTransaction(lake) as transaction:
        for table in ("silver.fields", "gold.field_environment"):
            add(transaction, table, showcase.fields(), partition="2025", complete=False, areas=(lemvig,))
        transaction.commit("test")
    enrich(only(*(model for model in DENMARK.models if model.table.short_name in showcase.BUILT)), lake)
    with plain_server(build(lake).folder) as address:
        allowed.append(address)
        page.goto(f"{address}place.en.html#point=12,55.5")
        expect(page.locator(".notice")).to_contain_text(["only for Lemvig", "there may be more fields here"])
        page.goto(f"{address}rankings.en.html#ranking=area_ha")
        expect(card(page, "list")).to_contain_text("its ranks are not national")


def test_data_that_fails_to_load_says_so_and_can_be_tried_again(page):
    page.route("**/cells/*", lambda route: route.fulfill(status=503))
    page.goto(f"place.en.html#point={POINT}")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    page.unroute("**/cells/*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".answer")).to_contain_text("2 fields")
    assert all("503" in error for error in page.errors)
    page.errors.clear()
