"""The map in Chromium, and the options that let it ask other servers. Those are imitated on this machine."""

import gzip
import json
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
import shapely
from playwright.sync_api import expect
from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import write

from landbruget.export.tiles import write_tiles
from landbruget.lake.workspace import workspace
from landbruget.report.options import AddressLookup
from tests.report.reading import assert_usable
from tests.report.serving import Plain, build, plain_server
from tests.report.shown import TOWN, degrees
from tests.support import showcase
from tests.support.lakes import new_lake
from tests.support.showcase import PERSON, SCRIPT

MAP = "(await import('./pages/map/page.js')).drawing"


def drawn(page):
    expect(page).to_have_url(re.compile("at="))
    expect(page.locator("#hint")).not_to_be_empty()
    page.evaluate(f"async () => {{ const map = {MAP}; map.triggerRepaint(); await map.once('idle') }}")


def place_of(page, field):
    """Where on the map's canvas the field's middle should be."""
    script = f"async (point) => {{ const {{ x, y }} = {MAP}.project(point); return {{ x, y }} }}"
    return page.evaluate(script, degrees(showcase.outline(field).centroid))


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


def shapes(page, layer, name="id"):
    drawn(page)
    return set(
        page.evaluate(
            f"async () => {MAP}.queryRenderedFeatures({{ layers: ['{layer}'] }}).map((f) => f.properties.{name})"
        )
    )


def test_fields_have_their_legends_colours_in_every_year_and_unknown_has_none_of_them(page):
    page.goto("map.html")
    drawn(page)
    assert colour_of(page, "sprayed") == swatch(page, "Vinterhvede") != colour_of(page, "unsprayed")
    assert colour_of(page, "unsprayed") == swatch(page, "Afgrøde 1"), "its name is no crop's"
    expect(page.locator(".labels")).to_have_text("Åby")
    page.get_by_role("button", name="Sprøjtning").click()
    expect(page.locator("#legend")).to_contain_text("0,5–1 B/ha")
    drawn(page)
    assert colour_of(page, "sprayed") == swatch(page, "1–2")
    assert colour_of(page, "unsprayed") == swatch(page, "Ingen")
    red, green, blue = map(int, re.findall(r"\d+", colour_of(page, "unreported")))
    assert 130 < red < green < blue < min(red + 15, 225), "the greys of the hatching"
    assert_usable(page)
    page.get_by_label("Beskyttelse af boringer").check()
    assert shapes(page, "bnbo-zones-fill", "zone") == {True}
    expect(page.locator("#choose-year option")).to_have_text(
        [re.compile(year) for year in ("2025", "2024", "2022", "2021")]
    )
    page.get_by_label("År").select_option("2022")
    expect(page.locator("#panel")).to_contain_text("ukendt for alle marker i 2022")
    assert shapes(page, "fields-unknown") == {"sprayed"}


def test_a_field_opens_by_pointer_or_keyboard_and_its_address_restores_it(page):
    page.goto(f"index.en.html#cvr={PERSON}")
    expect(page.locator("#firm")).to_contain_text(f"In black: 1 field in 2025 of CVR {PERSON}")
    assert shapes(page, "firm") == {"unreported"}
    page.evaluate("location.hash = 'by=bnbo'")
    expect(page.locator("h1")).to_have_text("Fields near drinking water wells")
    drawn(page)
    page.locator("canvas").click(position=place_of(page, "sprayed"))
    figures, first = page.locator("#chosen td"), [SCRIPT, "20 ha", "Demo", "1.5 B/ha", "about 12.5 l", "30%", "unknown"]
    expect(figures).to_have_text(first)
    expect(page.locator("#chosen")).to_contain_text(re.compile("Estimate1 Aug 2024 to 31 Jul 2025.*Source: Styrelsen"))
    page.reload()
    expect(figures).to_have_text(first)
    assert shapes(page, "chosen") == {"sprayed"}
    page.keyboard.press("Escape")
    page.locator(".side summary").press("Enter")
    page.get_by_role("button", name="Crop 1").press("Enter")
    expect(page.locator("#chosen h2")).to_be_focused()
    expect(figures).to_contain_text(["15 ha", "0 B/ha", "0%"])
    page.go_back()
    expect(page.locator("#chosen")).to_be_hidden()
    page.go_back()
    expect(figures).to_have_text(first)


def test_a_tile_that_is_missing_is_an_error_and_not_empty_land(page):
    page.route("**/*.mvt", lambda route: route.fulfill(status=404))
    page.goto("map.en.html")
    expect(page.get_by_role("alert")).to_contain_text("fields or zones are missing")
    page.goto("about:blank")  # or more tiles would fail after the errors are cleared
    assert all("404" in error for error in page.errors)
    page.errors.clear()


class Services(Plain):
    """Answers as the address service was recorded to, and hosts a style."""

    def do_GET(self):
        url = urlsplit(self.path)
        hit = {"type": "husnummer", "id": "a-1", "titel": "Demovej 1, 9999 Åby", "vejnavn": "Demovej", "husnummer": "1"}
        replies = {
            "/husnumre/soeg": {"status": "ok", "beskrivelse": "", "fund": [hit]},
            "/husnumre/a-1": {
                "status": "ok",
                "husnummer": {"adgangspunkt": {"koordinater": {"x": 724533.07, "y": 6176026.84}}},
            },
            "/style": {"version": 8, "sources": {}, "layers": [{"id": "hosted", "type": "background"}]},
        }
        is_refused = parse_qs(url.query).get("tekst") == ["refused"]
        self.send_response(200)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(json.dumps({"status": "fejl"} if is_refused else replies[url.path]).encode())


@pytest.fixture
def copy(danish, site, tmp_path):
    shutil.copytree(danish.home.path, tmp_path / "home")
    return new_lake(tmp_path)


def test_addresses_and_a_hosted_base_map_can_be_switched_on(page, allowed, copy, tmp_path):
    with plain_server(tmp_path, Services) as services, plain_server(copy.home.path / "report") as address:
        build(copy, addresses=AddressLookup(services.rstrip("/")), base_map=f"{services}style")
        allowed += [services, address]
        page.goto(f"{address}map.en.html")
        drawn(page)
        assert page.evaluate(f"async () => {MAP}.getStyle().layers[0].id") == "hosted"
        page.goto(f"{address}index.en.html")
        page.get_by_role("searchbox").fill("refused")
        expect(page.get_by_role("alert")).to_contain_text("The address service does not answer")
        page.get_by_role("searchbox").fill("Demovej 1")
        page.get_by_role("button", name="Demovej 1, 9999 Åby").click()
        expect(page.locator("h1")).to_have_text("Demovej 1, 9999 Åby")
        point = [float(each) for each in re.search("point=(.*),(.*?)&", page.url.split("name")[0]).groups()]
        assert point == pytest.approx(degrees(shapely.Point(724533.07, 6176026.84)), abs=1e-5)


def test_a_base_map_in_a_file_is_served_with_the_site(page, allowed, copy, tmp_path):
    with workspace(copy.home) as (con, _):
        road = f"SELECT 'highway' AS kind, ST_GeomFromText('{TOWN.buffer(100).wkt}') AS geometry"
        write_tiles(con, road, "roads", tmp_path / "tiles")
    tiles = {zxy_to_tileid(*map(int, p.with_suffix("").parts[-3:])): p for p in (tmp_path / "tiles").rglob("*.mvt")}
    with write(tmp_path / "base.pmtiles") as writer:
        for number in sorted(tiles):
            writer.write_tile(number, gzip.compress(tiles[number].read_bytes()))
        bounds = {"min_lon_e7": 8 * 10**7, "min_lat_e7": 54 * 10**7, "max_lon_e7": 16 * 10**7, "max_lat_e7": 58 * 10**7}
        writer.finalize(
            {"tile_type": TileType.MVT, "tile_compression": Compression.GZIP, **bounds},
            {"vector_layers": [{"id": "roads"}]},
        )
    with plain_server(build(copy, base_map=tmp_path / "base.pmtiles").folder) as address:
        allowed.append(address)
        page.goto(f"{address}map.html")
        assert shapes(page, "base-roads", "kind") == {"highway"}
        expect(page.get_by_role("link", name="OpenStreetMap")).to_be_visible()
