"""One entity of a bitemporal GraphQL register, such as Datafordeler's, read by cursor as of one instant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any

import orjson

from landbruget.clients.crawl import Crawl
from landbruget.clients.replies import BrokenError, CredentialError, DoubtfulError, excerpt, json_object, noted
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Download, Page, Pages, ProgressCallback, Proof, Reply, Session

LARGEST_PAGE, SMALLEST_PAGE = 1000, 125
PAGES_IN_A_PACK = 20

Position = dict[str, Any]
"""A page's `pageInfo`."""
START: Position = {"hasNextPage": True, "endCursor": None}


@dataclass(frozen=True)
class Entity(Download):
    """Downloads one entity of a register, page by page."""

    url: str
    layer: str
    """The register and its version, which follow `url` in the address."""
    name: str
    fields: str
    one_of: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Only rows that have one of these values in each of these fields."""
    instant: str = ""
    page_size: int = LARGEST_PAGE
    split_by: str = ""
    pieces: Sequence[str] = ()
    """Every value of the field `split_by`. Each has a cursor of its own, and they are read side by side."""

    def sample(self, session: Session) -> Sequence[Page]:
        return [self._page(session, 10, None, next(iter(self.pieces), ""))[0]]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl, rows, failed = Crawl(session, pages, lambda done, total: None), Counter[str](), Event()

        def read(piece: str) -> None:
            size, position = min(self.page_size, LARGEST_PAGE), Position()

            def following(last: Page | None) -> Page | None:
                nonlocal size, position
                # Only the last page of an interrupted download has not just been parsed.
                position = position or (_connection(last)["pageInfo"] if last else START)
                while position["hasNextPage"]:
                    try:
                        page, position = self._page(session, size, position["endCursor"], piece)
                    except BrokenError:
                        if size <= SMALLEST_PAGE:
                            raise
                        size //= 2
                    else:
                        rows[piece] += size
                        on_progress(sum(list(rows.values())), None)
                        return page
                return None

            try:
                if not failed.is_set():
                    crawl.chain(f"page{piece}", following, PAGES_IN_A_PACK)
            except BaseException:
                failed.set()
                raise

        with ThreadPoolExecutor(session.host(self.url).concurrency) as pool:
            list(pool.map(read, self.pieces or [""]))
        proof = crawl.proof(f"followed each cursor to its last page, as of {self.instant}; the server gives no total")
        return replace(proof, pages=tuple(sorted(proof.pages)))

    def _page(self, session: Session, size: int, cursor: str | None, piece: str) -> tuple[Page, Position]:
        arguments = {"first": size, "after": cursor, "registreringstid": self.instant, "virkningstid": self.instant}
        given = [f"{name}: {_literal(value)}" for name, value in arguments.items() if value]
        tests = [f"{self.split_by}: {{eq: {_literal(piece)}}}"] * bool(piece)
        if tests := tests + [f"{name}: {{in: {_literal(values)}}}" for name, values in self.one_of.items()]:
            given.append(f"where: {{{', '.join(tests)}}}")
        selection = f"pageInfo {{ hasNextPage endCursor }} nodes {{ {self.fields} }}"
        query = f"query {{ {self.name}({', '.join(given)}) {{ {selection} }} }}"
        address = f"{self.url.rstrip('/')}/{self.layer}"
        positions: list[Position] = []
        reply = session.post(
            address,
            json={"query": query},
            check=lambda reply: positions.append(_checked_position(reply)),
            explain=_explain,
            divisible=size > SMALLEST_PAGE,
        )
        return noted(reply, entity=self.name, instant=self.instant, after=cursor or ""), positions[-1]


def nodes(page: Page) -> list[dict[str, Any]]:
    """Return the rows in a page."""
    return _connection(page)["nodes"]


def _connection(page: Page) -> dict[str, Any]:
    return next(iter(orjson.loads(page.body)["data"].values()))


def _literal(value: object) -> str:
    return orjson.dumps(value).decode()


def _refuse_errors(document: Mapping[str, Any]) -> None:
    """Raise the errors in an answer. Rows may come beside the errors, but then some are missing."""
    if errors := document.get("errors"):
        said = excerpt(_literal(errors))
        if "DAF-AUTH" in said:
            raise CredentialError(f"The server refused the key: {said}. A new key may need 15 minutes.")
        raise DoubtfulError(f"Expected rows, but the server said: {said}. If it lasts, check the version in `layer`.")


def _checked_position(reply: Reply) -> Position:
    document = json_object(reply)
    _refuse_errors(document)
    data = document.get("data")
    match next(iter(data.values()), None) if isinstance(data, dict) else None:
        case {"nodes": list(), "pageInfo": {"hasNextPage": False} | {"hasNextPage": True, "endCursor": str()} as found}:
            return dict(found)
    raise FetchError("Expected rows and the position of the next page, but saw other JSON. Run again later.")


def _explain(reply: Reply) -> None:
    if reply.status in (404, 410):
        raise RefusedError(
            f"The server answered HTTP {reply.status}, so this version of the register may be retired. "
            "Set `layer` to the current one, under [sources.NAME.layers.PART] in settings.toml."
        )
