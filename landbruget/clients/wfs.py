"""A WFS 2.0 layer, and finding the form of request that its server accepts."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from html import escape
from typing import Literal

from landbruget.clients import ows, paging
from landbruget.clients.key_ranges import KeyRanges, keys_in
from landbruget.clients.layers import Layer
from landbruget.clients.redaction import redact
from landbruget.clients.replies import BrokenError, CredentialError
from landbruget.clients.scans import ROOT, Scan, scan_geojson, scan_gml
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.areas import Filter
from landbruget.schema.columns import CRS, EPSG
from landbruget.schema.feeds import Download, Page, Pages, Params, ProgressCallback, Proof, Reply, Session

# A pasted URL may carry these. A filter among them would pass a part of the layer off as the whole.
PASTED = dict.fromkeys(
    [
        *("typeName", "typeNames", "srsName", "outputFormat", "resultType", "acceptVersions", "sections"),
        *("count", "maxFeatures", "startIndex", "sortBy", "propertyName"),
        *("bbox", "filter", "cql_filter", "featureId", "resourceId", "storedQuery_id"),
    ]
)
NEEDS_SORTING = re.compile(r"natural order|primary key|manual sort", re.IGNORECASE)
BAD_FORMAT = re.compile(r"output ?format", re.IGNORECASE)
BAD_SORTING = re.compile(r"sort|property", re.IGNORECASE)
BAD_NAME = re.compile(r"type ?name|feature ?type|namespace|layer", re.IGNORECASE)
TIMED_ROWS = 500
REFUSAL = re.compile(r'"(.*)"')


@dataclass(frozen=True)
class Wfs(Download):
    """A download of one layer of a WFS."""

    url: str
    layer: str
    format: Literal["gml", "geojson"] = "gml"
    sort_by: str | None = None
    page_size: int = 10_000
    is_edited: bool = False
    """It changes during a download, and `sort_by` is a unique whole number. A row may then come twice."""
    only: Filter | None = None
    may_drift: bool = False
    """See `Layer.may_drift`."""

    def __repr__(self) -> str:
        return f"Wfs{(redact(self.url), self.layer, self.format, self.sort_by, self.page_size)}"

    def layer_names(self, session: Session) -> list[str]:
        reply = session.get(
            self.url,
            _request("GetCapabilities"),
            check=lambda reply: ows.layer_names(reply.body),
            explain=ows.explain,
        )
        return ows.layer_names(reply.body)

    def count(self, session: Session) -> int | None:
        accepted, total = self._negotiate(session)
        is_cap = total is not None and accepted._peek(session, total).ids
        return None if is_cap else total

    def sample(self, session: Session) -> Sequence[Page]:
        return paging.sample(session, self._open(session))

    def rows_a_second(self, session: Session, start: int) -> float:
        """Time a page that starts deep in the layer. Some servers take far longer over those than over the first."""
        layer = self._open(session)
        began = time.monotonic()
        reply = session.get(self.url, layer.params(start, min(self.page_size, TIMED_ROWS)), divisible=True)
        return len(layer.scan(reply.body).ids) / (time.monotonic() - began)

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        if not (self.is_edited and self.sort_by) or self.only:
            return paging.download(session, lambda: self._open(session), pages, on_progress)
        # An edited layer needs its order. If the server refuses to sort, or takes too long, ranges do without.
        try:
            opened = [self._open(session)]
            if opened[0].is_edited or not (ranges := KeyRanges(session, opened[0], self.sort_by)).can_filter():
                return paging.download(
                    session, lambda: opened.pop() if opened else self._open(session), pages, on_progress
                )
        except BrokenError:
            ranges = KeyRanges(session, replace(self, sort_by=None)._open(session), self.sort_by)
            if not ranges.can_filter():
                raise
        return ranges.download(pages, on_progress)

    def _open(self, session: Session) -> Layer:
        accepted, total = self._negotiate(session)
        order = f"sorted by {accepted.sort_by}" if accepted.sort_by else None
        if self.sort_by and not accepted.sort_by:
            order = f"unsorted, as the server would not sort by {self.sort_by}"
        return Layer(
            name=accepted.layer,
            url=self.url,
            format=accepted.format,
            page_size=self.page_size,
            params=accepted._params,
            scan=accepted._scan,
            total=total,
            recount=lambda: accepted._total(session),
            order=order,
            explain=ows.explain,
            is_edited=self.is_edited and (accepted.sort_by or "").lower() == (self.sort_by or "").lower(),
            is_sorted=accepted._is_sorted,
            may_drift=self.may_drift,
        )

    def _is_sorted(self, body: bytes) -> bool:
        """True if a GML page is in the order of its key, a whole number that the server may sort as text."""
        keys = keys_in(body, self.sort_by or "")
        return bool(keys) and keys in (sorted(keys, key=int), sorted(keys))

    def _params(self, start: int, count: int) -> Params:
        return _request(
            "GetFeature",
            typeNames=self.layer,
            srsName=CRS,
            outputFormat="application/json" if self.format == "geojson" else None,
            sortBy=self.sort_by,
            startIndex=start,
            count=count,
            **_filter(self.only),
        )

    def _scan(self, body: bytes) -> Scan:
        return scan_geojson(body) if self.format == "geojson" else scan_gml(body)

    def _peek(self, session: Session, position: int) -> Scan:
        def check(reply: Reply) -> None:
            if self.format == "geojson" and ROOT.match(reply.body):
                raise RefusedError('The server sent GML, as if to say "unknown output format".')
            self._scan(reply.body)

        reply = session.get(self.url, self._params(position, 1), check=check, explain=ows.explain)
        return self._scan(reply.body)

    def _total(self, session: Session) -> int | None:
        """The server's total, which may be a cap. The second row is asked for, to try paging as well."""
        second = self._peek(session, 1)
        if second.ids and second.matched is not None:
            return second.matched
        hits = _request("GetFeature", typeNames=self.layer, resultType="hits", **_filter(self.only))
        with suppress(RefusedError):
            reply = session.get(self.url, hits, check=lambda reply: scan_gml(reply.body), explain=ows.explain)
            return scan_gml(reply.body).matched
        return None

    def _negotiate(self, session: Session) -> tuple["Wfs", int | None]:
        """This layer as the server will give it, and its total."""
        tried = [self]
        while True:
            try:
                return tried[-1], tried[-1]._total(session)
            except CredentialError:
                raise
            except RefusedError as refusal:
                other = tried[-1]._alternative(session, refusal)
                if other in tried:
                    raise
                tried.append(other)

    def _alternative(self, session: Session, refusal: RefusedError) -> "Wfs":
        """Return the download to try after a refusal: with another sort key, format or layer name.

        The proof of completeness depends on neither the order nor the format.
        """
        quoted = REFUSAL.search(str(refusal))
        said = quoted[1].replace(self.layer.rpartition(":")[2], "") if quoted else ""
        if NEEDS_SORTING.search(said):
            return replace(self, sort_by=self._every_attribute(session))
        if BAD_FORMAT.search(said):
            return replace(self, format="gml")
        if self.sort_by and BAD_SORTING.search(said):
            return replace(self, sort_by=self._respelled_key(session))
        if BAD_NAME.search(said) and (offered := self._offered_name(session)) != self.layer:
            return replace(self, layer=offered)
        return replace(self, sort_by=self._respelled_key(session)) if self.sort_by else replace(self, format="gml")

    def _attributes(self, session: Session) -> list[str]:
        """Return the attributes that the layer can be sorted on, or none if the server does not list them."""
        request = _request("DescribeFeatureType", typeNames=self.layer, typeName=self.layer)
        with suppress(FetchError):
            return ows.attribute_names(session.get(self.url, request).body)
        return []

    def _respelled_key(self, session: Session) -> str | None:
        """Return the refused sort key in the server's own letter case, or None to give up the order."""
        spellings = [name for name in self._attributes(session) if name.lower() == (self.sort_by or "").lower()]
        return spellings[0] if spellings and self.sort_by not in spellings else None

    def _every_attribute(self, session: Session) -> str:
        """A sort key for a table that has none. Rows that tie on it differ in geometry at most."""
        if names := self._attributes(session):
            return ",".join(names)
        raise RefusedError(
            f"{redact(self.url)} pages {self.layer} only when sorted, and did not list its attributes. "
            "Give the source a unique attribute to sort by."
        )

    def _offered_name(self, session: Session) -> str:
        names = self.layer_names(session)
        if self.layer in names:
            return self.layer
        same = [name for name in names if _local(name) == _local(self.layer)]
        # Plandata serves its layers as views, with this ending.
        same = same or [name for name in names if name == f"{self.layer}_v"]
        if len(same) == 1:
            return same[0]
        close = get_close_matches(_local(self.layer), set(map(_local, names)), 5)
        similar = same or [name for name in names if _local(name) in close] or names[:5]
        raise RefusedError(
            f"{redact(self.url)} has no layer {self.layer}. The nearest of its {len(names)} layers: "
            f"{', '.join(map(repr, similar)) or 'none'}. Check the address and the year."
        )


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _filter(only: Filter | None) -> dict[str, str]:
    """Return a filter in the standard's own forms, since only GeoServer reads CQL."""
    if only is None:
        return {}
    if only.box:
        return {"bbox": ",".join([*map(str, only.box), f"urn:ogc:def:crs:EPSG::{EPSG}"])}
    attribute = f"<ValueReference>{escape(only.attribute)}</ValueReference>"
    tests = "".join(
        f"<PropertyIsEqualTo>{attribute}<Literal>{escape(value)}</Literal></PropertyIsEqualTo>" for value in only.values
    )
    tests = f"<Or>{tests}</Or>" if len(only.values) > 1 else tests
    return {"filter": f'<Filter xmlns="http://www.opengis.net/fes/2.0">{tests}</Filter>'}


def _request(name: str, **params: str | int | None) -> Params:
    return {"service": "WFS", "version": "2.0.0", "request": name, **PASTED, **params}
