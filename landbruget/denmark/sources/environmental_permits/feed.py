"""The list of sites, then each site's page, then each record's page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from urllib.parse import urlsplit

from landbruget.clients.crawl import Crawl, tolerated_failures
from landbruget.clients.pages import own_link, resolved
from landbruget.clients.replies import describe
from landbruget.denmark.sources.environmental_permits import search
from landbruget.denmark.sources.environmental_permits.tables import RECORD_PAGES, RECORDS, SITE_PAGES, SITES
from landbruget.engine.silver.merge import REPEAT
from landbruget.readers import html
from landbruget.readers.row_feed import Row, RowFeed
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import (
    UNANSWERED,
    Download,
    FetchContext,
    FetchPart,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Reply,
    Session,
)
from landbruget.schema.names import plain

SITE, RECORD, GONE = "site", "record", "gone"
MARKS = {SITE: b"dma-content-header", RECORD: b"<dl"}
"""What tells each kind of page from an error page."""
KINDS = {"tilsyn-tabel": "inspection", "haandhaevelse-tabel": "enforcement", "afgoerelser-tabel": "decision"}
MAX_UNREAD_SHARE = 0.01
MAX_UNREAD_PAGES = 3
PACK = 250


@dataclass(frozen=True)
class SiteList(Download):
    """The list alone, which is published even if the pages cannot be read."""

    url: str

    def sample(self, session: Session) -> Sequence[Page]:
        return [search.list_page(session, self.url, 1)]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl = Crawl(session, pages, on_progress)
        _listed_sites(crawl, session, self.url)
        return crawl.proof("the list was read until it showed no new site")


def _listed_sites(crawl: Crawl, session: Session, url: str) -> Iterator[Page]:
    """Fetch the list as one pack: half of it, resumed later, would have shifted."""
    return crawl.each(search.LIST, url, ["the sites"], lambda _: search.whole_list(session, url))


@dataclass(frozen=True)
class Sites(Download):
    """The pages of the listed sites, and of their records."""

    url: str

    def sample(self, session: Session) -> Sequence[Page]:
        listed = search.list_page(session, self.url, 1)
        sites = [_get(session, SITE, link) for link in self._followed(search.site_links(listed))[:1]]
        records = [_get(session, RECORD, link) for link in self._followed(_record_links(sites))[:1]]
        if not sites or any(page.format == GONE for page in (*sites, *records)):
            raise RefusedError("Expected a site's page and a record's, but the list leads to none. Check the address.")
        return [listed, *sites, *records]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl, read = Crawl(session, pages, on_progress), []

        def stage(kind: str, links: Iterable[str | None]) -> Iterator[Page]:
            """A few pages may have gone, be broken or lie on another host. More mean that the site has changed."""
            given, found = set(filter(None, links)), 0
            own, lapses = self._followed(given), (tolerated_failures(len(given)), partial(_unanswered, kind))
            for page in crawl.each(kind, self.url, own, lambda link: [_get(session, kind, link)], PACK, lapses):
                found += page.format == kind
                yield page
            if len(given) - found > max(MAX_UNREAD_PAGES, MAX_UNREAD_SHARE * len(given)):
                pages.abandon()
                raise RefusedError(
                    f"Expected a page for each of {len(given):,} {kind}s, but only {found:,} could be had from the "
                    "register's own host. Check the address."
                )
            read.append(f"{found:,} of {len(given):,} {kind} pages")

        listed = _listed_sites(crawl, session, self.url)
        sites = stage(SITE, (link for page in listed for link in search.site_links(page)))
        if not sum(page.format == RECORD for page in stage(RECORD, _record_links(sites))):
            pages.abandon()
            raise RefusedError("Expected records on the sites' pages, but found none. Correct the source.")
        return crawl.proof(f"the list was read until it showed no new site; {' and '.join(read)}")

    def _followed(self, links: Iterable[str | None]) -> list[str]:
        own = (link for link in links if link and own_link(self.url, link))
        return sorted(link for link in own if not urlsplit(link).path.lower().endswith(".pdf"))


def _get(session: Session, kind: str, link: str) -> Page:
    def check(reply: Reply) -> None:
        body = reply.body.lower()
        if reply.status == 200 and not (MARKS[kind] in body and b"</html>" in body):
            raise FetchError(f"Expected the whole page of a {kind}, but saw {describe(reply.body)}. Run again later.")

    reply = session.get(link, accept=(404, 410), check=check, within=urlsplit(link).hostname or "")
    return replace(reply, format=kind if reply.status == 200 else GONE)


def _unanswered(kind: str, link: str) -> Page:
    return Page(b"", link, datetime.now(UTC), UNANSWERED + kind)


def _record_links(sites: Iterable[Page]) -> Iterator[str | None]:
    return (_link(page, cells) for page in sites if page.format == SITE for _, cells in _listed_records(page))


@dataclass(frozen=True)
class Register(RowFeed):
    """The feed of the environmental register (DMA): its list of sites, and their pages."""

    url: str = "https://dma.mst.dk"

    has_independent_parts = True

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [
            FetchPart("list", SiteList(self.url), tables=(SITES.name,)),
            FetchPart("pages", Sites(self.url), tables=(SITE_PAGES.name, RECORDS.name, RECORD_PAGES.name)),
        ]

    def rows(self, table: str, page: Page) -> Iterable[Row]:
        kind, reader = READERS[table]
        if page.format == UNANSWERED + kind and table != RECORDS.name:
            key = "miljoeaktoerUrl" if kind == SITE else "record_url"
            return [{key: page.request, "_problem": UNANSWERED + page.request}]
        return reader(page) if page.format.startswith(kind) else []


def _sites(page: Page) -> Iterator[Row]:
    repeats = search.repeated_places(page)
    for place, (site, link) in enumerate(zip(search.sites(page), search.site_links(page), strict=True)):
        row = {**(site.pop("miljoeaktoer", None) or {}), **site, "miljoeaktoerUrl": link}
        codes = {each.get("knr") for each in row.get("ansvarligeMyndigheder") or ()} - {None, ""}
        problem = REPEAT if link and place in repeats else None
        yield {**row, "knr": codes.pop() if len(codes) == 1 else None, "_problem": problem}


def _site_page(page: Page) -> Iterator[Row]:
    root, facts = html.parse(page.body), dict[str, list[tuple[str, str]]]()
    for card in root.xpath(f"//div[.//dt]{html.with_class('card-body')}"):
        heading = str(card.xpath("normalize-space(preceding::text()[normalize-space()][1])"))
        facts.setdefault(heading, []).extend(html.definitions(card))
    yield {
        "miljoeaktoerUrl": page.request,
        "title": root.xpath(f"normalize-space(//div{html.with_class('dma-content-header')}//span)"),
        "facts": {heading: html.labelled(pairs) for heading, pairs in facts.items()},
    }


def _records(page: Page) -> Iterator[Row]:
    for kind, cells in _listed_records(page):
        texts = html.labelled((header, html.text(cell)) for header, cell in cells if header)
        yield {"miljoeaktoerUrl": page.request, "kind": kind, "record_url": _link(page, cells), "cells": texts}


def _record_page(page: Page) -> Iterator[Row]:
    root = html.parse(page.body)
    facts = html.labelled(html.definitions(root))

    def stated(number: str) -> str | None:
        texts = {text for label, text in facts.items() if re.fullmatch(f"{number}(nr|nummer)?", plain(label))}
        return texts.pop() if len(texts) == 1 else None

    document = root.xpath("string(//*[@id='hent-0']/descendant-or-self::*/@href)")
    yield {
        "record_url": page.request,
        "cvr": stated("cvr"),
        "chr": stated("chr"),
        "facts": facts,
        "document_url": resolved(page, document),
    }


def _listed_records(page: Page) -> Iterator[tuple[str, list[tuple[str, html.Element]]]]:
    for table in html.parse(page.body).xpath("//*[contains(@id, '-tabel')]"):
        if kind := KINDS.get(table.get("id")):
            yield from ((kind, cells) for cells in html.table_rows(table))


def _link(page: Page, cells: Sequence[tuple[str, html.Element]]) -> str | None:
    """It is in the column that has no header. Links in the others may lead to documents."""
    links = (link.get("href") for header, cell in cells if not header for link in cell.iter("a"))
    return resolved(page, next(filter(None, links), ""))


READERS = {
    SITES.name: (search.LIST, _sites),
    SITE_PAGES.name: (SITE, _site_page),
    RECORDS.name: (SITE, _records),
    RECORD_PAGES.name: (RECORD, _record_page),
}
