"""One bounded visit to a website, which obeys its robots.txt at every step."""

import heapq
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import httpx
from protego import Protego

from landbruget.charities.sources.feed import NothingThereError
from landbruget.charities.sources.websites.tables import HTML
from landbruget.clients import addresses
from landbruget.clients.http import MAX_REDIRECTS
from landbruget.readers import elements, html
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Host, Page, Reply, Session, UntrustedHost

AGENT = "landbruget"
MAX_PAGES = 50
MAX_DEPTH = 3
MAX_SITEMAPS = 3
MAX_LINKS = 2000
"""Taken from one page or sitemap."""
MAX_BYTES = 4 * 2**20
MAX_FAILED_PAGES = 3
MAX_PAUSES_SECONDS = 300
TIMEOUT_SECONDS = 20
ABSENT = tuple(status for status in range(400, 500) if status not in (408, 429))
MOVED = (301, 302, 303, 307, 308)
ZAKAT_PATHS = ("zakat", "donate/zakat", "giving/zakat", "zakaat", "donate", "ways-to-give")
GIVING = re.compile(r"zaka|donat|give|giving", re.IGNORECASE)
TELLING = re.compile(r"about|mission|program|work|impact|report|change|faq|history", re.IGNORECASE)
ROOT = re.compile(r"/(?:(?:index|home|default)\.\w+)?", re.IGNORECASE)
NOT_A_PAGE = re.compile(r"\.(?!(html?|php|aspx?)$)[a-z0-9]{2,4}$", re.IGNORECASE)


def start_of(website: str) -> httpx.URL | None:
    """Return a website's address, or None. Returns write it without a scheme, in capitals, or as words."""
    url = _joined(httpx.URL(), website.strip() if "://" in website else f"https://{website.strip()}")
    return url if url and re.fullmatch(r"localhost|[\w-]+(\.[\w-]+)+|[0-9a-f]*:[0-9a-f:]+", url.host) else None


def _joined(base: httpx.URL, link: str) -> httpx.URL | None:
    with suppress(httpx.InvalidURL, RefusedError, ValueError):
        url = addresses.parse(str(base.join(link.strip())))
        return url.copy_with(userinfo=b"", query=None, fragment=None, path=url.path)
    return None


def _site(url: httpx.URL) -> tuple[str, int | None]:
    return url.host.removeprefix("www."), url.port


class Visit:
    """The state of one visit: its robots.txt, its queue and its pages."""

    def __init__(self, session: Session, pause_seconds: float, allow_loopback: bool) -> None:
        self._session, self._pause, self._allow_loopback = session, pause_seconds, allow_loopback
        self._robots: dict[httpx.URL, Protego] = {}
        self._pages: list[Page] = []
        self._seen: set[httpx.URL] = set()
        self._queue: list[tuple[int, int, str]] = []

    def read(self, website: str) -> list[Page]:
        """Fetch the site's most telling pages, those about giving first."""
        if not (start := start_of(website)):
            raise NothingThereError("what is given as its website is no address")
        if addresses.is_loopback(start):
            self._pause = 0
        home, reply = self._home(start)
        # A charity with a page on somebody else's site does not speak through the rest of that site.
        is_guest = not ROOT.fullmatch((start if _site(start) == _site(home) else home).path)
        self._top = home.copy_with(path=f"{home.path.rstrip('/')}/" if is_guest else "/")
        self._follow(home, reply, 0)
        self._add(self._top, ZAKAT_PATHS, 1)
        self._add(self._top, self._sitemap(), 1)
        self._crawl(int(min(MAX_PAGES, MAX_PAUSES_SECONDS / max(self._pause, 1))) - 1)
        return self._pages

    def _home(self, url: httpx.URL) -> tuple[httpx.URL, Reply]:
        """Fetch the first page. Only the first page may move to another site."""
        for _ in range(MAX_REDIRECTS + 1):
            self._seen.add(url)
            if not (reply := self._get(url)):
                raise NothingThereError("its robots.txt forbids reading it")
            if reply.status in ABSENT:
                raise RefusedError(f"{url} answered HTTP {reply.status}. Check the address in the list.")
            if reply.status not in MOVED:
                return url, reply
            if not (moved := _joined(url, reply.headers.get("Location", ""))):
                break
            url = moved
        raise RefusedError(f"{url} redirects without end, or to no web address. Check the address in the list.")

    def _crawl(self, requests: int) -> None:
        failed = 0
        while self._queue and requests > 0:
            _, depth, link = heapq.heappop(self._queue)
            url = httpx.URL(link)
            try:
                if not (reply := self._get(url)):
                    continue
                self._follow(url, reply, depth)
            except FetchError:
                # Going on without a page about giving could lose the charity its zakat claim.
                if (failed := failed + 1) > MAX_FAILED_PAGES or GIVING.search(url.path):
                    raise
            requests -= 1

    def _follow(self, url: httpx.URL, reply: Reply, depth: int) -> None:
        if reply.status in MOVED:
            self._add(url, [reply.headers.get("Location", "")], depth)
        elif reply.status == 200 and "html" in reply.headers.get("Content-Type", "html"):
            with suppress(ReadError):
                links = html.parse(reply.body).xpath("//a/@href")
                self._pages.append(replace(reply, format=HTML))
                self._add(url, links, depth + 1)

    def _add(self, base: httpx.URL, links: Iterable[str], depth: int) -> None:
        for url in filter(None, (_joined(base, link) for link in islice(links, MAX_LINKS * (depth <= MAX_DEPTH)))):
            is_within = _site(url) == _site(self._top) and url.path.startswith(self._top.path)
            if is_within and url not in self._seen and not NOT_A_PAGE.search(url.path):
                self._seen.add(url)
                rank = 0 if GIVING.search(url.path) else 1 if TELLING.search(url.path) else 2
                # Deep pages go last, so that a hundred appeals do not crowd out the page on the mission.
                heapq.heappush(self._queue, (rank + 2 * url.path.strip("/").count("/"), depth, str(url)))

    def _sitemap(self) -> list[str]:
        maps, links = [*self._rules(self._top).sitemaps] or ["/sitemap.xml"], list[str]()
        for name in islice(maps, MAX_SITEMAPS):
            url = _joined(self._top, name)
            with suppress(FetchError, ReadError):
                if url and _site(url) == _site(self._top) and (reply := self._get(url)) and reply.status == 200:
                    root = elements.parse(reply.body)
                    self._pages.append(replace(reply, format="sitemap"))
                    found = [each.text for each in root.iterfind("{*}*/{*}loc") if each.text]
                    (maps if root.tag.endswith("sitemapindex") else links).extend(found)
        return links

    def _get(self, url: httpx.URL) -> Reply | None:
        """Fetch a page, or return None if robots.txt forbids it.

        A redirect is not followed, since its target may be forbidden.
        """
        if not self._rules(url).can_fetch(str(url), AGENT):
            return None
        return self._request(url, redirects=False)

    def _rules(self, url: httpx.URL) -> Protego:
        """Fetch robots.txt. A server error here fails the visit: only a file that is absent allows everything."""
        file = url.copy_with(path="/robots.txt")
        if file not in self._robots:
            reply = self._request(file, redirects=True)
            self._pages.append(replace(reply, format="robots"))
            self._robots[file] = rules = Protego.parse(
                decode(reply.body).lstrip("\ufeff") if reply.status == 200 else ""
            )
            self._pause = max(self._pause, rules.crawl_delay(AGENT) or 0)
            if self._pause > MAX_PAUSES_SECONDS:
                raise NothingThereError(f"its robots.txt asks for {self._pause:g} s between pages")
        return self._robots[file]

    def _request(self, url: httpx.URL, *, redirects: bool) -> Reply:
        limits = Host(1, 1 / self._pause if self._pause else None, TIMEOUT_SECONDS)
        untrusted, accept = UntrustedHost(limits, self._allow_loopback), ABSENT + MOVED
        try:
            return self._session.get(
                str(url), accept=accept, redirects=redirects, max_bytes=MAX_BYTES, untrusted=untrusted
            )
        except (httpx.InvalidURL, ValueError):
            raise RefusedError(f"{url} redirects to no web address. Check the address in the list.") from None
