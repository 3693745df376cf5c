import json
import re
from dataclasses import dataclass, field

import pytest

from landbruget.clients.arcgis import ArcGis
from landbruget.runtime.errors import FetchError, RefusedError

IDS = [n * n for n in range(1, 48)]
SERVICE = "/rest/services/Marker/MapServer"


@dataclass
class Fake:
    """A service whose layer 13 has the object ids in `ids`, and gives them in order only when asked to."""

    ids: list = field(default_factory=lambda: IDS)
    paging: bool = True
    cap: int = 10
    spoil: object = lambda query, answer: answer

    def __call__(self, request):
        path = request.path.partition("?")[0].removeprefix(SERVICE)
        answer = {"": self.listing, "/13": self.about, "/13/query": self.query}[path](request.query)
        return json.dumps(self.spoil(request.query, answer), ensure_ascii=False).encode()

    def listing(self, query):
        group = {"id": 1, "name": "Marker 2025", "subLayerIds": [13]}
        return {"layers": [group, {"id": 12, "name": "Marker 2024"}, {"id": 13, "name": "Marker 2025"}]}

    def about(self, query):
        return {
            "name": "Marker 2025",
            "maxRecordCount": 10,
            "fields": [{"name": "FID", "type": "esriFieldTypeOID"}],
            "advancedQueryCapabilities": {"supportsPagination": self.paging, "supportsOrderBy": self.paging},
        }

    def query(self, query):
        if "returncountonly" in query:
            return {"count": len(self.ids)}
        if "returnidsonly" in query:
            return {"objectIds": self.ids[::-1] or None}
        assert query["outsr"] == "25832"
        if self.paging:
            assert (query["orderbyfields"], query["where"]) == ("FID", "1=1")
            ids = self.ids[int(query["resultoffset"]) :][: int(query["resultrecordcount"])]
        else:
            assert not {"orderbyfields", "resultoffset"} & set(query)
            low, high = re.fullmatch(r"1=1|FID>=(\d+)(?: AND FID<=(\d+))?", query["where"]).groups()
            ids = [n for n in self.ids if int(low or 0) <= n <= int(high or n)]
        features = [{"attributes": {"FID": n, "Afgrøde": "Vårbyg"}} for n in ids[: self.cap]]
        return {"features": features, "exceededTransferLimit": True}


@pytest.fixture
def fetch(serve, session, pages):
    def run(fake, layer=13, suffix="", **options):
        run.server = serve(fake)
        proof = ArcGis(run.server.url + SERVICE + suffix, layer, **options).fetch(session, pages, lambda *_: None)
        kept = [pages.get(name) for name in proof.pages]
        assert all((page.format, page.crs) == ("esri", "EPSG:25832") for page in kept)
        ids = [row["attributes"]["FID"] for page in kept for row in json.loads(page.body)["features"]]
        assert proof.rows == len(ids)
        return ids

    return run


@pytest.mark.parametrize("paging", [True, False])
@pytest.mark.parametrize(("ids", "cap"), [(IDS, 10), (IDS, 7), ([], 10)])
def test_a_layer_comes_whole_by_offset_or_by_id_range(fetch, paging, ids, cap):
    assert fetch(Fake(ids, paging, cap)) == ids


def test_a_layer_is_found_by_name(fetch):
    assert fetch(Fake(), "marker 2025") == IDS


def test_an_unknown_name_lists_the_nearest(fetch):
    with pytest.raises(RefusedError, match=r"found 0.*'Marker 2025'"):
        fetch(Fake(), "Marker 2026")


def test_an_id_that_now_means_another_layer_is_refused(fetch):
    with pytest.raises(RefusedError, match="to be 'Marker 2023', but it is 'Marker 2025'"):
        fetch(Fake(), name="Marker 2023")


def test_a_pasted_query_url_keeps_its_token_but_not_its_filter(fetch):
    assert fetch(Fake(), suffix="/13/query?token=abc&geometry=1,2,3,4&f=html") == IDS
    assert all(seen.query["token"] == "abc" and "geometry" not in seen.query for seen in fetch.server.seen)


@pytest.mark.parametrize(
    "fault", [{"error": {"code": 500, "message": "Busy"}}, {"features": [], "exceededTransferLimit": True}]
)
def test_an_error_or_an_empty_page_midway_is_asked_again(fetch, fault):
    faults = [fault]
    spoil = lambda query, answer: faults.pop() if faults and query.get("resultoffset") == "20" else answer  # noqa: E731
    assert fetch(Fake(spoil=spoil)) == IDS
    assert not faults


ERROR = {"error": {"code": 400, "message": "No can do", "details": []}, "count": 0}


def answering(**answers):
    """Replaces the answers that have one of these keys."""
    return lambda query, answer: next((answers[key] for key in answer if key in answers), answer)


@pytest.mark.parametrize("ids", [IDS[:35], []])
@pytest.mark.parametrize("paging", [True, False])
@pytest.mark.parametrize("count", [ERROR, {"features": []}], ids=["refused", "ignored"])
def test_a_server_that_cannot_count_is_proven_by_its_ids(fetch, count, paging, ids):
    assert fetch(Fake(ids, paging, spoil=answering(count=count))) == ids
    assert sum("returncountonly" in seen.query for seen in fetch.server.seen) <= 2


@pytest.mark.parametrize(
    "listed", [ERROR, {"objectIds": IDS[:10]}, {"objectIds": IDS[:10], "exceededTransferLimit": True}]
)
def test_a_server_with_neither_a_count_nor_all_its_ids_is_read_to_the_end_if_it_pages(fetch, listed):
    assert fetch(Fake(spoil=answering(count=ERROR, objectIds=listed))) == IDS
    with pytest.raises(FetchError):
        fetch(Fake(paging=False, spoil=answering(count=ERROR, objectIds=listed)))


def test_a_refused_token_is_not_taken_for_a_server_that_cannot_count(fetch):
    with pytest.raises(FetchError, match="No token") as failure:
        fetch(Fake(spoil=answering(count={"error": {"code": 499, "message": "No token"}})))
    assert not failure.value.retryable


def test_a_capped_list_of_ids_fails(fetch):
    with pytest.raises(FetchError, match="counts 47 rows but lists 2 ids"):
        fetch(Fake(paging=False, spoil=lambda query, answer: {**answer, "objectIds": IDS[:2]}))


def test_a_repeated_object_id_fails_the_proof(fetch):
    with pytest.raises(FetchError, match="47 rows held only 46 distinct ids"):
        fetch(Fake([*IDS[:10], IDS[9], *IDS[11:]]))
