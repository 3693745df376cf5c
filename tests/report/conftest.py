"""Chromium, and the sites that it is shown. A test also fails on a script error, or a request that leaves the site."""

import shutil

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
expect.set_options(timeout=12_000)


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


@pytest.fixture
def page(browser, site, allowed):
    """A phone's screen."""
    context = browser.new_context(base_url=site, viewport={"width": 360, "height": 740})
    context.set_default_timeout(30_000)
    page, requests, errors = context.new_page(), [], []
    context.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.extend([message.text] * (message.type == "error")))
    page.errors = errors
    yield page
    hacked = page.evaluate("window.hacked")
    context.close()
    assert not hacked
    assert not errors
    assert requests
    assert [url for url in requests if not url.startswith((*allowed, "blob:", "data:"))] == []
