import subprocess
import sys

import pytest

from cli.terminal import plain
from landbruget.demo.replicas import prepare_home
from tests.support.commands import landbruget


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("run feilds", "Did you mean fields?"),
        ("run --url http://127.0.0.1:9/wfs", "name exactly one"),
        ("run fields bnbo --url http://127.0.0.1:9/wfs", "name exactly one"),
        ("run fields --replay --url http://127.0.0.1:9/wfs", "Leave out --url"),
        ("run fields --url fields.zip", "landbruget import"),
        ("run bnbo --year 2024", "not kept by year"),
        ("run --area Lemvik", "The nearest: Lemvig"),
        ("import fields absent.zip", "absent.zip does not exist"),
        ("import bnbo absent.zip --year 2024", "not kept by year"),
        ("credentials set elsewhere", "Use one of datafordeler, "),
        ("credentials set supabase", "SUPABASE_DB_URL is not set, and there is no terminal"),
        ("credentials set google", "GOOGLE_APPLICATION_CREDENTIALS is not set"),
        ("demo --fields 1", "The demo takes"),
        ("upload --demo", "--database-url"),
        ("upload --project-url http://127.0.0.1:9", "SUPABASE_SERVICE_KEY is not set"),
        ("--demo credentials set datafordeler", "uses no real credentials"),
    ],
)
def test_a_wrong_call_is_refused_before_prefect_starts(home, call, says):
    assert says in landbruget(home, *call.split(), expect=2).stderr
    assert not (home.path / "prefect").exists()


def test_the_entry_point_imports_nothing_heavy():
    def imported(called, *modules):
        code = f"import sys, cli.main; cli.main.application({called!r}); print(*sys.modules)"
        return set(modules) & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert imported(None, "prefect", "numba", "pandas", "pyarrow", "duckdb") == {"duckdb"}
    assert imported("overlay", "landbruget.denmark", "duckdb", "httpx") == set()


@pytest.mark.parametrize("call", ["demo", "--demo status"])
def test_the_demo_refuses_a_home_with_real_data(home, call):
    home.folder("lakes/denmark")
    assert "holds real data" in landbruget(home, *call.split(), expect=2).stderr
    assert not home.synthetic


def test_a_synthetic_home_says_so_without_the_flag(home):
    prepare_home(home)
    assert f"Lake: {home.lakes}/denmark (synthetic" in landbruget(home, "status").stderr


def test_help_touches_no_home(home):
    assert "--replay" in landbruget(home, "--demo", "run", "--help").stdout
    assert not home.path.exists()


def test_a_home_that_cannot_be_written_is_one_line(home):
    home.path.write_text("a file")
    assert landbruget(home, "credentials", "list", expect=1).stderr.splitlines()[1:] == [f"File exists: {home.path}."]


def test_the_demo_serves_no_one_elses_server(home):
    refused = landbruget(home, "--demo", "serve", expect=2, PREFECT_API_URL="http://127.0.0.1:9/api")
    assert "would take the real runs" in refused.stderr


def test_text_from_a_source_cannot_steer_the_terminal():
    assert plain("Æble\x1b[2J\r\u202e[bold]\n") == "Æble\\x1b[2J\\r\\u202e[bold]\n"
