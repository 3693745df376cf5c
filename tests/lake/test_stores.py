import dataclasses
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from botocore.exceptions import IncompleteReadError
from botocore.stub import Stubber
from requests.adapters import HTTPAdapter
from urllib3.exceptions import SSLError

from landbruget.demo import google
from landbruget.lake import claims
from landbruget.lake.stores import Folder, Location, gcs, open_bucket, s3
from landbruget.lake.stores.base import ABSENT
from landbruget.runtime.errors import StorageError, UnreachableError, UsageError
from tests.support.buckets import SECRET, free_port


@pytest.fixture(params=["folder", "s3", "gcs"])
def store(request, tmp_path):
    if request.param == "folder":
        return Folder(tmp_path / "out")
    return open_bucket(request.getfixturevalue(f"{request.param}_bucket").within("some/folder"))


def test_a_store_writes_reads_lists_and_deletes(store, tmp_path):
    (tmp_path / "file").write_bytes(b"from a file")
    store.write("a/year=2024/æ 1.json", b"old")
    store.write("a/year=2024/æ 1.json", tmp_path / "file")
    store.write("ab/empty", b"")
    assert [store.read(key) for key in ("a/year=2024/æ 1.json", "ab/empty", "ab/emp")] == [b"from a file", b"", None]
    assert [(file.key, file.size) for file in store.files("a")] == [("a/year=2024/æ 1.json", 11)]
    assert (store.folders(), store.folders("a"), store.folders("none")) == (["a", "ab"], ["year=2024"], [])
    assert (store.exists("ab/empty"), store.exists("ab/emp")) == (True, False)
    for _ in range(2):
        store.delete("ab/empty")
    assert not store.exists("ab/empty")


def test_of_eight_conditional_writes_one_wins(bucket):
    store, tag = open_bucket(bucket), ABSENT
    for turn in range(2):
        with ThreadPoolExecutor(8) as pool:
            bodies = [f"{turn} {number}".encode() for number in range(8)]
            tags = list(pool.map(store.put, ["key"] * 8, bodies, [tag] * 8))
        ((tag, body),) = [pair for pair in zip(tags, bodies, strict=True) if pair[0]]
        assert (store.tag("key"), store.read("key")) == (tag, body)


def test_creating_can_be_repeated_but_replaces_nothing(bucket, tmp_path):
    store, file = open_bucket(bucket), tmp_path / "file"
    file.write_bytes(b"first")
    store.create("key", file)
    store.create("key", file)
    file.write_bytes(b"other")
    with pytest.raises(FileExistsError):
        store.create("key", file)
    assert store.read("key") == b"first"


def test_creating_is_tried_again_if_the_write_in_its_way_never_lands(s3_bucket, tmp_path, monkeypatch):
    store, file = open_bucket(s3_bucket), tmp_path / "file"
    file.write_bytes(b"first")
    puts = iter([lambda *_: None, store.put])
    monkeypatch.setattr(store, "put", lambda *arguments: next(puts)(*arguments))
    store.create("key", file)
    assert store.read("key") == b"first"


def test_a_large_file_goes_to_google_in_parts_that_a_slow_line_can_send_in_time(gcs_bucket, monkeypatch):
    sent, send, content = [], HTTPAdapter.send, bytes(9 << 20)

    def noting(adapter, request, **options):
        sent.append((len(request.body or b""), options["timeout"]))
        return send(adapter, request, **options)

    store = open_bucket(gcs_bucket)
    with monkeypatch.context() as watched:
        watched.setattr(HTTPAdapter, "send", noting)
        store.write("key", content)
    assert [each for each in sent if each[0] > 1000] == [(8 << 20, 60), (1 << 20, 60)]
    assert store.read("key") == content


@pytest.mark.parametrize("call", ["read", "exists", "folders"])
def test_a_missing_bucket_is_not_taken_for_an_empty_one(bucket, call):
    store = open_bucket(dataclasses.replace(bucket, url=f"{bucket.url}-typo"))
    with pytest.raises(StorageError, match=f"{bucket.url}-typo/.* does not exist"):
        getattr(store, call)("key")


def test_an_unreachable_bucket_is_named_without_its_secret(bucket, monkeypatch):
    monkeypatch.setattr(s3, "ATTEMPTS", 1)
    monkeypatch.setattr(gcs, "RETRY_SECONDS", 0.01)
    gone = dataclasses.replace(bucket, endpoint=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(UnreachableError, match=f"{gone.url}/ at {gone.endpoint} cannot be reached") as caught:
        open_bucket(gone).write("key", b"")
    assert SECRET not in str(caught.value) + repr(gone)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["s3://lake"], "no access key id and no secret access key"),
        (["gs://lake"], "no service account key"),
        (["lake"], "gs://NAME or s3://NAME"),
        (["s3://lake/../other", "", "", "id", SECRET], "gs://NAME or s3://NAME"),
        ([f"s3://id:{SECRET}@lake"], "gs://NAME or s3://NAME"),
        (["s3://lake", "http://storage.example", "", "id", SECRET], "https://HOST"),
    ],
)
def test_an_incomplete_or_malformed_location_is_refused(arguments, says):
    with pytest.raises(UsageError, match=says) as caught:
        Location(*arguments)
    assert SECRET not in str(caught.value)


def test_bytes_that_changed_on_the_way_never_reach_the_disk(s3_bucket, tmp_path):
    from moto.s3.models import s3_backends

    store = open_bucket(s3_bucket)
    store.write("key", b"as it was sent")
    (kept,) = s3_backends["123456789012"]["aws"].buckets[s3_bucket.bucket].keys.values()
    kept.value = b"as it was lost"
    with pytest.raises(UnreachableError, match="Checksum"):
        store.download("key", tmp_path / "file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("error", [IncompleteReadError(actual_bytes=5, expected_bytes=9), SSLError("bad record")])
def test_a_download_that_breaks_off_starts_again(s3_bucket, monkeypatch, error):
    store, copy, failures = open_bucket(s3_bucket), shutil.copyfileobj, [error] * 2

    def breaking(body, into, size):
        if failures:
            into.write(b"more than the whole")
            raise failures.pop()
        copy(body, into, size)

    store.write("key", b"the whole")
    monkeypatch.setattr(s3, "shutil", SimpleNamespace(copyfileobj=breaking))
    assert store.read("key") == b"the whole"
    failures += [error] * s3.ATTEMPTS
    with pytest.raises(UnreachableError):
        store.read("key")


@pytest.mark.parametrize(("code", "says"), [("EntityTooLarge", "5 GB"), ("RequestTimeTooSkewed", "clock")])
def test_a_refusal_that_is_not_about_the_key_says_so(s3_bucket, code, says):
    store = open_bucket(s3_bucket)
    with Stubber(store._client) as stub, pytest.raises(StorageError, match=says):
        stub.add_client_error("put_object", code)
        store.write("key", b"")


@pytest.mark.parametrize(("endpoint", "region"), [("", "eu north"), ("https://.r2.invalid", "auto")])
def test_a_malformed_region_or_endpoint_is_no_fault_of_the_network(endpoint, region):
    with pytest.raises(UsageError, match="Check the region"):
        s3.S3Bucket(Location("s3://lake", endpoint, region, "id", SECRET))


def test_no_client_looks_for_credentials_or_an_endpoint_of_the_machines_own(s3_bucket, monkeypatch):
    def looked(*_, **__):
        pytest.fail("it looked")

    monkeypatch.setattr("google.auth.default", looked)
    monkeypatch.setattr("botocore.utils.IMDSFetcher._fetch_metadata_token", looked)
    monkeypatch.setattr("botocore.credentials.CredentialResolver.load_credentials", looked)
    monkeypatch.setenv("AWS_DEFAULTS_MODE", "auto")
    for variable in ("AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"):
        monkeypatch.setenv(variable, "http://127.0.0.1:9")
    assert s3.S3Bucket(s3_bucket).folders() == []
    # These two are only made, and send nothing.
    amazons = s3.S3Bucket(Location("s3://lake", "", "", "id", SECRET))
    googles = gcs.GoogleBucket(Location("gs://lake", secret=json.dumps(google.key())))
    assert amazons._client.meta.endpoint_url.endswith(".amazonaws.com")
    assert googles._bucket.client.api_endpoint == gcs.ENDPOINT
    assert googles._bucket.client._credentials.scopes


def test_a_service_that_ignores_conditions_gets_no_lake(s3_bucket, monkeypatch):
    put = s3.S3Bucket.put
    monkeypatch.setattr(s3.S3Bucket, "put", lambda self, key, content, _: put(self, key, content, None))
    with pytest.raises(StorageError, match="ignores conditional writes"):
        claims.claim(s3_bucket, claims.REAL)


def test_a_key_that_takes_one_write_a_second_is_waited_for(s3_bucket, monkeypatch):
    monkeypatch.setattr(s3, "ATTEMPTS", 1)
    paced = s3_bucket.within("paced")
    claims.claim(paced, claims.REAL)
    assert open_bucket(paced).read(claims.KEY) == claims.REAL


def test_a_bucket_that_stays_busy_is_not_blamed_on_the_network(s3_bucket, monkeypatch):
    monkeypatch.setattr(s3, "BUSY_SECONDS", 0)
    store = open_bucket(s3_bucket)
    with Stubber(store._client) as stub, pytest.raises(UnreachableError, match="is busy"):
        stub.add_client_error("put_object", "TooManyRequests", http_status_code=429)
        store.put("key", b"", ABSENT)
