"""After a change, `report` writes only the files that it touches, and leaves the site that a first build would."""

import json
import shutil
from dataclasses import replace
from datetime import timedelta

import pyogrio
import pytest
import shapely

from cli.report import report
from landbruget.lake.transaction import LakeTransaction
from landbruget.report.draft import Draft, files_in
from landbruget.report.pages.companies import files
from tests.commands.calling import call
from tests.report.serving import build
from tests.support import showcase
from tests.support.lakes import add, put
from tests.support.showcase import SOUTH, WEST

FIRMS = [str(99_000_000 + 7 * number) for number in range(12)]


def publish(lake, fields):
    """Each field is its firm's only one. It is given as its number, kilometres east, crop and share in BNBO."""
    rows = [
        {
            "field_id": str(number),
            "cvr": FIRMS[number],
            "cvr_valid": True,
            "year": 2025,
            "crop_code": crop,
            "area_m2": 160_000.0,
            "bnbo_m2": 160_000.0 * share,
            "bnbo_ha": 16.0 * share,
            "geometry": shapely.box(WEST + 1000 * east, SOUTH, WEST + 1000 * east + 400, SOUTH + 400),
        }
        for number, (east, crop, share) in fields.items()
    ]
    ordered = enumerate(sorted(rows, key=lambda row: -row["bnbo_ha"]), 1)
    with LakeTransaction(lake) as transaction:
        add(transaction, "gold.field_environment", rows, partition="2025")
        add(transaction, "gold.companies", rows)
        add(transaction, "gold.company_profiles", rows)
        add(transaction, "gold.rankings", [{**row, "ranking": "bnbo_ha", "national_rank": at} for at, row in ordered])
        transaction.commit("test")


def content(path):
    """The order of the shapes in a tile is left to chance."""
    if path.suffix == ".mvt":
        return sorted(map(str, pyogrio.read_dataframe(f"MVT:{path}").to_wkb().sort_index(axis=1).to_dict("records")))
    return path.read_bytes()


def contents(folder):
    """A download states the snapshot and the time at which it was written."""
    return {name: content(folder / name) for name in files_in(folder) if not name.startswith("download-")}


def test_an_updated_site_equals_a_fresh_one_and_its_other_files_are_left_alone(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_FIRMS_A_FILE", 3)
    fields = {number: (12 * number, 1, number / 20) for number in range(11)}
    publish(lake, fields)
    call(report, lake.home, "-o", out := tmp_path / "site")
    before = {name: (out / "data" / name).stat().st_ino for name in files_in(out / "data")}

    del fields[10]
    publish(lake, fields | {8: (96, 1, 0.0), 9: (150, 1, 0.45), 11: (170, 1, 0.9)})
    read, public_profiles = [], files.public_profiles
    monkeypatch.setattr(files, "public_profiles", lambda *a, **k: read.append(k["cvrs"]) or public_profiles(*a, **k))
    call(report, lake.home, "-o", out, "--overwrite")
    assert FIRMS[8] in read[0]
    assert read[0].isdisjoint(FIRMS[:7])
    written = {name for name in files_in(out / "data") if (out / "data" / name).stat().st_ino != before.get(name)}
    # Four fields have changed. At this longitude the first eight lie west of cell 210 and tile 1083.
    cells = {name for name in written if "/cells/" in name}
    assert 3 <= len(cells) <= 6
    assert min(int(name.rpartition("/")[2].partition("_")[0]) for name in cells) >= 210
    assert min(int(name.split("/")[2]) for name in written if name.startswith("fields-2025/11/")) >= 1083

    shutil.rmtree(lake.home.path / "report")
    call(report, lake.home, "-o", fresh := tmp_path / "fresh")
    assert contents(out / "data") == contents(fresh / "data")


def test_a_later_fetch_changes_the_days_but_no_firms_file(lake):
    folder = build(showcase.fill(lake)).folder / "data/companies"
    before, fetched = contents(folder), lake.state().of("silver.fields")[-1]
    with LakeTransaction(lake) as transaction:
        transaction.accept(later := replace(fetched, as_of=fetched.as_of + timedelta(7)))
        transaction.commit("test")
    build(lake)
    assert [name for name, now in contents(folder).items() if now != before[name] and name != "built.json"] == [
        "days.json"
    ]
    days = next(days for _, figures, days in json.loads((folder / "days.json").read_text()) if "area_ha" in figures)
    assert days["2025"] == str(later.as_of.date())


def test_a_folder_that_was_left_half_updated_is_made_anew(lake, monkeypatch):
    def interrupted(draft):
        apply(draft)
        if draft.built.name == "fields-2025":
            raise KeyboardInterrupt

    apply = Draft.apply
    put(lake, "gold.field_environment", showcase.fields(), partition="2025")
    before = contents(folder := build(lake).folder / "data/fields-2025")
    put(lake, "gold.field_environment", showcase.fields(["small"]), partition="2025")
    with monkeypatch.context() as patch:
        patch.setattr(Draft, "apply", interrupted)
        with pytest.raises(KeyboardInterrupt):
            build(lake)
    put(lake, "gold.field_environment", showcase.fields(), partition="2025")
    build(lake)
    assert contents(folder) == before


def test_a_file_that_was_deleted_is_written_again(lake):
    put(lake, "gold.field_environment", showcase.fields(), partition="2025")
    before = contents(folder := build(lake).folder / "data/fields-2025")
    next(folder.rglob("*.mvt")).unlink()
    build(lake)
    assert contents(folder) == before
