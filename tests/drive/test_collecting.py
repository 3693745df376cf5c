"""From a folder to silver: what is read, what is read again, and what is told."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from landbruget.clients.folders import LocalFolder
from landbruget.demo import drive
from landbruget.demo.folder import DemoFolder
from landbruget.denmark import DENMARK
from landbruget.engine import settings
from landbruget.engine.drive import folder as folders
from landbruget.engine.drive import sync
from landbruget.engine.drive.watch import Watcher
from landbruget.lake import drive_ledger, run_status
from landbruget.query.status import table_statuses
from landbruget.runtime.errors import UsageError
from landbruget.schema.feeds import NothingToFetch
from landbruget.schema.results import Outcome
from tests.support.drive import animals, premiums
from tests.support.lakes import query

STRANGE = b"Aar;Firma;Kreaturer;Sum\n2023;10000009;7;700\n"
MAPPING = """["odd.csv"]
source = "slaughter_premiums"
headers = { Aar = "year", Firma = "cvr", Kreaturer = "animals", Sum = "amount_dkk" }
"""


@pytest.fixture
def inbox(lake):
    return lake.home.folder("inbox")


def collect(lake, folder, named="", **options):
    """The outcome for each file that the run tells of."""
    folder = folder if hasattr(folder, "entries") else LocalFolder(folder)
    account = sync.collect(DENMARK, lake, folder, named, **options)
    return {report.partition: report.outcome for reports in account.values() for report in reports if report.partition}


def not_loaded(lake):
    return [row.note for row in table_statuses(DENMARK, lake) if row.state == "not loaded"]


def test_only_new_and_changed_files_are_downloaded(lake, cloud):
    cloud.put("a", "same name.csv", premiums(1, 2))
    cloud.put("b", "same name.csv", premiums(3))
    collect(lake, cloud.folder())
    assert (cloud.downloads(), animals(lake)) == (["a", "b"], [1, 2, 3])
    snapshot = lake.state().snapshot

    cloud.put("a", "same name.csv", premiums(1, 2), modifiedTime="2026-04-01T00:00:00.000Z")
    assert collect(lake, cloud.folder()) == {}
    assert (cloud.downloads(), lake.state().snapshot) == ([], snapshot)

    cloud.put("b", "same name.csv", premiums(4, 5))
    collect(lake, cloud.folder())
    assert (cloud.downloads(), animals(lake)) == (["b"], [1, 2, 4, 5])


def test_a_failed_download_blocks_no_other_file_and_is_tried_in_the_next_run(lake, cloud):
    cloud.put("a", "a.csv", premiums(1))
    cloud.put("b", "b.csv", premiums(2))
    cloud.replicas.fault("status", layer=drive.LAYER, asks="page", times=6)
    assert collect(lake, cloud.folder()) == {"a.csv": Outcome.FAILED, "b.csv": Outcome.PUBLISHED}
    assert not_loaded(lake)[0].startswith("a.csv: The server answered HTTP 503")
    assert collect(lake, cloud.folder()) == {"a.csv": Outcome.PUBLISHED}
    assert (animals(lake), not_loaded(lake)) == ([1, 2], [])


def test_an_oversized_file_is_refused_without_a_download_and_then_only_named(lake, cloud):
    cloud.put("a", "a.csv", b"x", size=str(257 << 20))
    assert [collect(lake, cloud.folder()) for _ in "12"] == [{"a.csv": Outcome.FAILED}, {"a.csv": Outcome.WAITING}]
    assert cloud.downloads() == []
    assert "limit of 256 MB" in not_loaded(lake)[0]


def test_an_unknown_layout_is_named_until_new_code_or_the_operator_can_read_it(lake, cloud, monkeypatch):
    cloud.put("sub", "2023")
    cloud.put("a", "odd.csv", STRANGE, parent="sub")
    cloud.put("b", "good.csv", premiums(1))
    assert collect(lake, cloud.folder()) == {"odd.csv": Outcome.WAITING, "good.csv": Outcome.PUBLISHED}
    assert collect(lake, cloud.folder()) == {"2023/odd.csv": Outcome.WAITING}
    assert cloud.downloads() == ["a", "b"]
    assert not_loaded(lake)[0].startswith("2023/odd.csv: ")

    monkeypatch.setattr(folders, "code_fingerprint", lambda *_: "a later release")
    collect(lake, cloud.folder())
    assert cloud.downloads() == ["a"]

    (lake.home.path / "files.toml").write_text(MAPPING)
    collect(lake, cloud.folder())
    assert (animals(lake), not_loaded(lake)) == ([1, 7], [])


@pytest.mark.parametrize("before", ["take", "write"])
def test_a_run_that_dies_before_or_after_the_load_loses_and_doubles_nothing(lake, inbox, monkeypatch, before):
    def die(*_, **__):
        raise KeyboardInterrupt

    (inbox / "a.csv").write_bytes(premiums(1, 1, 2))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sync if before == "take" else drive_ledger, before, die)
        collect(lake, inbox)
    assert drive_ledger.read(lake) == {}
    assert collect(lake, inbox) == {"a.csv": Outcome.PUBLISHED if before == "take" else Outcome.UNCHANGED}
    assert animals(lake) == [1, 1, 2]


def test_a_burst_of_runs_reads_each_file_once(lake, cloud):
    for number in range(3):
        cloud.put(f"f{number}", f"{number}.csv", premiums(number + 1))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda named: collect(lake, cloud.folder(), named), ["f0", "", "1.csv", ""]))
    assert (sorted(cloud.downloads()), animals(lake)) == (["f0", "f1", "f2"], [1, 2, 3])


def test_a_name_reaches_nothing_outside_the_folder(lake, inbox, cloud):
    outside = lake.home.path / "outside.csv"
    outside.write_bytes(premiums(9))
    (inbox / "a.csv").write_bytes(premiums(1))
    (inbox / "link").symlink_to(lake.home.path)
    for named in ("../outside.csv", str(outside), "link/outside.csv", "link", "/", ".."):
        collect(lake, inbox, named)
    cloud.put("foreign", "foreign.csv", premiums(9), parent="another")
    (report,) = sync.collect(DENMARK, lake, cloud.folder(), "foreign")["drive"]
    assert "nothing outside it is read" in report.why
    assert (cloud.downloads(), animals(lake)) == ([], [])
    assert not (lake.path / "bronze").exists()


def test_a_file_that_leaves_is_told_of_once_and_keeps_its_rows(lake, inbox):
    (inbox / "a.csv").write_bytes(premiums(1))
    collect(lake, inbox)
    (inbox / "a.csv").unlink()
    assert [collect(lake, inbox), collect(lake, inbox)] == [{"a.csv": Outcome.SKIPPED}, {}]
    assert animals(lake) == [1]


@pytest.mark.parametrize("content", [STRANGE, premiums(1).replace(b"2023", b"")], ids=["unknown", "refused"])
def test_a_file_that_was_not_loaded_is_forgotten_once_it_is_deleted(lake, inbox, content):
    def run():
        results = sync.collect(DENMARK, lake, LocalFolder(inbox))
        for name, reports in results.items():
            run_status.record(lake, name, reports)
        return [report.partition for reports in results.values() for report in reports if report.partition]

    def troubles():
        return [row.table for row in table_statuses(DENMARK, lake) if row.state in ("failed", "not loaded")]

    (inbox / "bad.csv").write_bytes(content)
    watcher = Watcher(DENMARK, lake, LocalFolder(inbox))
    assert (run(), watcher.news()) == (["bad.csv"], None)
    assert troubles()
    (inbox / "bad.csv").unlink()
    assert [watcher.news(), watcher.news()] == ["", None]
    assert (run(), troubles()) == ([], [])
    (inbox / "good.csv").write_bytes(premiums(2))
    assert (run(), troubles()) == (["good.csv"], [])


def test_the_demo_reads_its_inbox_beside_its_replica_of_drive(lake, inbox, cloud):
    cloud.put("a", "a.csv", premiums(1))
    (inbox / "b.csv").write_bytes(premiums(2))
    collect(lake, DemoFolder(cloud.folder(), LocalFolder(inbox)))
    assert animals(lake) == [1, 2]


def test_a_moved_file_stays_the_same_file_and_frees_its_old_name(lake, inbox):
    (inbox / "a.csv").write_bytes(premiums(1))
    collect(lake, inbox)
    (inbox / "a.csv").rename(inbox / "b.csv")
    assert "a.csv" not in collect(lake, inbox)
    (inbox / "b.csv").write_bytes(premiums(2))
    (inbox / "a.csv").write_bytes(premiums(3))
    collect(lake, inbox)
    assert animals(lake) == [2, 3]


def test_a_half_copied_file_is_neither_announced_nor_taken(lake, inbox):
    watcher = Watcher(DENMARK, lake, LocalFolder(inbox))
    with (inbox / "a.csv").open("wb", buffering=0) as copy:
        copy.write(premiums(1))
        assert watcher.news() is None
        assert (collect(lake, inbox), animals(lake)) == ({"a.csv": Outcome.WAITING}, [])
        copy.write(premiums(2).partition(b"\n")[2])
    assert watcher.news() == "a.csv"
    collect(lake, inbox)
    assert animals(lake) == [1, 2]


def test_the_watcher_names_the_folder_of_a_burst_once_and_its_successor_what_is_still_due(lake, cloud):
    watcher = Watcher(DENMARK, lake, cloud.folder())
    assert watcher.news() is None
    cloud.put("sub", "premiums")
    cloud.put("a", "a.csv", premiums(1), parent="sub")
    cloud.put("b", "b.csv", premiums(2), parent="sub")
    assert watcher.news() == "premiums"
    cloud.replicas.clear_requests()
    assert watcher.news() is None
    assert [request["address"].rpartition("/")[2] for request in cloud.replicas.requests()] == ["changes"]
    collect(lake, cloud.folder(), "premiums/a.csv")
    assert Watcher(DENMARK, lake, cloud.folder()).news() == "premiums/b.csv"


def test_a_cpr_number_in_a_name_reaches_no_event_report_or_ledger(lake, inbox):
    (inbox / "010180-1234").mkdir()
    (inbox / "010180-1234" / "sag 0101801234.csv").write_bytes(STRANGE)
    assert Watcher(DENMARK, lake, LocalFolder(inbox)).news() == ""
    told = [sync.collect(DENMARK, lake, LocalFolder(inbox)) for _ in "12"]
    assert "sag [CPR].csv" in repr(told)
    assert "010180" not in repr(told) + (lake.path / drive_ledger.FILE).read_text()


def test_a_source_with_its_own_inbox_is_handed_its_subfolder(lake, cloud, inbox):
    header = "Dato,Antal,Afgørelse,Arbejdsmiljøproblem (emne),Påklaget,Efterkommet,Produktionsenhed,P-nummer,Branche"
    export = f"{header},Produktionenhedens adresse\n2026-01-02,2,Påbud,Støj,,,Demo,1001019996,Avl,Demovej 1".encode()
    own = [DENMARK.source("work_inspections")]
    cloud.put("sub", "work_inspections")
    cloud.put("a", "january.csv", STRANGE, parent="sub")
    collect(lake, cloud.folder(), own=own)
    assert (len(not_loaded(lake)), list(inbox.glob("*/*"))) == (1, [])
    cloud.put("a", "january.csv", export, parent="sub")
    collect(lake, cloud.folder(), own=own)
    collect(lake, inbox, own=own)
    assert query(lake, "SELECT decisions FROM silver.work_inspections") == [{"decisions": 2}]
    assert not_loaded(lake) == []


@pytest.mark.parametrize(
    ("section", "error", "says"),
    [
        ('folder_id = "abc"', NothingToFetch, "credentials set google"),
        ('folder_id = "https://drive.google.com/drive/folders/abc"', UsageError, "the id alone"),
        ('folder_id = "abc"\nfolder = "drop"', UsageError, "Keep one"),
        ('folder = ".."', UsageError, "holds the lakes"),
    ],
)
def test_a_folder_that_cannot_be_used_says_why(lake, inbox, section, error, says):
    lake.home.settings_file.write_text(f"[drive]\n{section}\n")
    with pytest.raises(error, match=says), folders.opened(lake.home, settings.load(lake.home, DENMARK, "drive"), dict):
        pass
