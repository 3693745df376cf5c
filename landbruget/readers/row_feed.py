"""The base of feeds that pick their rows out of many small responses."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from landbruget.runtime.errors import naming
from landbruget.schema.feeds import Feed, Page, Records

Row = Mapping[str, object]


class RowFeed(Feed):
    """A feed that gives its rows as dictionaries.

    The clean step turns the rows of many responses into columns at once, which takes about as long as for one.
    """

    @abstractmethod
    def rows(self, table: str, page: Page) -> Iterable[Row]:
        """Pick a table's rows out of one response."""

    def may_fill(self, table: str, format: str) -> bool:
        """False if no page of this format gives the table a row, so that its packs need not be read again."""
        return True

    def read_pack(self, table: str, pages: Sequence[Page]) -> tuple[Records, Sequence[int]]:
        """Return the rows of several responses in order, and how many each has."""
        from landbruget.readers.rows import records

        picked = []
        for page in pages:
            with naming(page.request):
                picked.append(list(self.rows(table, page)))
        return records(chain.from_iterable(picked)), list(map(len, picked))

    def read(self, table: str, page: Page) -> Iterable[Records]:
        records, (count,) = self.read_pack(table, [page])
        return [records] if count else []
