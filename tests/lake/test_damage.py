"""A damaged data file is named, never built on or published, and written anew by a replay."""

import shutil
import struct
import tarfile
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from cli.maintain import maintain
from landbruget import datasets
from landbruget.denmark import DENMARK
from landbruget.denmark.gold import field_soil
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.engine.rollback import roll_back
from landbruget.export.run import ExportOptions, export
from landbruget.lake import checksums, damage
from landbruget.lake.lake import Lake
from landbruget.lake.stores import Folder
from landbruget.query.company import profiles
from landbruget.query.sql import run_query
from landbruget.runtime.errors import DamagedFileError
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome
from landbruget.schema.tables import History, Merge, Replace
from tests.commands.calling import call
from tests.support.buckets import lake_in
from tests.support.counted import counting, counts, load_and_count
from tests.support.lakes import flip, only, values
from tests.support.pipeline import demo_lake, import_files, run
from tests.support.toy import PLOTS, load, plots, toy

PREMIUMS = DENMARK.source("slaughter_premiums")
TOTAL = "SELECT sum(amount_dkk) FROM silver.slaughter_premiums"
HARMS = {
    "flipped": flip,
    "cut": lambda lake, version: lake.published.store.write(f"data/{version.file}", b"PAR1" * 20),
    "deleted": lambda lake, version: lake.published.store.delete(f"data/{version.file}"),
}


def premiums(lake, path, *rows):
    path.write_text("\n".join(["PROD_AAR;CVR;AntalDyr;Beløb_DKK", *(f"{y};12345674;3;{dkk}" for y, dkk in rows)]))
    import_files(lake, PREMIUMS.name, path)


def replay(dataset, lake):
    reports = [report for source in dataset.sources for report in clean(source, lake, replay=True)]
    assert Outcome.FAILED not in {report.outcome for report in reports}
    enrich(dataset, lake, mend=True)


def asked(lake, query, as_of=None):
    with run_query(lake.home, lake.name, query, as_of) as result:
        return result.fetchall()


def test_damaged_bronze_is_named_and_mended_by_importing_the_file_again(lake, tmp_path):
    premiums(lake, tmp_path / "a.csv", (2022, 100), (2023, 250))
    (page,) = lake.path.glob("bronze/*/*/*/*.parquet")
    page.write_bytes(page.read_bytes()[:-100])
    with pytest.raises(DamagedFileError, match=r"Bronze slaughter_premiums/.*import the same file again"):
        call(maintain, lake.home)
    import_files(lake, PREMIUMS.name, tmp_path / "a.csv")
    call(maintain, lake.home)
    assert Outcome.FAILED not in {report.outcome for report in clean(PREMIUMS, lake, replay=True)}
    assert values(lake, TOTAL) == [(350,)]


def test_a_firms_profile_is_not_shown_from_a_damaged_file(lake, tmp_path):
    premiums(lake, tmp_path / "a.csv", (2022, 100))
    enrich(DENMARK, lake)
    flip(lake, lake.state().of("gold.company_profiles")[0])
    with pytest.raises(DamagedFileError, match=r"gold\.company_profiles"):
        list(profiles(lake, "12345674"))


def test_an_error_that_names_no_file_is_traced_to_the_damaged_one(lake, tmp_path):
    premiums(lake, tmp_path / "a.csv", (2022, 100))
    flip(lake, *lake.state().of("silver.slaughter_premiums"))
    with pytest.raises(DamagedFileError, match=r"silver.slaughter_premiums. is damaged"), damage.explained(lake):
        raise duckdb.Error("Out of buffer")


def test_a_flipped_amount_is_named_kept_out_of_gold_and_mended_at_every_snapshot(lake, tmp_path):
    premiums(lake, tmp_path / "a.csv", (2022, 100), (2023, 250))
    first, file = lake.state().snapshot, lake.file(lake.state().of("silver.slaughter_premiums")[-1].file)
    load(lake, plots(1))
    file.write_bytes(file.read_bytes().replace(struct.pack("<d", 250)[5:], struct.pack("<d", 500)[5:]))
    assert values(lake, TOTAL) == [(600,)]
    for attempt in (lambda: call(maintain, lake.home), lambda: enrich(DENMARK, lake)):
        with pytest.raises(DamagedFileError, match=rf"{file} \(silver.slaughter_premiums\) is damaged.*--replay"):
            attempt()
    assert not lake.state().of("gold.companies")
    assert Outcome.PUBLISHED in {report.outcome for report in clean(PREMIUMS, lake, replay=True)}
    assert (values(lake, TOTAL), asked(lake, TOTAL, first)) == ([(350,)], [(350,)])
    assert "Every data file" in call(maintain, lake.home).stderr


def test_a_damaged_table_is_not_rebuilt_without_a_loaded_file_that_is_now_refused(lake, tmp_path):
    premiums(lake, tmp_path / "a.csv", (2022, 100))
    premiums(lake, tmp_path / "b.csv", (2023, 250))
    flip(lake, *lake.state().of("silver.slaughter_premiums"))
    (lake.home.path / "files.toml").write_text('["a.csv"]\nsheet = "none"')
    with pytest.raises(DamagedFileError, match=r"first settle this: a\.csv"):
        clean(PREMIUMS, lake, replay=True)
    assert values(lake, TOTAL) == [(350,)]


@pytest.mark.parametrize(
    ("harm", "mode", "complete"),
    [("flipped", Replace(), False), ("cut", Merge(), True), ("deleted", History(), True)],
)
def test_a_replay_writes_silver_rejects_and_gold_anew(lake, tmp_path, harm, mode, complete):
    dataset = counting(tmp_path, toy(write=mode), public=True)
    load_and_count(dataset, lake, 3, complete=complete)
    snapshot = load_and_count(dataset, lake, 5, complete=complete)
    for version in lake.state().versions.values():
        HARMS[harm](lake, version)
    assert len(damage.findings(lake)) == 3
    with pytest.raises(DamagedFileError, match="gold/counts"):
        export(dataset, lake, Folder(tmp_path / "out"), ExportOptions())
    assert not (tmp_path / "out").exists()
    replay(dataset, lake)
    assert (damage.findings(lake), lake.state().snapshot) == ([], snapshot)
    assert (counts(lake), values(lake, "SELECT count(plot) FROM silver.plots")) == ([(2024, 5)], [(5,)])


def test_rows_of_a_mended_file_are_found_by_their_new_lineage(lake):
    load(lake, plots(3))
    load(lake, plots(3))
    flip(lake, *lake.state().of(PLOTS.name))
    load(lake, plots(3))
    (run_id,) = lake.state().of(PLOTS.name)[0].bronze
    assert values(lake, f"SELECT count(plot) FROM silver.plots WHERE _bronze_run = '{run_id}'") == [(3,)]


def test_a_query_names_a_file_that_it_cannot_read(lake):
    load(lake, plots(3))
    for harm in ("cut", "deleted"):
        HARMS[harm](lake, *lake.state().of(PLOTS.name))
        with pytest.raises(DamagedFileError, match=r"\(silver.plots 2024\) is .*--replay"):
            asked(lake, "FROM silver.plots")


def test_new_rows_replace_a_missing_file_whose_version_can_then_only_expire(lake, tmp_path):
    load(lake, plots(3))
    HARMS["deleted"](lake, *lake.state().of(PLOTS.name))
    load(lake, plots(4))
    assert values(lake, "SELECT count(plot) FROM silver.plots") == [(4,)]
    with pytest.raises(DamagedFileError, match="as of snapshot 1"):
        roll_back(counting(tmp_path), lake, [PLOTS], 1)
    with pytest.raises(DamagedFileError, match="--expire-before 2"):
        call(maintain, lake.home)
    call(maintain, lake.home, "--expire-before", 2, "--yes")


def test_a_replay_fails_if_bronze_no_longer_gives_a_damaged_file(lake):
    load(lake, plots(3), year="2023")
    load(lake, plots(3))
    lost = lake.state().of(PLOTS.name)[0]
    flip(lake, lost)
    shutil.rmtree(lake.path / "bronze" / lost.bronze[0])
    failed = [report.label for report in clean(toy(), lake, replay=True) if report.outcome is Outcome.FAILED]
    assert failed == ["silver.plots 2023"]


def test_damage_in_a_bucket_or_only_in_its_cache_is_mended(gcs_bucket, tmp_path):
    dataset, lake = counting(tmp_path), lake_in(gcs_bucket, tmp_path / "a")
    load_and_count(dataset, lake, 3)
    (silver,), (gold,) = lake.state().of(PLOTS.name), lake.state().of("gold.counts")
    sound = lake.file(silver.file).read_bytes()
    lake.file(silver.file).write_bytes(b"cut")
    assert lake.sound_file(silver).read_bytes() == sound
    flip(lake, silver)
    HARMS["deleted"](lake, gold)
    assert len(damage.findings(lake)) == 2  # although the cache has sound copies
    replay(dataset, lake)
    other = lake_in(gcs_bucket, tmp_path / "b")
    assert (damage.findings(other), counts(other)) == ([], [(2024, 3)])


def test_a_run_with_nothing_due_reads_no_data_file(replicas, tmp_path, monkeypatch):
    lake = demo_lake(tmp_path)

    def everything():
        run(lake, "soil_types", replicas)
        run(lake, "fields", replicas, years=(2024,))
        enrich(only(field_soil.MODEL), lake)

    everything()
    assert lake.state().of("gold.field_soil")
    monkeypatch.setattr(checksums, "checksum", lambda path: pytest.fail(f"{path} was hashed"))
    everything()


def test_files_without_a_checksum_are_verified_by_their_rows_and_gain_one(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "formats/format-1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    assert [damage.findings(Lake(Home(tmp_path), name)) for name in datasets.NAMES] == [[], [], []]
    lake = Lake(Home(tmp_path))
    one, other, _ = lake.state().of("silver.fields")
    assert not one.checksum
    shutil.copyfile(lake.file(other.file), lake.file(one.file))
    (finding,) = damage.findings(lake)
    assert one.file in finding
    HARMS["cut"](lake, lake.state().of("rejects.fields")[-1])
    clean(DENMARK.source("fields"), lake, replay=True)
    assert all(map(lake.is_sound, lake.state().versions.values()))
    soil = DENMARK.source("soil_types")
    clean(soil, lake, replay=True)
    (after,) = lake.state().of(soil.tables[0].name)
    assert after.checksum == checksums.checksum(lake.file(after.file))


def test_a_rollback_holds_when_a_catalog_from_before_the_bad_import_is_restored(lake, tmp_path):
    premiums(lake, tmp_path / "a.csv", (2022, 100))
    good, backup = lake.state().snapshot, lake.catalog.read_bytes()
    premiums(lake, tmp_path / "b.csv", (2023, 999))
    later = lake.catalog.read_bytes()
    roll_back(replace(DENMARK, models=()), lake, PREMIUMS.tables, good)
    for catalog in (backup, later):
        lake.catalog.write_bytes(catalog)
        clean(PREMIUMS, lake, replay=True)
        assert values(lake, TOTAL) == [(100,)]


@pytest.mark.parametrize("mode", [Replace(), Merge()])
def test_a_rollback_holds_when_a_catalog_with_the_bad_fetch_is_restored(lake, tmp_path, mode):
    dataset = counting(tmp_path, toy(write=mode))
    good = load_and_count(dataset, lake, 3)
    load_and_count(dataset, lake, 9)
    load_and_count(dataset, lake, 2, year="2025")
    backup = lake.catalog.read_bytes()
    roll_back(dataset, lake, dataset.sources[0].tables, good)
    lake.catalog.write_bytes(backup)
    replay(dataset, lake)
    assert (counts(lake), lake.state().held) == ([(2024, 3)], {"plots"})
