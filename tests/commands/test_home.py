"""What commands do to the home, and what they say about secrets, licences and a damaged catalog."""

import os
import shutil
import stat

import pytest
from typer.testing import CliRunner

from cli.credentials import direct_route
from cli.main import application
from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import HOME_VARIABLE, Home
from landbruget.schema.results import Outcome, StepResult
from tests.support.lakes import new_lake, only, put
from tests.support.pipeline import import_files


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loaded")
    (folder / "home").mkdir(mode=0o755)
    (folder / "focus.csv").write_text("CHR nummer;Indsatsområde;Indsatsområde startdato\n100001;Halebid;2024-01-01")
    lake = new_lake(folder)
    import_files(lake, "welfare_focus_areas", folder / "focus.csv")
    enrich(only(*(model for model in DENMARK.models if model.table.short_name == "veterinary_timeline")), lake)
    put(lake, "gold.field_organic", [{"field_id": "1"}], partition="2024")
    run_status.record(lake, "gold", [StepResult("gold", Outcome.PUBLISHED)])
    return lake


@pytest.fixture
def lake(loaded, tmp_path):
    return Lake(Home(shutil.copytree(loaded.home.path, tmp_path / "home")))


def run(home, *words):
    words = list(map(str, words))
    app = application(next(word for word in words if word != "--demo"))
    return CliRunner().invoke(app, words, env={HOME_VARIABLE: str(home.path)}, catch_exceptions=False)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_home_that_was_made_open_is_closed_by_its_first_load(loaded):
    folders = [loaded.home.path, loaded.home.lakes, loaded.path, loaded.path / "accounts", loaded.data]
    assert {mode(folder) for folder in folders} == {0o700}
    assert mode(loaded.catalog) == 0o600


def test_a_command_that_only_reads_closes_an_open_home_but_no_other_folder(lake, tmp_path):
    (other := tmp_path / "other").mkdir()
    for folder in (lake.home.path, other):
        folder.chmod(0o755)
        run(Home(folder), "status")
    assert (mode(lake.home.path), mode(other)) == (0o700, 0o755)


def test_in_a_folder_that_all_users_share_only_our_own_folders_are_closed(tmp_path):
    tmp_path.chmod(0o1777)
    Home(tmp_path).folder("lakes/denmark")
    assert (mode(tmp_path), mode(tmp_path / "lakes")) == (0o1777, 0o700)


def test_a_read_only_home_is_exported_without_a_write_to_it(lake, tmp_path, monkeypatch):
    def files():
        return {path: path.stat().st_mtime_ns for path in lake.home.path.rglob("*")}

    before, access = files(), os.access
    # Permissions do not bind root, who may run the tests.
    monkeypatch.setattr(
        os, "access", lambda path, *more, **named: path != lake.home.path and access(path, *more, **named)
    )
    run(lake.home, "export", "-o", tmp_path / "out")
    run(lake.home, "report", "-o", tmp_path / "site")
    assert (tmp_path / "out/veterinary_timeline.parquet").exists()
    assert (tmp_path / "site/index.html").exists()
    assert files() == before


def test_a_command_that_only_reads_does_not_make_a_home_the_demos(tmp_path):
    assert run(Home(tmp_path), "--demo", "status").exit_code == 0
    with pytest.raises(LandbrugetError, match="No public table"):
        run(Home(tmp_path), "--demo", "export", "-o", tmp_path / "out")
    assert "ok" in run(Home(tmp_path), "--demo", "doctor", "bnbo").stdout
    assert "not used by the demo" in run(Home(tmp_path), "--demo", "credentials", "list").stdout
    with pytest.raises(LandbrugetError, match="Import into another home"):
        run(Home(tmp_path), "--demo", "import", "fields", "a.zip")
    assert not Home(tmp_path).synthetic


def test_the_demo_is_still_refused_a_home_with_real_data(lake):
    with pytest.raises(LandbrugetError, match="holds real data"):
        run(lake.home, "--demo", "status")


def test_an_export_says_in_one_line_that_it_holds_data_of_unknown_licence(lake, tmp_path):
    def cautions(*words):
        return [line for line in run(lake.home, *words).stderr.splitlines() if "unknown licence" in line]

    for words in (["export", "-o", tmp_path / "all"], ["report", "-o", tmp_path / "site"]):
        (line,) = cautions(*words)
        assert line.endswith(": welfare_focus_areas.")
    assert cautions("export", "-o", tmp_path / "one", "field_organic") == []


@pytest.mark.parametrize("damage", [lambda _: b"text", lambda _: b"", lambda body: body[: len(body) // 2]])
def test_every_command_explains_a_damaged_catalog_alike(lake, tmp_path, damage):
    lake.catalog.write_bytes(damage(lake.catalog.read_bytes()))
    for words in (
        *(["sql", "SELECT 1"], ["sql", "SELECT 1", "-o", tmp_path / "a.xlsx"], ["diff"], ["status"], ["maintain"]),
        *(["diff", "silver.welfare_focus_areas"], ["trace", "gold.field_organic", "2024", "1"]),
        *(["company", "12345674"], ["company", "name"], ["rollback", "--all", "--to", "1"]),
        *(["export", "-o", tmp_path / "out"], ["report", "-o", tmp_path / "site"]),
    ):
        with pytest.raises(LandbrugetError, match=r"(?s)catalog\.ducklake is not a readable catalog.*Restore it"):
            run(lake.home, *words)


def test_a_password_in_an_argument_is_warned_of_and_can_come_from_a_variable(monkeypatch, capsys):
    url = "postgresql://postgres:dummy@127.0.0.1/postgres"
    for given in (url, "host=127.0.0.1 password=dummy", "postgresql://127.0.0.1/postgres?password=dummy"):
        assert direct_route(given) == {"database_url": given}
        warning = capsys.readouterr().err
        assert "SUPABASE_DB_URL" in warning
        assert "dummy" not in warning
    monkeypatch.setenv("SUPABASE_DB_URL", url)
    assert direct_route("-") == {"database_url": url}
    direct_route("postgresql://postgres@127.0.0.1:5432/postgres")
    assert capsys.readouterr().err == ""


def test_the_help_says_that_a_buckets_key_is_kept_in_plain_text(tmp_path):
    text = " ".join(run(Home(tmp_path), "credentials", "set", "--help").stdout.split())
    assert "storage.json, in plain text" in text
