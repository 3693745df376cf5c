import itertools
import json
import random
import re
import threading
import uuid
from dataclasses import dataclass, field, replace

import pytest

from landbruget.clients.wfs import Wfs
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Host

both_formats = pytest.mark.parametrize("format", ["gml", "geojson"])
SCHEMA = b"""<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema"><xsd:complexType><xsd:sequence>
<xsd:element name="the_geom" type="gml:MultiSurfacePropertyType"/><xsd:element name="n" type="xsd:int"/>
<xsd:element name="crop" type="xsd:string"/></xsd:sequence></xsd:complexType></xsd:schema>"""


def report(text, code="InvalidParameterValue"):
    return (
        '<ows:ExceptionReport xmlns:ows="http://www.opengis.net/ows/1.1">'
        f'<ows:Exception exceptionCode="{code}"><ows:ExceptionText>{text}</ows:ExceptionText>'
        "</ows:Exception></ows:ExceptionReport>"
    ).encode()


@dataclass
class Fake:
    """A WFS whose features are the numbers in `rows`. It sends ISO-8859-1 under a UTF-8 label."""

    rows: list = field(default_factory=lambda: list(range(95)))
    cap: int = 10**9
    total: str = "true"  # or "capped" or "unknown"
    identify: object = "Marker.{}".format
    select: object = lambda rows, start, count: rows[start : start + count]
    spoil: object = lambda query, body: body

    def __call__(self, request):
        query = request.query
        if query["request"] == "GetCapabilities":
            names = ("ms:Marker_2023", "ms:Marker_2022", "ms:Vandløb")
            types = "".join(f"<FeatureType><Name>{name}</Name></FeatureType>" for name in names)
            return f"<WFS_Capabilities>{types}</WFS_Capabilities>".encode("latin-1")
        if query["request"] == "DescribeFeatureType":
            return self.spoil(query, SCHEMA)
        matched = {"true": len(self.rows), "capped": min(len(self.rows), self.cap)}.get(self.total, self.total)
        rows = self.select(self.rows, int(query.get("startindex", 0)), min(int(query.get("count", 0)), self.cap))
        write = self.geojson if "outputformat" in query else self.gml
        return self.spoil(query, write(rows, matched).encode("latin-1"))

    def gml(self, rows, matched):
        members = "".join(
            f"<wfs:member><m:Marker{f' gml:id={json.dumps(self.identify(n))}' if self.identify else ''}>"
            f'<m:crop>Vårbyg</m:crop><m:n>{n}</m:n><m:g><gml:Point gml:id=".{position}"/></m:g>'
            "</m:Marker></wfs:member>"
            for position, n in enumerate(rows)
        )
        return (
            f'<?xml version="1.0" encoding="UTF-8"?><wfs:FeatureCollection numberMatched="{matched}" '
            f'numberReturned="{len(rows)}" next="http://elsewhere.invalid/">{members}</wfs:FeatureCollection>'
        )

    def geojson(self, rows, matched):
        features = [
            {"type": "Feature", "geometry": {"coordinates": [n, 0]}, "properties": {"crop": "Vårbyg"}}
            | ({"id": self.identify(n)} if self.identify else {})
            for n in rows
        ]
        return json.dumps({"features": features, "numberMatched": matched}, ensure_ascii=False)


@pytest.fixture
def fetch(serve, session, pages):
    """Downloads from a fake, and gives the numbers in the proven pages. `fetch.proof` is the last proof."""
    server = serve(lambda request: run.fake(request))

    def run(fake, layer="Marker:Marker_2023", query="", session=session, page_size=20, **options):
        run.fake, run.told, run.seen = fake, [], server.seen
        server.seen.clear()
        wfs = Wfs(server.url + query, layer, page_size=page_size, **options)
        run.proof = wfs.fetch(session, pages, lambda *progress: run.told.append(progress))
        bodies = b"".join(pages.get(name).body for name in run.proof.pages)
        numbers = [int(n) for n in re.findall(rb'(?:<m:n>|"coordinates": \[)(\d+)', bodies)]
        assert run.proof.rows == len(numbers)
        return numbers

    return run


@pytest.fixture
def serial(connect):
    return connect({"127.0.0.1": Host(concurrency=1)})


ALL = list(range(95))


def at(start, answer, times=10**9):
    """Spoils the page that starts at a row, so many times."""
    calls = itertools.count()

    def spoil(query, body):
        is_hit = query.get("startindex") == str(start) and next(calls) < times
        return answer(body) if is_hit else body

    return spoil


@both_formats
def test_a_layer_comes_whole_in_metres_with_few_requests(fetch, pages, format):
    assert fetch(Fake(), format=format) == ALL
    assert {(page.format, page.crs) for page in pages.kept.values()} == {(format, "EPSG:25832")}
    assert {request.query["srsname"] for request in fetch.seen} == {"EPSG:25832"}
    assert fetch.proof.how == "95 distinct ids; equal to the server's total before and after"
    assert fetch.told[-1] == (95, 95)
    assert len(fetch.seen) == 5 + 4


@pytest.mark.parametrize("total", ["true", "capped", "unknown", "*"])
@pytest.mark.parametrize("size", [0, 1, 7, 14, 45])
def test_neither_a_silent_cap_nor_a_false_total_loses_rows(fetch, total, size):
    assert fetch(Fake(list(range(size)), cap=7, total=total)) == list(range(size))


@pytest.mark.parametrize("total", ["true", "capped", "unknown"])
def test_pages_are_fetched_side_by_side_whatever_the_total(fetch, total):
    together = threading.Barrier(3, timeout=20)

    def spoil(query, body):
        if query.get("startindex") in ("40", "60", "80"):
            together.wait()
        return body

    assert fetch(Fake(cap=20, total=total, spoil=spoil)) == ALL
    assert not together.broken


@pytest.mark.parametrize(("total", "expected"), [("true", 95), ("capped", None), ("unknown", None)])
def test_count_gives_only_a_total_that_can_be_trusted(serve, session, total, expected):
    assert Wfs(serve(Fake(cap=30, total=total)).url, "Marker").count(session) == expected


DAMAGE = {
    "cut": lambda body: body[: len(body) // 2],
    "error": lambda body: report("Database is down", "NoApplicableCode"),
    "error appended": lambda body: body[:300] + report("Database is down", "NoApplicableCode"),
    "refusal": lambda body: (400, report("Unable to complete operation")),
    "refusal as a page": lambda body: report("Unable to complete operation"),
    "html": lambda body: b"<html><body>Maintenance</body></html>",
    "empty": lambda body: b"",
    "reset": lambda body: None,
    "no rows": lambda body: (Fake().gml if body[:1] == b"<" else Fake().geojson)([], 0).encode(),
}


@both_formats
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_page_is_fetched_again(fetch, format, damage):
    assert fetch(Fake(spoil=at(40, DAMAGE[damage], times=1)), format=format) == ALL


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_page_that_stays_damaged_fails_the_download(fetch, pages, damage):
    with pytest.raises(FetchError) as failure:
        fetch(Fake(spoil=at(40, DAMAGE[damage])))
    assert failure.value.retryable
    assert "000000040" not in pages.kept
    assert len(fetch.seen) < 60


def test_a_stray_refusal_of_the_first_request_is_asked_again(fetch):
    assert fetch(Fake(spoil=at(1, DAMAGE["refusal as a page"], times=2))) == ALL


def test_pages_shrink_until_they_arrive_whole(fetch):
    assert fetch(Fake(spoil=lambda query, body: body[:2000]), page_size=10_000) == ALL


@pytest.mark.parametrize("total", ["true", "unknown"])
def test_an_interrupted_download_fetches_only_what_is_missing(fetch, pages, serial, total):
    with pytest.raises(FetchError):
        fetch(Fake(total=total, spoil=at(60, lambda body: (503, b""))), session=serial)
    held = dict(pages.kept)
    assert fetch(Fake(total=total), page_size=25) == ALL
    assert len(held) == 3
    assert all(pages.kept[name] is page for name, page in held.items())
    assert not {"0", "20", "40"} & {request.query.get("startindex") for request in fetch.seen}


@pytest.mark.parametrize("total", ["true", "unknown"])
@pytest.mark.parametrize("rows", [ALL[1:], [*ALL[1:], 95]])
def test_pages_of_a_layer_that_has_since_changed_are_not_resumed(fetch, serial, total, rows):
    with pytest.raises(FetchError):
        fetch(Fake(total=total, spoil=at(60, lambda body: (503, b""))), session=serial)
    assert fetch(Fake(rows, total=total)) == rows


@pytest.mark.parametrize("total", ["true", "capped", "unknown"])
@pytest.mark.parametrize("rows", [ALL[1:], [100, *ALL], [100, *ALL[:-1]]])
def test_an_edit_during_the_download_starts_it_again(fetch, pages, serial, total, rows):
    fake = Fake(cap=20, total=total)
    fake.spoil = at(40, lambda body: setattr(fake, "rows", rows) or body)
    assert fetch(fake, session=serial) == rows
    assert pages.abandoned == 1


EDITED = {"sort_by": "n", "is_edited": True, "page_size": 40}


def edited_after_each_request(seed):
    """Even numbers, of which one goes or an odd one comes. `lasting` are those that are there throughout."""
    fake, chance = Fake(list(range(0, 400, 2))), random.Random(seed)
    fake.lasting = set(fake.rows)

    def edit(query, body):
        if chance.random() < 0.6:
            fake.lasting.discard(fake.rows.pop(chance.randrange(len(fake.rows))))
        else:
            fake.rows = sorted({*fake.rows, chance.randrange(1, 440, 2)})
        return body

    fake.spoil = edit
    return fake


@pytest.mark.parametrize("seed", range(4))
def test_a_sorted_layer_that_never_rests_loses_no_row_that_was_there_throughout(fetch, pages, serial, seed):
    fake = edited_after_each_request(seed)
    assert set(fetch(fake, session=serial, **EDITED)) >= fake.lasting
    assert pages.abandoned == 0


@pytest.mark.parametrize("at_row", [40, 80])
def test_a_row_that_slips_behind_a_page_break_or_the_end_is_fetched_from_across_it(fetch, serial, at_row):
    fake = Fake(ALL[:81])
    fake.spoil = at(at_row - 40, lambda body: setattr(fake, "rows", ALL[1:81]) or body)
    assert set(fetch(fake, session=serial, **EDITED)) == set(ALL[:81])
    assert f"{at_row:09}-seam-0" in fetch.proof.pages


def test_a_row_that_slips_while_the_total_stays_the_same_is_fetched_too(fetch, serial):
    fake = Fake()
    fake.spoil = at(0, lambda body: setattr(fake, "rows", [*ALL[1:], 95]) or body)
    assert set(fetch(fake, session=serial, **EDITED)) == {*ALL, 95}


def test_an_edited_layer_is_not_called_whole_if_the_server_ignores_the_sorting(fetch, serial):
    fake = Fake([*ALL[1::2], *ALL[::2]])
    # As in a heap, an edited row takes the place that a deleted one has left.
    fake.spoil = at(0, lambda body: fake.rows.__setitem__(3, fake.rows.pop()) or body)
    with pytest.raises(FetchError, match="does not sort it as asked"):
        fetch(fake, session=serial, **EDITED)


def test_an_edited_layer_is_resumed_although_its_total_has_changed(fetch, pages, serial):
    with pytest.raises(FetchError):
        fetch(Fake(spoil=at(80, lambda body: (503, b""))), session=serial, **EDITED)
    assert set(fetch(Fake(ALL[3:]), **EDITED)) == set(ALL)
    assert "0" not in {request.query.get("startindex") for request in fetch.seen}


def test_an_edited_layer_that_comes_unsorted_must_keep_its_total(fetch, serial):
    fake = Fake()
    edit = at(40, lambda body: setattr(fake, "rows", fake.rows[1:]) or body)
    fake.spoil = lambda query, body: (400, report("Cannot sort")) if "sortby" in query else edit(query, body)
    with pytest.raises(FetchError, match="could not be proven complete"):
        fetch(fake, session=serial, **EDITED)


def test_a_kept_page_that_is_damaged_is_not_resumed(fetch, pages):
    fetch(Fake())
    pages.kept["000000020"] = replace(pages.kept["000000020"], body=b"")
    assert fetch(Fake()) == ALL


def shuffled(rows, start, count):
    return random.Random(start).sample(rows, len(rows))[start : start + count]


IDS = {
    "none": None,
    "made up by GeoServer": lambda n: f"Marker.fid--{uuid.uuid4().hex}",
    "made up": lambda n: uuid.uuid4().hex,
    "not unique": lambda n: f"Marker.{n % 31}",
}


@both_formats
@pytest.mark.parametrize("identify", [Fake.identify, *IDS.values()], ids=["true", *IDS])
def test_pages_that_keep_shifting_fail_after_three_downloads(fetch, pages, format, identify):
    with pytest.raises(FetchError, match=r"could not be proven complete in 3 downloads.*sort"):
        fetch(Fake(select=shuffled, identify=identify), format=format)
    assert pages.abandoned == 3


@both_formats
@pytest.mark.parametrize("ids", IDS)
def test_features_without_usable_ids_are_told_apart_by_content(fetch, format, ids):
    assert fetch(Fake(identify=IDS[ids]), format=format) == ALL
    assert "95 distinct by content" in fetch.proof.how


@pytest.mark.parametrize(("twin_at", "is_read_twice"), [(5, False), (50, True)])
def test_identical_features_are_kept(fetch, twin_at, is_read_twice):
    rows = [*ALL[:twin_at], 3, *ALL[twin_at:]]
    assert fetch(Fake(rows, identify=None)) == rows
    assert ("second reading" in fetch.proof.how) == is_read_twice


def test_a_row_repeated_at_each_page_break_is_not_taken_for_a_twin(fetch):
    def select(rows, start, count):
        page = rows[start : start + count]
        return [rows[start - 1], *page[1:]] if start and len(page) > 1 else page

    with pytest.raises(FetchError, match="second reading"):
        fetch(Fake(select=select, identify=None))


@pytest.mark.parametrize("total", ["true", "unknown"])
def test_a_server_that_ignores_the_start_index_is_refused(fetch, total):
    with pytest.raises(RefusedError, match="ignore the start index"):
        fetch(Fake(total=total, select=lambda rows, start, count: rows[:count]))


TOO_MANY = {
    "always eleven": lambda rows, start, count: rows[start : start + 11],
    "one more": lambda rows, start, count: rows[start : start + count + 1],
    "all the rest": lambda rows, start, count: rows[start:],
}


@both_formats
@pytest.mark.parametrize("total", ["true", "unknown"])
@pytest.mark.parametrize("page_size", [4, 15, 10_000])
@pytest.mark.parametrize("sends", TOO_MANY)
def test_a_server_that_sends_more_than_asked_gives_each_row_once(fetch, sends, page_size, total, format):
    fake = Fake(ALL[:35], total=total, select=TOO_MANY[sends])
    assert fetch(fake, page_size=page_size, format=format) == ALL[:35]


def test_an_edit_is_noticed_on_a_server_that_sends_more_than_asked(fetch, serial):
    fake = Fake(total="unknown", select=TOO_MANY["always eleven"])
    fake.spoil = at(22, lambda body: setattr(fake, "rows", ALL[1:]) or body)
    assert fetch(fake, page_size=4, session=serial) == ALL[1:]


def test_a_server_that_ignores_both_start_and_count_is_refused(fetch):
    with pytest.raises(RefusedError, match="ignore the start index"):
        fetch(Fake(total="unknown", select=lambda rows, start, count: rows[:30]))


def test_a_sort_key_steadies_the_pages(fetch):
    def sorting(request):
        return Fake()(request) if request.query.get("sortby") == "n" else Fake(select=shuffled)(request)

    assert fetch(sorting, sort_by="n") == ALL


@pytest.mark.parametrize(
    "refusal",
    [
        (403, report("Layer Marker_2023 does not support sorting", "OperationProcessingFailed")),
        (400, report("Illegal property name: absent for feature type Marker:Marker_2023")),
        (400, b"Bad request"),
    ],
)
def test_a_refused_sort_key_is_dropped(fetch, refusal):
    assert fetch(Fake(spoil=lambda query, body: refusal if "sortby" in query else body), sort_by="absent") == ALL
    assert "would not sort by absent" in fetch.proof.how


def keyless(query, body):
    if "startindex" in query and "sortby" not in query:
        return 400, report("Cannot do natural order without a primary key", "NoApplicableCode")
    return body


def test_a_server_that_pages_only_when_sorted_is_sorted_on_every_attribute(fetch):
    assert fetch(Fake(spoil=keyless)) == ALL
    assert fetch.seen[-1].query["sortby"] == "n,crop"


def test_a_sort_key_is_asked_for_when_none_can_be_found(fetch):
    with pytest.raises(RefusedError, match="unique attribute"):
        fetch(Fake(spoil=lambda query, body: (404, b"") if body == SCHEMA else keyless(query, body)))


def test_a_server_that_answers_json_requests_in_gml_is_read_as_gml(fetch, pages):
    fake = Fake()
    fake.geojson = fake.gml
    assert fetch(fake, format="geojson") == ALL
    assert {page.format for page in pages.kept.values()} == {"gml"}


def strict(query, body):
    name = query["typenames"]
    return body if name == "ms:Marker_2023" else (400, report(f"Feature type {name} unknown"))


def test_a_layer_is_found_under_another_prefix(fetch):
    assert fetch(Fake(spoil=strict), format="geojson", sort_by="n") == ALL
    assert {"sortby", "outputformat"} <= set(fetch.seen[-1].query)


def test_an_unknown_layer_names_similar_ones(fetch):
    with pytest.raises(RefusedError, match=r"no layer Marker:Marker_2031.*'ms:Marker_2023', 'ms:Marker_2022'\."):
        fetch(Fake(spoil=strict), layer="Marker:Marker_2031")


def test_layer_names_keep_their_danish_letters(serve, session):
    assert Wfs(serve(Fake()).url, "").layer_names(session)[-1] == "ms:Vandløb"


def test_a_pasted_url_keeps_its_map_and_key_but_not_its_request_or_filter(fetch, pages):
    pasted = "?map=m&SERVICE=WFS&REQUEST=GetCapabilities&VERSION=1.1.0&BBOX=1,2,3,4&CQL_FILTER=a&apiKey=k3y-k3y-k3y"
    assert fetch(Fake(), query=pasted) == ALL
    sent = fetch.seen[-1]
    assert set(sent.query) - {"typenames", "srsname", "startindex", "count"} == {
        *("map", "apikey", "service", "version", "request")
    }
    assert len(sent.pairs) == len(sent.query)
    assert "k3y" not in pages.signature + pages.kept["000000000"].request
