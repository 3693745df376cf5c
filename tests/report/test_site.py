"""What is built, when it is built again, and how it is served."""

import json
import shutil
import signal
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pyogrio
import pytest
import shapely
from lxml import html

from cli.diff import diff
from cli.report import report as command
from landbruget import datasets
from landbruget.denmark import DENMARK
from landbruget.lake import history, run_status
from landbruget.lake.lake import Lake
from landbruget.report import server
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.feeds import UNANSWERED
from landbruget.schema.results import Outcome, StepResult
from tests.commands.calling import call
from tests.report.serving import build, serving
from tests.support import commands, showcase
from tests.support.lakes import new_lake, put
from tests.support.showcase import PERSON, SECRETS, SOUTH, WEST, fields


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    build(lake := showcase.fill(new_lake(tmp_path_factory.mktemp("shown"))))
    return lake


@pytest.fixture
def copy(shown, tmp_path):
    shutil.copytree(shown.home.path, tmp_path / "home")
    return new_lake(tmp_path)


def page(site, name):
    return html.fromstring((site.folder / f"{name}.html").read_text())


def data(site, name):
    return json.loads(page(site, name).get_element_by_id("data").text)


def test_only_what_has_changed_is_built_again(copy):
    assert not any(build(copy).rebuilt.values())
    put(copy, "gold.field_pesticides", fields(["sprayed"]), partition="2024")
    rebuilt = build(copy).rebuilt
    assert (rebuilt["fields-2025"], rebuilt["rankings"], rebuilt["land"]) == (True, False, False)


def test_the_legend_gives_each_class_its_area_and_keeps_unknown_apart_from_zero(shown):
    measures = data(build(shown), "map")["maps"][0]["measures"]
    assert {each["name"]: (each["areas_ha"], each["unknown_ha"], each["known"]) for each in measures} == {
        "crop": ([30, 15, 0], 5, True),
        "load": ([15, 0, 0, 20, 0, 5], 10, True),
        "bnbo": ([15, 0, 0, 20, 5], 10, True),
        "peat": ([0] * 5, 50, False),
    }


def test_the_map_has_every_year_or_those_asked_for(copy):
    assert [each["year"] for each in data(build(copy), "map")["maps"]] == [2025, 2023]
    site = build(copy, years=(2023,))
    assert [path.name for path in site.folder.glob("data/fields-*")] == ["fields-2023"]
    with pytest.raises(UsageError, match="It has 2023, 2025"):
        build(copy, years=(1999,))


def test_addresses_are_looked_up_only_when_asked_for_and_with_the_operators_token(copy, tmp_path):
    (copy.home.path / "settings.toml").write_text('address_token = "my-own-token"')
    for words in ([], ["--addresses"]):
        said = call(command, copy.home, "-o", tmp_path / "site", "--overwrite", *words).stderr
        front = (tmp_path / "site/index.html").read_text()
        assert {"my-own-token" in front, "https://adressevaelger.dk;" in front, "every reader" in said} == {bool(words)}


def test_a_base_map_that_is_no_map_is_refused(copy, tmp_path):
    with pytest.raises(UsageError, match="--base-map takes"):
        call(command, copy.home, "--base-map", tmp_path / "absent.pmtiles")
    for content in (b"", b"text"):
        (tmp_path / "base.pmtiles").write_bytes(content)
        with pytest.raises(UsageError, match="not a PMTiles file"):
            build(copy, base_map=tmp_path / "base.pmtiles")


def test_a_square_is_weighted_by_area_and_is_zero_only_if_all_of_it_is_known(lake):
    def field(name, side, crop, bnbo, peat):
        shares = {"bnbo_m2": bnbo and bnbo * side**2, "wetland_m2": peat and peat * side**2}
        outline = shapely.box(WEST - side / 2, SOUTH - side / 2, WEST + side / 2, SOUTH + side / 2)
        return {"field_id": name, "crop_code": crop, "area_m2": float(side**2), "geometry": outline, **shares}

    rows = [field("a", 200, 1, 0.5, 0.0), field("b", 150, 2, 0.0, 0.0), field("c", 150, 2, None, None)]
    put(
        lake,
        "gold.field_environment",
        [*rows, field("d", 10, 1, 0.0, 0.0), field("e", 10, 1, 0.0, 0.0)],
        partition="2025",
    )
    (tile,) = build(lake).folder.glob("data/fields-2025/4/*/*.mvt")
    (square,) = pyogrio.read_dataframe(f"MVT:{tile}", layer="overview").to_dict("records")
    assert (square["features"], square["area_ha"]) == (5, 8.52)
    assert square["crop"] == 0, "crop 2 has fewer fields but most land, and so the first colour"
    assert square["bnbo"] == 3, "20,000 of 62,700 m² lies from 25 to 50%, and the plain mean would not"
    assert "peat" not in square


def test_no_file_names_or_locates_a_person(shown):
    everything = b"".join(path.read_bytes() for path in build(shown).folder.rglob("*") if path.is_file())
    assert PERSON.encode() in everything
    assert not any(secret.encode() in everything for secret in SECRETS)


def test_every_page_says_when_its_data_is_synthetic_and_only_then(copy):
    for is_synthetic in (False, True):
        site = build(showcase.synthetic(copy) if is_synthetic else copy)
        said = {bool(page(site, path.stem).find_class("synthetic")) for path in site.folder.glob("*.html")}
        assert said == {is_synthetic}


def test_each_lake_has_a_site_of_its_own_even_when_it_is_empty(lake):
    sites = {name: build(Lake(lake.home, name)) for name in datasets.NAMES}
    pages = {name: {path.name for path in site.folder.glob("pages/*")} for name, site in sites.items()}
    assert pages["air_quality"] == {"air", "health"}
    assert pages["charities"] == {"charities", "health"}
    assert pages["denmark"].isdisjoint({"air", "charities"})
    assert [page(site, "index").get("lang") for site in sites.values()] == ["da", "en", "en"]
    assert data(sites["denmark"], "map")["maps"] == []


def test_health_counts_the_changes_of_the_last_week_as_diff_does(lake, monkeypatch):
    def changes(week):
        monkeypatch.setattr(history, "WEEK", week)
        shown = [[each["table"], *map(str, each["counts"])] for each in data(build(lake), "health")["changes"]]
        listed = json.loads(call(diff, lake.home, "--format", "json").stdout)
        assert shown == [list(map(str, row.values())) for row in listed]
        return shown

    put(lake, "silver.fields", fields(["sprayed", "unsprayed", "small"]), partition="2025")
    between = datetime.now(UTC)
    later = fields(["sprayed", "unsprayed", "unreported"])
    later[0]["crop_code"] = 3
    put(lake, "silver.fields", [*later, {**later[1], "field_id": "new"}], partition="2025")
    health = data(build(lake), "health")
    assert [rows for _, rows in health["sizes"]["silver.fields"]] == [3, 4]
    assert health["total"][-1][1] == 4
    assert changes(timedelta(7)) == [["silver.fields", "4", "0", "0"]]
    assert changes(timedelta(0)) == []
    monkeypatch.setattr(history, "datetime", SimpleNamespace(now=lambda _: between + timedelta(7)))
    assert changes(timedelta(7)) == [["silver.fields", "2", "1", "1"]]


def test_health_shows_rejects_and_failures_without_quoting_them(lake):
    put(lake, "silver.fields", fields(), partition="2025")
    reasons = ["no readable shape", "no readable shape", f"{UNANSWERED}{SECRETS[0]}"]
    put(
        lake,
        DENMARK.tables["silver.fields"].rejects,
        [{"reason": r, "row_key": SECRETS[1]} for r in reasons],
        partition="2025",
    )
    run_status.record(lake, "fields", [StepResult("fields", Outcome.FAILED, why=f"{SECRETS[0]}.xlsx is unreadable")])
    site = build(lake)
    assert data(site, "health")["rejects"] == [
        ["silver.fields", "no readable shape", 2],
        ["silver.fields", "a request that was not answered", 1],
    ]
    assert data(site, "health")["failures"] == {"silver.fields": 1}
    text = (site.folder / "health.html").read_text()
    assert not any(secret in text for secret in SECRETS)


def test_a_copy_replaces_an_earlier_one_only_when_asked_and_keeps_the_users_files(copy, tmp_path):
    call(command, copy.home, "-o", out := tmp_path / "site")
    (out / "CNAME").write_text("mine")
    with pytest.raises(UsageError, match="--overwrite"):
        call(command, copy.home, "-o", out)
    call(command, copy.home, "-o", out, "--overwrite", "--year", 2023)
    assert (out / "CNAME").read_text() == "mine"
    assert {tile.relative_to(out).parts[1] for tile in out.rglob("*.mvt")} == {"fields-2023"}


def test_the_server_answers_ranges_and_refuses_other_hosts_and_other_folders(shown):
    folder = build(shown).folder
    with serving(folder) as address, httpx.Client(base_url=address, trust_env=False) as client:
        part = client.get("static/site.css", headers={"Range": "bytes=5-9"})
        assert (part.status_code, part.content) == (206, (folder / "static/site.css").read_bytes()[5:10])
        assert "connect-src 'self';" in html.fromstring(client.get("").text).xpath("//meta[@http-equiv]/@content")[0]
        assert client.get("", headers={"Host": "localhost:1"}).status_code == 200
        assert client.get("", headers={"Host": "other.example"}).status_code == 400
        assert (folder.parent / "lakes/denmark/catalog.ducklake").exists()
        assert client.get("%2e%2e/lakes/denmark/catalog.ducklake").status_code == 404
        assert client.put("index.html", content=b"").status_code == 405


def test_a_port_that_is_taken_is_named_before_anything_is_built(lake):
    with server.listen(0) as taken, pytest.raises(LandbrugetError, match="another --port"):
        call(command, lake.home, "--port", taken.getsockname()[1])
    assert not lake.home.path.exists()


def test_the_command_serves_on_loopback_until_it_is_interrupted(shown):
    with commands.started(shown.home, "report", "--port", 0) as process:
        address = process.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:")
        assert "Landbruget" in httpx.get(address, trust_env=False, timeout=60).text
        process.send_signal(signal.SIGINT)
        commands.finished(process)
