"""Reads the stays of cattle and the use of antibiotics as columns. They are nine in ten of the register's rows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.denmark import fvst
from landbruget.denmark.sources.chr.asks import EARLIER_STAYS
from landbruget.denmark.sources.chr.tables import CATTLE_STAYS
from landbruget.readers.element_columns import elements, leaf_columns
from landbruget.readers.tree import Nodes, Tree
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Page, Records

ANSWER = "_answer"


def with_lists(
    table: str, starts: Records, counts: Sequence[int], answers: Mapping[int, Page]
) -> tuple[Records, Sequence[int]]:
    """Put each answer's list after the rows that start it, of which each page of the pack has `counts`.

    `answers` are the pages that may hold a list, by their place in the pack.
    """
    if not answers:
        return starts, counts
    listed = (_stays if table == CATTLE_STAYS.name else _antibiotics)(list(answers.values()))
    places = np.array(list(answers))[listed[ANSWER].to_numpy()]
    places = np.concatenate([np.arange(len(counts)).repeat(counts), places])
    rows = pa.concat_tables([starts.rows, listed.drop_columns(ANSWER)], promote_options="default")
    return Records(rows.take(places.argsort(kind="stable"))), np.bincount(places, minlength=len(counts)).tolist()


def _stays(pages: Sequence[Page]) -> pa.Table:
    columns, answer = _items(pages, "Enkeltdyrsoplysninger")
    is_filled = np.any([np.zeros(len(answer), bool), *(column.is_valid() for column in columns.values())], axis=0)
    left_on = pc.utf8_slice_codeunits(_column(columns, "DatoAfgaaet", answer).fill_null("9"), 0, 10)
    # A stay that goes on past an earlier window comes again in the next.
    ends = [fvst.asked(page)["PeriodeTil"] if page.format == EARLIER_STAYS else None for page in pages]
    is_due = pc.less_equal(left_on, pa.array(ends, pa.string()).take(answer)).fill_null(True)
    columns["BesaetningsNummer"] = _asked(pages, "BesaetningsNummer", answer)
    return _needing("CkrNr", columns, answer).filter(pc.and_(is_filled, is_due))


def _antibiotics(pages: Sequence[Page]) -> pa.Table:
    columns, answer = _items(pages, "Data")
    for name in ("CHRNummer", "DyreArtKode"):
        columns[name] = pc.coalesce(_column(columns, name, answer), _asked(pages, name, answer))
    return _needing("Aldersgruppekode", columns, answer)


def _items(pages: Sequence[Page], name: str) -> tuple[dict[str, pa.Array], Nodes]:
    """Return the elements of this name as columns, and the answer that each is in."""
    opening, bodies = b"<pack>", [decode(page.body).encode() for page in pages]
    tree = Tree(b"".join([opening, *bodies, b"</pack>"]), "XML")
    items, ends = elements(tree, name), len(opening) + np.cumsum(list(map(len, bodies)))
    return leaf_columns(tree, items), np.searchsorted(ends, tree.start[items])


def _asked(pages: Sequence[Page], name: str, answer: Nodes) -> pa.Array:
    return pa.array([fvst.asked(page)[name] for page in pages]).take(answer)


def _column(columns: Mapping[str, pa.Array], name: str, answer: Nodes) -> pa.Array:
    return columns.get(name, pa.nulls(len(answer), pa.string()))


def _needing(name: str, columns: Mapping[str, pa.Array], answer: Nodes) -> pa.Table:
    """Reject the rows without this attribute, which would else pass for the start of an answer."""
    is_blank = pc.equal(pc.utf8_trim_whitespace(_column(columns, name, answer).fill_null("")), "")
    return pa.table({**columns, "_problem": pc.if_else(is_blank, f"no {name}", None), ANSWER: answer})
