"""Fetches a GeoServer layer in ranges of a whole-number key, for a server that cannot page it in order.

Each range is one response that states its own total, so an edit elsewhere in the layer moves no row out of reach.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from landbruget.clients import paging
from landbruget.clients.crawl import Crawl
from landbruget.clients.layers import Layer, allowance
from landbruget.clients.scans import Scan
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Page, Pages, ProgressCallback, Proof, Reply, Session

EVERY_KEY = range(2**31 - 1)


def keys_in(body: bytes, key: str) -> list[bytes]:
    """Return the whole numbers that a GML page holds in an attribute."""
    return re.findall(rb"%s>\s*(\d+)\s*<" % re.escape(key).encode(), body)


@dataclass(frozen=True)
class KeyRanges:
    """One download of a layer by ranges."""

    session: Session
    layer: Layer
    key: str

    def can_filter(self) -> bool:
        """Return whether the server obeys the filter, and counts what it selects."""
        try:
            return not self._ask(range(0), 1)[0].ids and bool(self._ask(EVERY_KEY, 1)[0].matched)
        except RefusedError:
            return False

    def download(self, pages: Pages, on_progress: ProgressCallback) -> Proof:
        """Fetch every range that holds rows."""
        planned = self._plan()
        if (counted := sum(planned.values())) < (total := self.layer.total or 0) - allowance(total):
            raise FetchError(
                f"The ranges of {self.key} hold {counted:,} rows, but the layer has {total:,}. Run again later."
            )
        crawl = Crawl(self.session, pages, on_progress, f"ranges of {self.key}")
        crawl.each("range", self.layer.url, sorted(planned, key=lambda keys: keys.start), self._pages, pack=1)
        return crawl.proof(f"in ranges of {self.key}, each as many rows as the server counted for it")

    def _plan(self) -> dict[range, int]:
        """Halve the ranges until each fits a page, and return those that hold rows, with their counts."""
        planned: dict[range, int] = {}
        waiting = [EVERY_KEY]
        with ThreadPoolExecutor(self.session.host(self.layer.url).concurrency) as pool:
            while waiting:
                counts = list(zip(waiting, pool.map(self._count, waiting), strict=True))
                planned |= {keys: rows for keys, rows in counts if 0 < rows <= self.layer.page_size}
                waiting = [half for keys, rows in counts if rows > self.layer.page_size for half in self._halves(keys)]
        return planned

    def _count(self, keys: range) -> int:
        scan, _ = self._ask(keys, 1)
        return scan.matched or len(scan.ids)

    def _pages(self, keys: range) -> list[Page]:
        """Fetch one range. It is halved if the server sends less than it counts."""
        scan, reply = self._ask(keys, self.layer.page_size)
        if not scan.ids and not scan.matched:
            return []
        if len(scan.ids) != scan.matched:
            return [page for half in self._halves(keys) for page in self._pages(half)]
        return [paging.as_page(self.layer, reply)]

    def _halves(self, keys: range) -> tuple[range, range]:
        if len(keys) < 2:
            raise RefusedError(f"The rows with {self.key} {keys.start} do not fit in one page. Raise `page_size`.")
        return keys[: len(keys) // 2], keys[len(keys) // 2 :]

    def _ask(self, keys: range, count: int) -> tuple[Scan, Reply]:
        scans = []

        def check(reply: Reply) -> None:
            scans.append(self.layer.scan(reply.body))
            if any(int(found) not in keys for found in keys_in(reply.body, self.key)):
                raise RefusedError(f"The server ignores a filter on {self.key}.")

        wanted = f"{self.key} >= {keys.start} AND {self.key} < {keys.stop}"
        params = {**self.layer.params(0, count), "startIndex": None, "sortBy": None, "cql_filter": wanted}
        reply = self.session.get(self.layer.url, params, check=check, explain=self.layer.explain)
        return scans[-1], reply
