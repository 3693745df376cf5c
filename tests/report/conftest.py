"""Chromium, and the sites that it is shown. A test also fails on a script error, or a request that leaves the site."""

import shutil
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.report import shown
from tests.report.serving import build, plain_server
from tests.support import showcase
from tests.support.lakes import new_lake

OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OPTIONS)


@pytest.fixture(scope="package")
def danish(tmp_path_factory):
    return shown.fill(showcase.synthetic(new_lake(tmp_path_factory.mktemp("shown"))))


@pytest.fixture(scope="package")
def site(danish):
    """The site's address, in a sub-folder of a plain web server."""
    folder = build(danish).folder
    with plain_server(folder.parent) as address:
        yield f"{address}{folder.name}/"


@pytest.fixture
def allowed(site):
    return [site]


@pytest.fixture(scope="package")
def phone(browser):
    """Returns a phone's screen for a site. Tests share it, since starting one costs more than most of them."""

    @cache
    def screen(site):
        page = browser.new_page(base_url=site, viewport={"width": 360, "height": 740})
        page.set_default_timeout(30_000)
        page.requested, page.errors = [], []
        page.context.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: page.errors.extend([message.text] * (message.type == "error")))
        return page

    return screen


@pytest.fixture
def page(browser, phone, site, allowed):
    page = phone(site)
    page.requested, page.errors = [], []
    yield page
    hacked, errors = page.evaluate("window.hacked"), list(page.errors)
    page.goto("about:blank")
    page.unroute_all()
    assert not hacked
    assert not errors
    assert [url for url in page.requested if not url.startswith((*allowed, "blob:", "data:"))] == []
