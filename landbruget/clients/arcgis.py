"""A layer of an ArcGIS REST service."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import unquote_plus

from landbruget.clients import paging
from landbruget.clients.layers import Layer
from landbruget.clients.redaction import CREDENTIAL, redact
from landbruget.clients.replies import BrokenError, CredentialError
from landbruget.clients.scans import esri_document, scan_esri
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.areas import Filter
from landbruget.schema.columns import EPSG
from landbruget.schema.feeds import Download, Page, Pages, Params, ProgressCallback, Proof, Session

Selection = dict[str, str]
EVERY_ROW = {"where": "1=1"}
ENVELOPE = {"geometryType": "esriGeometryEnvelope", "inSR": str(EPSG), "spatialRel": "esriSpatialRelIntersects"}
FEATURES = {"f": "json", "outFields": "*", "returnGeometry": "true", "outSR": str(EPSG)}
USUAL_CAP = 1000


@dataclass(frozen=True)
class ArcGis(Download):
    """A download of one layer of an ArcGIS REST service."""

    url: str
    """The service, ending in MapServer or FeatureServer."""
    layer: int | str
    """An id, or a name to find in the service's listing."""
    name: str | None = None
    """What the layer must be called. Ids get reassigned."""
    page_size: int = 2000
    only: Filter | None = None

    def __repr__(self) -> str:
        return f"ArcGis{(redact(self.url), self.layer, self.name, self.page_size)}"

    def layer_names(self, session: Session) -> list[str]:
        return [layer["name"] for layer in self._listing(session)]

    def count(self, session: Session) -> int | None:
        return _counter(session, self._find(session)[0], _selection(self.only))[1]

    def sample(self, session: Session) -> Sequence[Page]:
        return paging.sample(session, self._open(session))

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        return paging.download(session, lambda: self._open(session), pages, on_progress)

    def _open(self, session: Session) -> Layer:
        url, about = self._find(session)
        id_field = about.get("objectIdField") or next(
            (field["name"] for field in about["fields"] or () if field.get("type") == "esriFieldTypeOID"), None
        )
        if id_field is None:
            raise RefusedError(f"{redact(url)} has no object id to page by. Choose a feature layer.")
        rows = _selection(self.only)
        count, total = _counter(session, url, rows)
        abilities = about.get("advancedQueryCapabilities") or {}
        can_sort = abilities.get("supportsOrderBy", about.get("supportsAdvancedQueries", bool(abilities)))
        query = {**FEATURES, **rows, "orderByFields": id_field if can_sort else None}
        can_page = abilities.get("supportsPagination")
        select = _by_offset if can_page else _by_id_range(session, url, rows, id_field, total)
        return Layer(
            name=about["name"],
            url=url,
            format="esri",
            page_size=min(self.page_size, about.get("maxRecordCount") or USUAL_CAP),
            params=lambda start, size: {**query, **select(start, size)},
            scan=lambda body: scan_esri(body, id_field),
            total=total,
            recount=lambda: count(session, url, rows) if count else None,
            exact=count is _count,  # A list of ids may be capped without a word.
            order=None if can_page else f"in ranges of {id_field}",
        )

    def _find(self, session: Session) -> tuple[str, dict[str, Any]]:
        """The layer's query address and its description."""
        number = self.layer if isinstance(self.layer, int) else self._number(session, self.layer)
        about = _ask(session, self._address(f"/{number}"), "fields")
        found = about.setdefault("name", "")
        if self.name is not None and found.casefold() != self.name.casefold():
            raise RefusedError(
                f"Expected layer {number} of {redact(self.url)} to be {self.name!r}, but it is {found!r}. "
                "The ids have moved: name the layer instead."
            )
        return self._address(f"/{number}/query"), about

    def _listing(self, session: Session) -> list[dict[str, Any]]:
        """Return the service's layers, without the groups, which hold no rows."""
        return [layer for layer in _ask(session, self._address(""), "layers")["layers"] if not layer.get("subLayerIds")]

    def _number(self, session: Session, name: str) -> int:
        layers = self._listing(session)
        numbers = [layer["id"] for layer in layers if layer["name"].casefold() == name.casefold()]
        if len(numbers) != 1:
            similar = get_close_matches(name, [layer["name"] for layer in layers], 5, cutoff=0)
            raise RefusedError(
                f"Expected one layer called {name!r} at {redact(self.url)}, but found {len(numbers)}. "
                f"The nearest: {', '.join(map(repr, similar)) or 'none'}. Check the name, or give an id."
            )
        return numbers[0]

    def _address(self, path: str) -> str:
        """Return the address of a path in the service.

        A pasted URL may point at a layer or hold a filter. Only its service and credentials count.
        """
        base, _, query = self.url.strip().partition("?")
        service = re.sub(r"(/\d+(/query)?)?/*$", "", base, count=1)
        kept = [pair for pair in query.split("&") if CREDENTIAL.fullmatch(unquote_plus(pair.split("=")[0]))]
        return f"{service}{path}?{'&'.join(kept)}".removesuffix("?")


def _ask(session: Session, url: str, key: str, *, briefly: bool = False, **params: str) -> dict[str, Any]:
    """Fetch a JSON answer that has `key`. With `briefly`, an error in the answer is not retried for long."""
    query = {"f": "json", **params}
    reply = session.get(url, query, check=lambda reply: esri_document(reply.body, key), divisible=briefly)
    return esri_document(reply.body, key)


def _selection(only: Filter | None) -> Selection:
    """Return the parameters that select the rows."""
    if only is None:
        return EVERY_ROW
    if only.box:
        return {**EVERY_ROW, **ENVELOPE, "geometry": ",".join(map(str, only.box))}
    values = ", ".join("'" + value.replace("'", "''") + "'" for value in only.values)
    return {"where": f"{only.attribute} IN ({values})"}


def _count(session: Session, url: str, rows: Selection, briefly: bool = False) -> int:
    return int(_ask(session, url, "count", briefly=briefly, **rows, returnCountOnly="true")["count"])


def _ids(session: Session, url: str, rows: Selection, briefly: bool = False) -> list[int]:
    answer = _ask(session, url, "objectIds", briefly=briefly, **rows, returnIdsOnly="true")
    if answer.get("exceededTransferLimit"):
        raise RefusedError(f"{redact(url)} lists only some of its ids. Import the layer from a file instead.")
    return sorted(set(map(int, answer["objectIds"] or ())))


def _count_ids(session: Session, url: str, rows: Selection, briefly: bool = False) -> int:
    return len(_ids(session, url, rows, briefly))


def _counter(
    session: Session, url: str, rows: Selection
) -> tuple[Callable[[Session, str, Selection], int] | None, int | None]:
    """The first way of counting rows that the server supports, and its total. Old servers only list their ids."""
    for count in (_count, _count_ids):
        try:
            return count, count(session, url, rows, briefly=True)
        except CredentialError:
            raise
        except (BrokenError, RefusedError):
            continue
    return None, None


def _by_offset(start: int, count: int) -> Params:
    return {"resultOffset": start, "resultRecordCount": count}


def _by_id_range(
    session: Session, url: str, rows: Selection, id_field: str, total: int | None
) -> Callable[[int, int], Params]:
    ids = _ids(session, url, rows)
    selected = "" if rows["where"] == EVERY_ROW["where"] else f"{rows['where']} AND "
    if total not in (None, len(ids)):
        raise FetchError(f"{redact(url)} counts {total:,} rows but lists {len(ids):,} ids. Run again later.")

    def select(start: int, count: int) -> Params:
        if chosen := ids[start : start + count]:
            return {"where": f"{selected}{id_field}>={chosen[0]} AND {id_field}<={chosen[-1]}"}
        # Rows past the end of the list show that it was cut short.
        return {"where": f"{selected}{id_field}>={ids[-1] + 1}"} if ids else rows

    return select
