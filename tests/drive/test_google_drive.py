"""The Drive client, against the replica and recorded responses."""

import json
import random

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from landbruget.clients import drive as client
from landbruget.clients import google as account
from landbruget.clients.google import parse_key
from landbruget.clients.replies import CredentialError
from landbruget.demo import drive, google
from landbruget.demo.service import Response
from landbruget.runtime.errors import FetchError, RefusedError, UsageError
from tests.support.drive import ROOT

EMPTY_ZIP = b"PK\x05\x06" + bytes(18)


def paths(folder):
    return [entry.path for entry in folder.entries()]


def answering(monkeypatch, answer):
    """`answer(request, usual)` gives the replica's response."""
    usual = drive.Drive.answer
    monkeypatch.setattr(drive.Drive, "answer", lambda self, request, view: answer(request, usual(self, request, view)))


@pytest.mark.parametrize("where", [{}, {"driveId": "shared"}], ids=["my drive", "shared drive"])
def test_every_page_of_every_subfolder_is_listed_without_the_noise(cloud, where):
    cloud.put(ROOT, "Files", parent=None, **where)
    cloud.put("a", "pesticides", **where)
    cloud.put("b", "2023/24", parent="a", **where)
    for number in range(13):
        cloud.put(f"f{number}", f"{number // 2}.csv", b"x", parent="b", **where)
    for name in (".hidden.csv", "~$open.xlsx", "Thumbs.db"):
        cloud.put(name, name, b"x", **where)
    cloud.put("old", "old.csv", b"x", trashed=True, **where)
    cloud.put("other", "elsewhere.csv", b"x", parent="another", **where)
    assert paths(cloud.folder()) == [f"pesticides/2023_24/{number // 2}.csv" for number in range(13)]


def test_a_folder_in_a_shared_drive_is_read_without_being_a_member_of_the_drive(cloud, monkeypatch):
    refusal = drive.failure(403, "teamDriveMembershipRequired", "The action requires shared drive membership.")
    answering(monkeypatch, lambda request, usual: refusal if "driveid" in request.query else usual)
    cloud.put(ROOT, "Files", parent=None, driveId="shared")
    cloud.put("a", "a.csv", b"x", driveId="shared")
    assert paths(cloud.folder()) == ["a.csv"]


def test_shortcuts_are_followed_once_and_a_broken_one_is_named(cloud):
    cloud.put("s1", "twin", target="own")
    cloud.put("sub", "sub")
    cloud.put("own", "own.csv", b"1", parent="sub")
    cloud.put("far", "Far", parent="another")
    cloud.put("far-file", "far.csv", b"2", parent="far")
    cloud.put("s2", "linked", target="far")
    cloud.put("s3", "back", parent="far", target=ROOT)
    cloud.put("s4", "again", parent="far", target="far")
    cloud.put("s5", "broken", target="deleted")
    found = {entry.path: entry for entry in cloud.folder().entries()}
    assert {path: bool(entry.problem) for path, entry in found.items()} == {
        "broken": True,
        "linked/far.csv": False,
        "sub/own.csv": False,
    }
    assert found["linked/far.csv"].key == "far-file"


def test_a_large_file_comes_in_ranges_and_only_a_faltering_one_is_asked_for_again(cloud, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "CHUNK_BYTES", 1000)
    content = random.Random(1).randbytes(3500)
    cloud.put("big", "big.xlsx", content)
    cloud.replicas.fault("truncate", asks="page", layer=drive.LAYER, skip=2, times=1)
    folder = cloud.folder()
    folder.copy(*folder.entries(), tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == content
    assert cloud.downloads() == ["big"] * 5


@pytest.mark.parametrize("only", [{}, {"sha256Checksum": None}], ids=["sha256", "md5"])
def test_a_file_that_changes_after_it_was_listed_fails_its_checksum(cloud, tmp_path, only):
    cloud.put("f", "a.csv", b"old", **only)
    folder = cloud.folder()
    (listed,) = folder.entries()
    cloud.put("f", "a.csv", b"new", **only)
    with pytest.raises(FetchError, match="checksum"):
        folder.copy(listed, tmp_path / "copy")


def test_a_sheet_is_exported_as_a_workbook_up_to_drives_limit(cloud, tmp_path):
    cloud.put("s", "Budget", EMPTY_ZIP, mimeType=drive.SHEET)
    cloud.put("t", "Huge", bytes(drive.EXPORT_BYTES) + EMPTY_ZIP, mimeType=drive.SHEET)
    cloud.put("u", "Notes", mimeType="application/vnd.google-apps.document")
    folder = cloud.folder()
    sheet, huge, notes = folder.entries()
    folder.copy(sheet, tmp_path / "copy")
    assert (sheet.path, (tmp_path / "copy").read_bytes()) == ("Budget.xlsx", EMPTY_ZIP)
    assert "only Sheets" in notes.problem
    with pytest.raises(RefusedError, match="over 10 MB"):
        folder.copy(huge, tmp_path / "copy")


@pytest.mark.parametrize("reason", ["userRateLimitExceeded", "rateLimitExceeded", "insufficientFilePermissions"])
def test_of_the_403s_only_a_rate_limit_is_tried_again(cloud, monkeypatch, reason):
    cloud.put("f", "a.csv", b"x")
    refusals = [drive.failure(403, reason, "No.")] * 2
    answering(monkeypatch, lambda _, usual: refusals.pop() if refusals else usual)
    if "Limit" in reason:
        assert paths(cloud.folder()) == ["a.csv"]
    else:
        with pytest.raises(RefusedError, match="Check the sharing"):
            cloud.folder().entries()
        assert len(refusals) == 1


@pytest.mark.parametrize(
    ("page", "says"),
    [
        ({"files": [], "incompleteSearch": True}, "incomplete"),
        ({"files": [], "nextPageToken": "0"}, "same page twice"),
        ({"error": "no"}, "Expected `files`"),
    ],
)
def test_a_doubtful_list_is_never_taken_for_an_empty_folder(cloud, monkeypatch, page, says):
    answering(monkeypatch, lambda request, usual: Response.json(page) if "q" in request.query else usual)
    with pytest.raises(FetchError, match=says):
        cloud.folder().entries()


def test_a_folder_that_is_not_shared_names_the_address_to_share_it_with(cloud):
    with pytest.raises(RefusedError, match=f"that {google.EMAIL} can see"):
        cloud.folder("private").entries()


def test_another_key_is_refused_and_not_quoted(cloud):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    other = rsa.generate_private_key(65537, 2048).private_bytes(*form).decode()
    with pytest.raises(CredentialError, match=r"Invalid JWT Signature.*credentials set google") as refused:
        cloud.folder(private_key=other).entries()
    assert "eyJ" not in str(refused.value)


def test_the_token_is_kept_until_half_its_life_has_passed(cloud, monkeypatch):
    folder, now = cloud.folder(), account.time.time()
    tokens = []
    for later in (0, 1700, 1900):
        monkeypatch.setattr(account.time, "time", lambda later=later: now + later)
        folder.entries()
        tokens.append(len(cloud.replicas.requests(host="oauth2.googleapis.com")))
    assert tokens == [1, 1, 2]


def test_the_change_feed_tells_when_to_list_again(cloud):
    folder = cloud.folder()
    assert [folder.changed(), folder.changed()] == [True, False]
    cloud.put("f", "a.csv", b"x")
    assert [folder.changed(), folder.changed()] == [True, False]


@pytest.mark.parametrize(
    "text", ["", "[]", '{"type": "authorized_user"}', json.dumps({**google.key(), "private_key": "x"})]
)
def test_only_a_service_accounts_key_file_is_accepted(text):
    assert parse_key(json.dumps(google.key()).encode("utf-8-sig")) == google.key()
    with pytest.raises(UsageError, match="JSON key file"):
        parse_key(text.encode())


@pytest.mark.parametrize(("name", "count"), [("files_list_32.json", 32), ("files_list_empty.json", 0)])
def test_recorded_responses_parse(cloud, monkeypatch, real_data, name, count):
    """They were recorded with a filter on Sheets, and without asking for the type."""

    def typed(file, kind):
        return {**file, "mimeType": kind}

    listing = json.loads((real_data / "drive" / name).read_bytes())
    listing["files"] = [typed(file, drive.SHEET) for file in listing["files"]]
    root = typed(json.loads((real_data / "drive" / "files_get.json").read_bytes()), drive.FOLDER)
    answering(monkeypatch, lambda request, _: Response.json(listing if "q" in request.query else root))
    entries = cloud.folder(root["id"]).entries()
    assert len(entries) == count
    assert {entry.key: entry.version for entry in entries} == {f["id"]: f["modifiedTime"] for f in listing["files"]}
