"""Looks documents up by key in an Elasticsearch index, a batch at a time, without the state of a scroll."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from landbruget.clients.replies import DoubtfulError, excerpt, json_object, noted, notes
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Page, Paging, Reply, Session

MOST_HITS = 1000


@dataclass(frozen=True)
class Index:
    """An index, the field to look documents up by, and the fields to return."""

    path: str
    key: str
    source: tuple[str, ...] | bool = True
    """The paths to send of each document, or all."""

    def look_up(self, session: Session, url: str, keys: Sequence[str]) -> Iterator[Page]:
        """Yield the documents of these keys.

        Each page holds every document of the keys that it notes. A batch with too many hits is halved.
        """
        query = {"query": {"terms": {self.key: list(keys)}}, "size": MOST_HITS, "_source": self.source}
        reply = session.post(f"{url.rstrip('/')}/{self.path}/_search", json=query, check=_check)
        if _is_whole(orjson.loads(reply.body)["hits"]):
            yield noted(reply, keys=" ".join(keys))
        elif len(keys) > 1:
            yield from self.look_up(session, url, keys[: len(keys) // 2])
            yield from self.look_up(session, url, keys[len(keys) // 2 :])
        else:
            raise RefusedError(
                f"Expected all documents of one {self.key} in a reply, but {self.path} counts more than it sends. "
                "Check that the address is the right index."
            )


def hits(page: Page) -> list[dict[str, Any]]:
    """Return the documents in a page."""
    return orjson.loads(page.body)["hits"]["hits"]


def asked(page: Page) -> list[str]:
    """Return the keys that a page was asked for."""
    return notes(page).get("keys", "").split()


def paging(reply: dict[str, Any]) -> Paging:
    """Return what a saved reply says of the whole result. A search that gave up, or stopped counting, has no total."""
    found, shards = reply["hits"]["hits"], reply.get("_shards") or {}
    gave_up = reply.get("timed_out") or reply.get("terminated_early") or shards.get("failed")
    is_open = bool(gave_up) or (
        isinstance(total := reply["hits"].get("total"), dict) and total.get("relation") == "gte"
    )
    ids = frozenset(str(hit.get("_id") or hash(orjson.dumps(hit))) for hit in found)
    return Paging(len(found), None if is_open else _total(reply["hits"]), has_next=is_open, ids=ids)


def _total(found: dict[str, Any]) -> int | None:
    """Return the stated total of hits. Before version 7, the total is a plain number."""
    match found:
        case {"total": int(total) | {"value": int(total)}}:
            return total
    return None


def _is_whole(found: dict[str, Any]) -> bool:
    return len(found["hits"]) == _total(found)


def _check(reply: Reply) -> None:
    """Refuse an incomplete search.

    A search that ran out of time or lost a shard still answers 200, and its total counts only what it saw.
    """
    match json_object(reply):
        case {"error": error}:
            raise DoubtfulError(f"Expected hits, but the server said: {excerpt(str(error))}. Run again later.")
        case {"timed_out": True}:
            raise FetchError("The search timed out, so hits may be missing. Run again later.")
        case {"_shards": {"total": int(total), "successful": int(successful)}} if successful < total:
            raise FetchError(f"Only {successful} of {total} shards answered, so hits may be missing. Run again later.")
        case {"hits": {"total": int() | {"value": int()}, "hits": list()}}:
            return
    raise FetchError("Expected hits and their total, but saw other JSON. Check the address.")
