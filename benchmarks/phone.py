"""Opens a national site on a throttled phone, with an empty cache, and times its pages and its search.

Without a graphics card Chromium draws the map on the CPU, so the map's time is an upper bound.
"""

import shutil
import time

from playwright.sync_api import Browser, Page, sync_playwright

NETWORK = {"offline": False, "latency": 170, "downloadThroughput": 9e6 / 8, "uploadThroughput": 9e6 / 8}
"""WebPageTest's 4G."""
SLOWDOWN = 4
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
VIEWS = {
    "front page": ("", ".sketch"),
    "place": ("place.html#point=9.4,56.2", ".answer"),
    "municipality": ("municipalities.html#code=0001", ".group"),
    "firm": ("companies.html#cvr=99000001", ".group"),
    "ranking": ("rankings.html", ".rank"),
    "map, its controls": ("map.html", "#legend"),
    "map, drawn": ("map.html", "#map[data-state=drawn]"),
}
QUERIES = ("s", "sondergaard", "lund by", "CVR 99000123", "skole", "zzz")
SEEN = """(sign) => new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`${sign} did not appear`)), 120000);
    const look = () => {
        if (!document.querySelector(sign)) return requestAnimationFrame(look);
        const files = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
        const sum = (size) => files.reduce((all, file) => all + file[size], 0);
        done([performance.now(), sum("transferSize"), sum("decodedBodySize")]);
    };
    look();
})"""
TYPED = """async (query) => {
    const [box, began] = [document.querySelector("#search"), performance.now()];
    box.value = query;
    box.dispatchEvent(new Event("input"));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}"""


def phone(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    page.set_default_timeout(300_000)
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", NETWORK)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    return page


def browse(address: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, "--enable-unsafe-swiftshader"]
        )
        for label, (path, sign) in VIEWS.items():
            page = phone(browser)
            page.goto(address + path, wait_until="commit")
            took, sent, unpacked = page.evaluate(SEEN, sign)
            print(f"{label:28} {took / 1000:6.1f} s {sent / 1000:6.0f} kB ({unpacked / 1000:.0f} kB uncompressed)")
            page.close()
        page = phone(browser)
        page.goto(address, wait_until="networkidle")
        began = time.monotonic()
        page.fill("#search", "CVR 99000001")
        page.wait_for_selector(".hits a")
        print(f"{'first search, with its index':28} {time.monotonic() - began:6.1f} s")
        for query in QUERIES:
            print(f"{f'search for {query}':28} {page.evaluate(TYPED, query):6.0f} ms", flush=True)
