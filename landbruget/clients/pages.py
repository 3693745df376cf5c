"""Resolves the links in a web site's pages."""

from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

import httpx

from landbruget.schema.feeds import Page


@lru_cache(maxsize=4096)
def own_link(base: str, link: str) -> str | None:
    """Return a link's full URL if it is on the host of `base`, whose scheme and port it always gets."""
    site = urlsplit(base)
    try:
        target = urlsplit(urljoin(base, link.strip()))
        # Spelt as a request records it, so that a link and the page that it leads to can be joined.
        address = str(httpx.URL(urlunsplit((site.scheme, site.netloc, target.path, target.query, ""))))
    except (httpx.InvalidURL, ValueError):
        return None
    return address if target.hostname == site.hostname else None


def resolved(page: Page, link: str | None) -> str | None:
    """Return a page's link in full, or as it stands if it leaves the host."""
    return (own_link(page.request, link) or link) if link else None
