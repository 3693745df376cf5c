import os
import sys

import pytest

from landbruget.clients import folders
from landbruget.clients.folders import Entry, LocalFolder, UnsettledError
from landbruget.runtime.errors import RefusedError


@pytest.fixture
def root(tmp_path):
    (tmp_path / "drop" / "2024").mkdir(parents=True)
    return tmp_path / "drop"


def test_hidden_files_lock_files_and_downloads_under_way_are_passed_over(root):
    (root / ".git").mkdir()
    for name in ("2024/a.csv", "~$a.xlsx", ".~lock.a.xlsx#", ".git/b.csv", "c.xlsx.crdownload", "Thumbs.db", "4F.tmp"):
        (root / name).touch()
    os.mkfifo(root / "pipe")
    assert [entry.path for entry in LocalFolder(root).entries()] == ["2024/a.csv"]


def test_links_are_named_and_not_followed(root, tmp_path):
    (tmp_path / "outside.csv").touch()
    (root / "file.csv").symlink_to(tmp_path / "outside.csv")
    (root / "up").symlink_to(tmp_path)
    found = {entry.path: entry.problem[:22] for entry in LocalFolder(root).entries()}
    assert found == {"file.csv": "Links are not followed", "up": "Links are not followed"}


@pytest.mark.parametrize("then", ["grows", "becomes a link"])
def test_only_the_version_that_was_listed_is_copied(root, tmp_path, then):
    (root / "a.csv").write_text("half")
    (listed,) = LocalFolder(root).entries()
    if then == "grows":
        (root / "a.csv").write_text("half and more")
    else:
        (tmp_path / "outside.csv").write_text("else")
        (root / "a.csv").unlink()
        (root / "a.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(UnsettledError):
        LocalFolder(root).copy(listed, tmp_path / "copy")


def test_a_fresh_copy_is_not_settled_even_if_it_keeps_an_old_date(root, monkeypatch):
    monkeypatch.setattr(folders, "QUIET_SECONDS", 3600)
    (root / "a.csv").touch()
    os.utime(root / "a.csv", (0, 0))
    assert not LocalFolder(root).settled(*LocalFolder(root).entries())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open for writing")
def test_a_stalled_copy_is_not_settled_until_it_is_closed(root):
    folder = LocalFolder(root)
    with (root / "a.csv").open("w"):
        assert not folder.settled(*folder.entries())
    assert folder.settled(*folder.entries())


def test_a_folder_that_is_absent_or_too_large_is_refused(root, monkeypatch):
    with pytest.raises(RefusedError, match="Create or mount it"):
        LocalFolder(root / "unmounted").entries()
    monkeypatch.setattr(folders, "MAX_FILES", 2)
    for name in "abc":
        (root / name).touch()
    with pytest.raises(RefusedError, match="over 2 items"):
        LocalFolder(root).entries()


def test_a_name_picks_a_file_or_a_folder_above_it():
    entry = Entry("id", "a\u030ar/2024/a.csv", "", ids=("top", "id"))
    assert all(map(entry.is_within, ["", "år", "år/", "./år/2024", "år/2024/a.csv", "top", "id"]))
    assert not any(map(entry.is_within, ["å", "år/20", "2024", "/", "/år", "..", "år/../år", "other-id"]))
