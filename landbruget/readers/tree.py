"""An XML or JSON document as arrays, so that a reader works on all its features at once."""

import codecs
import html
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import IO, Any, Literal

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree
from numpy.typing import NDArray

from landbruget.readers import scanners as scan
from landbruget.readers.strings import holding, rewrite, slices, stated_encoding, text
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode

Nodes = NDArray[Any]
Mask = NDArray[np.bool_]
Syntax = Literal["XML", "JSON"]

MAX_BYTES = 512 * 2**20
MAX_NODES = 2**24
WINDOW_BYTES = 16 * 2**20
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
XML_ENCODING = re.compile(rb"""\s*<\?xml[^<>]*\sencoding\s*=\s*["']([\w .:-]{1,40})["']""")
EXCEPTION_TEXT = re.compile(rb"<(?:\w+:)?(?:ExceptionText|ServiceException)(?:\s[^<>]*)?>(?:\s*<!\[CDATA\[)?([^<]+)")


class NotFeaturesError(ReadError):
    """A document of some other kind, as opposed to a broken collection of features."""


class Tree:
    """A parsed document.

    Nodes are numbered in document order from the root, 0. The node -1 stands for "none" and is null.
    """

    def __init__(self, body: bytes, syntax: Syntax, *, more_follows: bool = False, skipped: int = 0) -> None:
        """Parse a document.

        A window of a file may be cut short, and has `skipped` bytes of earlier features left out.
        """
        if len(body) > MAX_BYTES:
            raise ReadError(f"One page or feature is above the limit of {MAX_BYTES >> 20} MB. Split it.")
        self.encoding = _xml_encoding(body)
        self.body = body = decode(body).encode() if body.startswith(UTF16_MARKS) else body
        self.syntax = syntax
        self.data = np.frombuffer(body, np.uint8)
        first = len(codecs.BOM_UTF8) if body.startswith(codecs.BOM_UTF8) else 0
        # These are sized for the worst case, but memory that is never written to costs nothing.
        table = np.zeros((7, min(len(body) // 2 + 2, MAX_NODES) + 1), np.int32)
        if syntax == "XML":
            outcome, stop, count = scan.scan_xml(self.data, first, table)
        else:
            self._xy, self._spans = room_for_points(len(body))
            outcome, stop, count = scan.scan_json(self.data, first, table, self._xy, self._spans)
        cut_short = outcome == scan.BROKEN and stop > len(body) - len("<![CDATA[")
        if outcome != scan.WHOLE and not (more_follows and cut_short):
            raise self._refusal(outcome, stop, skipped)
        if outcome != scan.WHOLE:
            count = max(count - 1, 0)  # The last node may be cut in two.
        table = table[:, : count + 1]
        table[:, count] = -1, scan.NULL, 0, 0, 0, 0, 0
        self.parent = table[scan.PARENT].astype(np.intp)
        self.kind = table[scan.KIND].astype(np.int8)
        self.start, self.end, self.points = table[scan.START], table[scan.END], table[scan.POINTS]
        self.name_start = table[scan.NAME_START]
        self.names, self.name = self._intern(table[scan.NAME_START, :count], table[scan.NAME_END, :count])

    def _intern(self, starts: Nodes, ends: Nodes) -> tuple[pa.Array, Nodes]:
        """The distinct names, without XML prefixes, and the number of each node's name."""
        spelled = pa.concat_arrays([slices(self.data, starts, ends), pa.array([b""])]).dictionary_encode()
        names = text(spelled.dictionary, self.encoding)
        xml = self.syntax == "XML"
        names = pc.replace_substring_regex(names, "^[^:]*:", "") if xml else self._unescape(names)
        local = names.dictionary_encode()
        return local.dictionary, local.indices.to_numpy().astype(np.intp)[spelled.indices.to_numpy()]

    def named(self, names: Collection[str], nodes: Nodes | None = None) -> Mask:
        """Which of `nodes`, or of all nodes, have one of these names."""
        hit = pc.is_in(self.names, options=_one_of(*names)).to_numpy(zero_copy_only=False)
        if not hit.any():
            return np.zeros(len(self.name if nodes is None else nodes), np.bool_)
        return hit.take(self.name if nodes is None else self.name.take(nodes))

    def name_of(self, node: int) -> str:
        return self.names[self.name[node]].as_py()

    def marked(self, nodes: Nodes) -> Mask:
        mask = np.zeros(len(self.parent), np.bool_)
        mask[nodes] = True
        mask[-1] = False
        return mask

    def children(self, nodes: Nodes) -> Nodes:
        return np.flatnonzero(self.marked(nodes).take(self.parent))

    def child(self, nodes: Nodes, *names: str) -> Nodes:
        """For each of `nodes`, its JSON member or XML attribute of one of these names."""
        found = np.flatnonzero(self.named(names))
        found = found[self.marked(nodes)[self.parent[found]] & (self.kind[found] != scan.ELEMENT)]
        of_parent = np.full(len(self.parent), -1, np.int32)
        of_parent[self.parent[found]] = found
        if self.syntax == "JSON" and (of_parent[self.parent[found]] != found).any():
            raise ReadError(f'A JSON object has the key "{names[0]}" twice. Keep the one that is meant.')
        return of_parent[nodes].astype(np.intp)

    def find(self, *path: str) -> Nodes:
        """The JSON value at a path from the root, as an array of one node."""
        node = np.zeros(1, np.intp)
        for name in path:
            node = self.child(node, name)
        return node

    def above(self, nodes: Nodes, wanted: Mask) -> Nodes:
        """For each of `nodes`, the nearest wanted node among itself and its ancestors."""
        stops = wanted.copy()
        stops[-1] = True
        found = nodes.copy()
        climbing = np.flatnonzero(~stops.take(found))
        while len(climbing):
            found[climbing] = parents = self.parent.take(found.take(climbing))
            climbing = climbing[~stops.take(parents)]
        return found

    def raw(self, nodes: Nodes) -> pa.Array:
        """The content of nodes as it is spelled, without the quotes of a JSON string."""
        quoted = self.kind[nodes] == scan.STRING
        values = slices(self.data, self.start[nodes] + quoted, self.end[nodes] - quoted, self.kind[nodes] == scan.NULL)
        return text(values, self.encoding)

    def texts(self, nodes: Nodes) -> pa.Array:
        """The values of nodes, none of which may hold another. A JSON array or object stays JSON."""
        return self._unescape(self.raw(nodes), self.kind[nodes] == scan.STRING)

    def _unescape(self, values: pa.Array, strings: Mask | bool = True) -> pa.Array:
        try:
            if self.syntax == "XML":
                return rewrite(values, holding(values, b"&<\r"), _xml_texts)
            return rewrite(values, holding(values, b"\\") & strings, _json_strings)
        except (etree.XMLSyntaxError, orjson.JSONDecodeError):
            raise ReadError(f"A text holds an escape that {self.syntax} does not have. Get it anew.") from None

    def value(self, *path: str) -> Any:
        """The JSON value at a path from the root, in Python's terms."""
        (node,) = self.find(*path)
        if self.kind[node] == scan.NULL:
            return None
        try:
            return orjson.loads(text(pa.array([self.body[self.start[node] : self.end[node]]]))[0].as_py())
        except orjson.JSONDecodeError:
            raise ReadError(f'The member "{path[-1]}" is not valid JSON. Get the data anew.') from None

    def json_points(self) -> tuple[scan.Doubles, Nodes]:
        """Every coordinate pair of a JSON document, and where each node's pairs begin."""
        ends = np.cumsum(self.points)
        return settle(self.data, self._xy[: ends[-1]], self._spans), ends - self.points

    def _refusal(self, outcome: int, stop: int, skipped: int) -> ReadError:
        opening = self.body[:200].removeprefix(codecs.BOM_UTF8).lstrip().lower()
        if reported := reported_error(self.body):
            return reported
        if not opening:
            seen = "it is empty"
        elif opening.startswith((b"<!doctype html", b"<html")):
            seen = "it is a web page"
        elif outcome == scan.DOCTYPE:
            seen = "it has a DOCTYPE, which is refused because it can point to other files"
        elif outcome == scan.TOO_DEEP:
            seen = f"it is nested beyond the limit of {scan.MAX_DEPTH} levels"
        elif outcome == scan.TOO_MANY:
            seen = f"it holds more than the limit of {MAX_NODES:,} values in one page or feature"
        elif stop < len(codecs.BOM_UTF8) + 1:
            seen = "it begins as something else"
        elif stop >= len(self.body):
            seen = "it ends before the document does"
        else:
            line = self.body.count(b"\n", 0, stop) + 1
            seen = f"it is malformed at byte {skipped + stop:,}" + ("" if skipped else f", on line {line:,}")
        return ReadError(f"Expected features in {self.syntax}, but {seen}. Check the source and get it anew.")


def _xml_encoding(body: bytes) -> str | None:
    """What the XML declaration states. A byte order mark before it overrules it."""
    if not (stated := XML_ENCODING.match(body)):
        return None
    try:
        return stated_encoding(label := stated[1].decode())
    except (LookupError, UnicodeError):
        raise ReadError(f"The file says that its text is in {label!r}, which is unknown. Save it as UTF-8.") from None


@lru_cache(maxsize=256)
def _one_of(*names: str) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(pa.array(names, pa.string()))


def _xml_texts(values: list[str]) -> list[str]:
    return ["".join(etree.fromstring(f"<a>{value}</a>").xpath("text()")) for value in values]  # type: ignore[arg-type]


def _json_strings(values: list[str]) -> list[str]:
    return [orjson.loads(f'"{value}"') for value in values]


def server_error(message: object) -> ReadError:
    """Return the error for a server's own error message."""
    return ReadError(f"Expected features, but the server reported an error: {' '.join(str(message).split())[:300]}")


def reported_error(body: bytes) -> ReadError | None:
    """An OGC exception report, which can be the whole body or follow a half-written one."""
    found = EXCEPTION_TEXT.search(body[:65536] + body[-65536:])
    return server_error(html.unescape(text(pa.array([found[1]]))[0].as_py())) if found else None


def room_for_points(size: int) -> tuple[scan.Doubles, scan.Table]:
    """Allocate room for the points in so many bytes. A pair of numbers takes at least four."""
    return np.empty((size // 4 + 2, 2)), np.empty((size // 4 + 2, 2, 2), np.int32)


def settle(data: scan.Bytes, xy: scan.Doubles, spans: scan.Table) -> scan.Doubles:
    """Fill in the numbers that were too long for the scanner to round exactly."""
    hard = np.flatnonzero(np.isnan(xy))
    starts, ends = spans.reshape(-1, 2)[hard].T
    xy.reshape(-1)[hard] = slices(data, starts, ends).cast(pa.float64()).to_numpy()
    return xy


def windows(
    file: IO[bytes], syntax: Syntax, features_of: Callable[[Tree], Nodes], size: int | None = None
) -> Iterator[tuple[Tree, Nodes]]:
    """A document of any size as small ones, each with the nodes of the features that are whole in it.

    Each begins as the file does. Only the last holds what follows the features.
    """
    size = size or WINDOW_BYTES
    body, skipped = file.read(size), 0
    if body.startswith(UTF16_MARKS):
        body += file.read(MAX_BYTES)
    while more := file.read(max(size, len(body) // 2)):
        tree = Tree(body, syntax, more_follows=True, skipped=skipped)
        features = features_of(tree) if len(tree.parent) > 1 else np.zeros(0, np.intp)
        if len(features) > 1:
            yield tree, features[:-1]
            # An element opens one byte before its name, and a JSON value where its content does.
            opens = tree.name_start[features] - 1 if syntax == "XML" else tree.start[features]
            body = body[: opens[0]] + body[opens[-1] :]
            skipped += int(opens[-1] - opens[0])
        body += more
    tree = Tree(body, syntax, skipped=skipped)
    yield tree, features_of(tree)
