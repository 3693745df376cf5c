"""The check of the disk before a run."""

from dataclasses import replace

import pytest

from landbruget.denmark import DENMARK
from landbruget.engine import disk
from landbruget.engine.request import Request
from landbruget.lake.bronze import Run
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.areas import Area
from landbruget.schema.datasets import Size
from tests.support.lakes import new_lake, put
from tests.support.pipeline import demo_lake, run

SIZED = replace(DENMARK, sizes={"fields": Size(3000, years=3), "bnbo": Size(100), "climate": Size(500)})
ALL = dict.fromkeys(SIZED.sizes, Request())


def test_a_run_that_would_fill_the_disk_is_refused_unless_the_operator_says_otherwise(tmp_path, monkeypatch):
    lake = demo_lake(tmp_path)
    monkeypatch.setattr(disk, "free_mb", lambda lake: 4500)
    with pytest.raises(LandbrugetError, match=r"about 5.0 GB of disk \(fields 4.2 GB, climate 700 MB.* 4.5 GB free"):
        disk.check(SIZED, lake, ALL)
    disk.check(SIZED, lake, ALL, can_fetch=lambda source: source.name != "climate")
    lake.home.settings_file.write_text("check_disk = false")
    disk.check(SIZED, lake, ALL)


def test_an_area_or_one_year_needs_its_share(tmp_path):
    lake, area = new_lake(tmp_path), Area("1% of Denmark", (0, 0, 43_000, 10_000))
    needs = disk.needed_mb(SIZED, lake, dict.fromkeys(ALL, Request(area=area)))
    assert needs == pytest.approx({"fields": 42, "bnbo": 1.4 * (45 * 12) / (43 * 10)})
    assert disk.needed_mb(SIZED, lake, {"fields": Request((2020,))}) == pytest.approx({"fields": 1400})


def test_a_fresh_source_needs_no_room(tmp_path, replicas):
    run(lake := demo_lake(tmp_path), "bnbo", replicas)
    assert set(disk.needed_mb(SIZED, lake, ALL)) == {"fields", "climate"}
    for again in (Request(force=True), Request(refresh=True)):
        assert disk.needed_mb(SIZED, lake, {"bnbo": again}) == pytest.approx({"bnbo": 140})


def test_an_interrupted_fetch_and_a_source_that_only_adds_days_need_less(tmp_path):
    lake = new_lake(tmp_path)
    Run.start(lake, "bnbo").note("page", "x" * 2_000_000)
    put(lake, "silver.climate", [], partition="2025")
    again = dict.fromkeys(("bnbo", "climate"), Request(refresh=True))
    assert disk.needed_mb(SIZED, lake, again) == pytest.approx({"bnbo": 138})


def test_every_size_is_that_of_a_source():
    assert set(DENMARK.sizes) <= {source.name for source in DENMARK.sources}
