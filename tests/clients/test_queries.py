"""Elasticsearch and GraphQL, whose failures come inside a 200."""

from base64 import b64decode

import orjson
import pytest

from landbruget.clients.elasticsearch import Index, asked, hits
from landbruget.clients.graphql import Entity
from landbruget.clients.replies import CredentialError
from landbruget.denmark.sources.companies.downloads import Numbers, Register
from landbruget.runtime.errors import FetchError, RefusedError

INDEX = Index("firms", "number")
NO_HITS = {"hits": {"total": 0, "hits": []}}


@pytest.mark.parametrize("total", [int, lambda count: {"value": count}])
def test_a_batch_with_more_hits_than_a_reply_holds_is_halved(serve, session, total):
    def answer(request):
        keys = orjson.loads(request.body)["query"]["terms"]["number"]
        return orjson.dumps({"hits": {"total": total(len(keys)), "hits": [{"_id": key} for key in keys[:2]]}})

    pages = list(INDEX.look_up(session, serve(answer).url, list("12345")))
    assert [asked(page) for page in pages] == [["1", "2"], ["3"], ["4", "5"]]
    assert [hit["_id"] for page in pages for hit in hits(page)] == list("12345")


def test_a_server_that_ignores_the_keys_is_refused(serve, session):
    server = serve([orjson.dumps({"hits": {"total": 2_000_000, "hits": [{}]}})])
    with pytest.raises(RefusedError, match="counts more than it sends"):
        list(INDEX.look_up(session, server.url, list("1234")))


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (orjson.dumps({"timed_out": True, **NO_HITS}), "timed out"),
        (orjson.dumps({"_shards": {"total": 6, "successful": 5}, **NO_HITS}), "5 of 6 shards"),
        (b'{"error": "IndexMissingException"}', "IndexMissingException"),
        (b'{"hits": {"total": 1, "hi', "cut short"),
        (b"{}", "other JSON"),
        (b"<html>", "HTML page"),
    ],
)
def test_a_partial_search_is_never_taken_for_no_hits(serve, session, body, says):
    with pytest.raises(FetchError, match=says):
        list(INDEX.look_up(session, serve([body]).url, ["1"]))


def test_a_password_of_any_characters_arrives_as_typed_and_its_echo_is_blanked(serve, session):
    password = "æ@:/%41# ?word"
    hit = {"_source": {"Vrvirksomhed": {"penheder": [{"pNummer": 1}]}, "VrproduktionsEnhed": {"pNummer": 1}}}
    server = serve(lambda _: orjson.dumps({"echo": password, "hits": {"total": 1, "hits": [hit]}}))
    secrets = {"username": "a@b", "password": password}
    pages = Register(server.url, 1, Numbers("1"), Numbers(), secrets, Numbers()).sample(session)
    assert b64decode(server.seen[0].headers["Authorization"][6:]).decode() == f"a@b:{password}"
    assert orjson.loads(pages[0].body)["echo"] == "REDACTED"


ROWS = {"Thing": {"nodes": [{"id": 1}], "pageInfo": {"hasNextPage": False}}}


@pytest.mark.parametrize(
    ("document", "error", "says"),
    [
        ({"data": ROWS, "errors": [{"message": "A resolver failed"}]}, RefusedError, "A resolver failed"),
        ({"errors": [{"extensions": {"code": "DAF-AUTH-0005"}}]}, CredentialError, "refused the key"),
        ({"data": {"Thing": {"nodes": [], "pageInfo": {"hasNextPage": True}}}}, FetchError, "position of the next"),
        ({"data": None}, FetchError, "other JSON"),
    ],
)
def test_a_graphql_error_is_tried_again_and_then_reported(serve, session, document, error, says):
    bad, good = orjson.dumps(document), orjson.dumps({"data": ROWS})
    (page,) = Entity(serve([bad, good]).url, "R/v1", "Thing", "id").sample(session)
    assert page.body == good
    with pytest.raises(error, match=says):
        Entity(serve([bad]).url, "R/v1", "Thing", "id").sample(session)
