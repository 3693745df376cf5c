"""What `export` takes, what it refuses, and what it leaves behind."""

import errno
import json
import shutil
import zipfile
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from cli.destination import destination
from cli.export import export as command
from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.engine.enrich import enrich
from landbruget.export import documents, run
from landbruget.export.attribution import Attribution
from landbruget.export.delivery import deliver
from landbruget.export.formats import Format
from landbruget.export.run import ExportOptions, export
from landbruget.export.snapshot import open_snapshot
from landbruget.lake.bronze import Run
from landbruget.lake.stores import Folder, open_bucket
from landbruget.runtime.errors import LandbrugetError, UsageError
from tests.commands.calling import call
from tests.support import showcase
from tests.support.buckets import lake_in
from tests.support.counted import counting
from tests.support.lakes import new_lake, put
from tests.support.showcase import FORMULA_FIRM, PERSON, SCRIPT, SCRIPT_FIRM, SECRETS
from tests.support.toy import load, plots
from tests.upload import farms


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    return showcase.fill(new_lake(tmp_path_factory.mktemp("shown")))


@pytest.fixture
def copy(shown, tmp_path):
    shutil.copytree(shown.home.path, tmp_path / "home")
    return new_lake(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out!" / "ø 'x'"


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_by_default_every_public_table_that_is_built_becomes_geoparquet(shown, out):
    result = call(command, shown.home, "-o", out)
    public = {table.short_name for table in DENMARK.tables.values() if table.public and shown.state().of(table.name)}
    assert {path.stem for path in out.glob("*.parquet")} == public >= {"companies", "field_environment"}
    assert f"{out}/field_environment.parquet: 5 rows" in result.stdout


def test_a_file_name_chooses_the_format(shown, out):
    call(command, shown.home, "-o", out / "mine.GPKG", "gold.field_environment", "--year", 2025)
    assert sorted(files(out)) == ["mine.GPKG", "mine.GPKG.about.txt"]
    assert files(out)["mine.GPKG"].startswith(b"SQLite format 3")


@pytest.mark.parametrize("form", ["parquet", "gpkg", "csv", "xlsx", "json"])
def test_no_format_names_or_locates_a_person(shown, out, form):
    call(command, shown.home, "-o", out, "--format", form, "companies", "rankings")
    texts = []
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        if path.suffix == ".parquet":
            texts.append(str(pq.read_table(path).to_pylist()))
        elif path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                texts += [book.read(name).decode() for name in book.namelist()]
        else:
            texts.append(path.read_bytes().decode(errors="replace"))
    everything = "".join(texts)
    assert PERSON in everything
    assert "Søndergård" in everything
    assert not any(secret in everything for secret in SECRETS)


def test_a_profile_is_made_of_public_columns_only():
    for topic in TOPICS:
        assert {f.name for f in topic.figures} <= {c.name for c in DENMARK.tables[topic.table].public_columns}


def test_each_company_and_ranking_has_a_json_file_with_its_credit(shown, out):
    call(command, shown.home, "-o", out, "--format", "json")
    firm = json.loads((out / "companies" / f"{SCRIPT_FIRM}.json").read_text())
    assert (firm["company"]["name"], firm["synthetic"]) == (SCRIPT, False)
    assert "CC0-1.0" in firm["attribution"]
    area = next(fact for fact in firm["facts"] if fact["figure"] == "area_ha")
    assert (area["value"], area["unit"], area["year"], area["national_rank"]) == (20, "ha", 2025, 1)
    assert len(json.loads((out / "companies" / "index.json").read_text())["companies"]) == 4

    lists = json.loads((out / "rankings" / "index.json").read_text())["rankings"]
    assert all(bool(each["file"]) != bool(each["absence"]) for each in lists)
    ranking = json.loads((out / "rankings" / "area_ha_2025.json").read_text())
    assert [(each["value"], each["national_rank"]) for each in ranking["firms"]] == [(20, 1), (15, 2), (10, 3), (5, 4)]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["silver.companies"], "not public"),
        (["herd_contacts"], "not public"),
        (["field_enviroment"], "Did you mean field_environment"),
        (["field_soil"], "not built yet"),
        (["companies", "--format", "pmtiles"], "no shapes"),
        (["field_environment", "--format", "json"], "a file for each company"),
        (["field_environment", "--year", 2019], "It has 2023, 2025"),
        (["--format", "json", "--year", 2019], "It has 2023, 2025"),
        (["-o", "all.csv"], "is one file, but this export makes"),
        (["-o", "a.csv", "--format", "xlsx"], "does not go with"),
        (["-o", "ftp://bucket/folder"], "Expected -o as a folder"),
        (["-o", ""], "Expected -o as a folder"),
    ],
)
def test_a_wrong_call_is_explained_and_writes_nothing(shown, tmp_path, monkeypatch, arguments, says):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LandbrugetError, match=says):
        call(command, shown.home, "-o", "out", *arguments)
    assert not list(tmp_path.iterdir())


def test_a_year_also_chooses_the_rows_of_a_table_that_is_stored_whole(shown, out):
    call(command, shown.home, "-o", out, "--year", 2023)
    assert set(pq.read_table(out / "rankings_2023.parquet")["year"].to_pylist()) == {2023}
    assert pq.read_table(out / "companies.parquet").num_rows == 4


def test_an_empty_lake_says_how_to_fill_it(lake, out):
    with pytest.raises(LandbrugetError, match="landbruget demo"):
        call(command, lake.home, "-o", out)


def test_a_file_is_replaced_only_when_asked_and_others_never(shown, out):
    out.mkdir(parents=True)
    mine = {"rankings.csv": b"mine", "notes.txt": b"mine"}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    with pytest.raises(UsageError, match=r"already holds rankings\.csv. Add --overwrite"):
        call(command, shown.home, "-o", out, "--format", "csv")
    assert files(out) == mine
    call(command, shown.home, "-o", out, "--format", "csv", "--overwrite")
    assert files(out)["rankings.csv"].startswith(b'"ranking"')
    assert files(out)["notes.txt"] == b"mine"


def test_a_folder_in_the_place_of_a_file_is_never_replaced(shown, out):
    (out / "rankings.csv").mkdir(parents=True)
    with pytest.raises(UsageError, match="or the reverse"):
        call(command, shown.home, "-o", out, "--format", "csv", "--overwrite")


def test_overwriting_json_removes_a_company_that_has_gone_and_nothing_else(copy, out):
    call(command, copy.home, "-o", out, "--format", "json")
    for path in (out / "companies" / "mine.json", out / "above.txt"):
        path.write_text("mine")
    with (out / "companies" / ".landbruget-files").open("a") as listing:
        listing.write(f"\n../above.txt\n{out / 'above.txt'}\n")
    put(copy, "gold.companies", [{"cvr": SCRIPT_FIRM}])
    call(command, copy.home, "-o", out, "--format", "json", "--overwrite", "companies")
    assert {path.stem for path in out.glob("companies/*.json")} == {SCRIPT_FIRM, "index", "mine"}
    assert (out / "above.txt").exists()
    assert (out / "rankings" / "area_ha_2025.json").exists()


def test_a_failure_halfway_leaves_the_earlier_export_as_it_was(lake, out, monkeypatch):
    farms.fill(lake)
    export(farms.dataset(), lake, Folder(out), ExportOptions())
    before = files(out)
    farms.fill(lake, 7)

    def until_the_disk_is_full(selection, path):
        path.write_text("half")
        if selection.table is farms.TOTALS:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setitem(run.WRITERS, Format.PARQUET, until_the_disk_is_full)
    with pytest.raises(OSError, match="No space"):
        export(farms.dataset(), lake, Folder(out), ExportOptions(overwrite=True))
    assert files(out) == before


def test_a_table_from_an_older_release_has_null_for_the_columns_that_came_since(lake, out):
    put(lake, replace(farms.TOTALS, columns=farms.TOTALS.columns[:1]), [{"cvr": "1"}])
    export(farms.dataset(), lake, Folder(out), ExportOptions())
    unknown = {column.name: None for column in farms.TOTALS.public_columns}
    assert pq.read_table(out / f"{farms.TOTALS.short_name}.parquet").to_pylist() == [unknown | {"cvr": "1"}]


def test_a_commit_during_an_export_is_in_none_of_its_files(copy, out, monkeypatch):
    snapshot = copy.state().snapshot

    def after_a_commit(*arguments):
        put(copy, "gold.companies", [{"cvr": FORMULA_FIRM, "name": "Renamed"}])
        return documents.write_companies(*arguments)

    monkeypatch.setitem(documents.WRITERS, documents.COMPANIES, after_a_commit)
    call(command, copy.home, "-o", out, "--format", "json")
    firm = json.loads((out / "companies" / f"{FORMULA_FIRM}.json").read_text())
    assert (firm["company"]["name"], firm["snapshot"]) == (showcase.FORMULA, snapshot)
    assert copy.state().snapshot > snapshot


def test_a_bucket_gets_the_same_files_and_keeps_what_it_has(shown, out, bucket, monkeypatch):
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", bucket.endpoint)
    monkeypatch.setenv("AWS_ENDPOINT_URL", bucket.endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", bucket.key_id)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", bucket.secret)
    store, arguments = open_bucket(bucket), ["--format", "json", "companies"]
    store.write("api/companies/index.json", b"mine")
    with pytest.raises(UsageError, match="--overwrite"):
        call(command, shown.home, "-o", f"{bucket.url}/api/", *arguments)
    assert [each.key for each in store.files()] == ["api/companies/index.json"]
    call(command, shown.home, "-o", f"{bucket.url}/api/", *arguments, "--overwrite")
    call(command, shown.home, "-o", f"{bucket.url}/fresh", *arguments)
    call(command, shown.home, "-o", out, *arguments)
    for folder in ("api", "fresh"):
        assert {each.key.removeprefix(f"{folder}/"): store.read(each.key) for each in store.files(folder)} == files(out)


def test_a_lake_in_a_bucket_is_exported_as_it_is_now(gcs_bucket, tmp_path, out):
    lake = lake_in(gcs_bucket, tmp_path / "a")
    for count in (2, 3):
        farms.fill(lake, count)
        shutil.rmtree(lake.path)
        export(farms.dataset(), lake, Folder(out), ExportOptions(overwrite=True))
        assert pq.read_table(out / "plots.parquet").num_rows == count


def test_a_company_that_has_gone_is_removed_although_an_export_was_cut_off(tmp_path, out, monkeypatch):
    def hand_over(name):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / f"{name}.json").touch()
        deliver(tmp_path / name, Folder(out), overwrite=True, listed=[""])

    hand_over("gone")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Folder, "delete", lambda *_: 1 / 0)
        hand_over("new")
    hand_over("new")
    assert files(out) == {".landbruget-files": b"new.json", "new.json": b""}


def test_the_credit_dates_the_fetch_that_gold_read_and_not_a_later_one(lake, tmp_path):
    dataset = counting(tmp_path, public=True)
    load(lake, plots(3), run=Run(lake, "plots/2024-05-01/120000000000-aaaaaa"))
    enrich(dataset, lake)
    load(lake, plots(4))
    with open_snapshot(dataset, lake) as snapshot:
        assert [source.fetched for source in Attribution.of(snapshot, ["gold.counts"]).sources] == ["2024-05-01"]


def test_a_bucket_needs_keys_and_the_demo_uses_no_real_one(lake, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("cli.destination.open_bucket", lambda _: pytest.fail("a bucket was opened"))
    with pytest.raises(UsageError, match="Set AWS_ACCESS_KEY_ID"):
        destination(lake.home, "s3://bucket")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    with pytest.raises(UsageError, match="demo's home"):
        destination(showcase.synthetic(lake).home, "s3://bucket")
