"""A demo home never mixes with real data or another world, and its replicas last as long as their users."""

import socket
import subprocess
import sys
import time

import pytest

from landbruget.demo.replicas import mirror_url, prepare_home, running, world_of
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home

COMMAND = """
import pathlib, sys
from landbruget.demo.replicas import Home, running
with running(Home(pathlib.Path(sys.argv[1]))) as replicas:
    print(replicas.url, sorted({"numpy", "pyarrow", "shapely"} & set(sys.modules)), flush=True)
    sys.stdin.read()
"""
HITS = "geodata.fvm.dk/geoserver/wfs?request=GetFeature&typeNames=Marker:Marker_2026&resultType=hits"


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def command(home):
    """Another process that is using the replicas, and their address."""
    prepare_home(home, 50, 1)
    arguments = [sys.executable, "-c", COMMAND, home.path]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        url, heavy_imports = process.stdout.readline().split(maxsplit=1)
        assert heavy_imports.strip() == "[]"
        yield process, url


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("rows")
    return path


def ends(url):
    for _ in range(600):
        try:
            socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))).close()
        except ConnectionError:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("real", ["lakes/denmark/catalog", "prefect/prefect.db"])
def test_a_home_with_real_data_is_refused_and_untouched(home, real):
    kept = put(home.path / real)
    before = sorted(home.path.rglob("*"))
    with pytest.raises(UsageError, match="real data"):
        prepare_home(home, 100, 2)
    assert sorted(home.path.rglob("*")) == before
    assert kept.read_text() == "rows"


@pytest.mark.parametrize(
    ("asked", "world", "kept"),
    [
        ((None, None), (100, 2), True),
        ((100, 2), (100, 2), True),
        ((200, None), (200, 2), False),
        ((None, 0), (100, 0), False),
    ],
)
def test_lakes_are_removed_only_when_the_world_changes(home, asked, world, kept):
    prepare_home(home, 100, 2)
    catalog = put(home.lakes / "denmark" / "catalog")
    prepare_home(home, *asked)
    assert (world_of(home), catalog.exists()) == (world, kept)


@pytest.mark.parametrize("asked", [(0, None), (5_000_000, None), (None, -1)])
def test_an_impossible_world_is_refused_before_anything_is_removed(home, asked):
    prepare_home(home)
    catalog = put(home.lakes / "denmark" / "catalog")
    with pytest.raises(UsageError):
        prepare_home(home, *asked)
    assert (world_of(home), catalog.exists()) == ((2000, 1), True)


def test_a_demo_file_of_something_else_costs_no_data(home):
    catalog = put(home.lakes / "denmark" / "catalog")
    put(home.demo_file)
    with pytest.raises(UsageError, match="damaged"):
        prepare_home(home, 100, 2)
    assert catalog.exists()


def test_replicas_end_with_a_killed_command_and_their_address_is_not_used_again(home, command):
    process, url = command
    assert mirror_url(home) == url
    process.kill()
    process.wait()
    with pytest.raises(LandbrugetError, match="not running"):
        mirror_url(home)
    assert ends(url)


def test_replicas_outlive_their_starter_while_another_command_uses_them(home, command, http):
    process, url = command
    with running(home) as replicas:
        assert replicas.url == url
        process.kill()
        process.wait()
        time.sleep(0.6)
        assert 'numberMatched="50"' in http.get(f"{mirror_url(home)}/{HITS}").text
    assert ends(url)


def test_the_world_cannot_change_under_a_running_command(home, command):
    prepare_home(home)
    with pytest.raises(UsageError, match="Another command"):
        prepare_home(home, 60)


def test_the_next_command_gets_replicas_of_its_own_world(home, http):
    for fields in (30, 40):
        prepare_home(home, fields)
        with running(home) as replicas:
            assert f'numberMatched="{fields}"' in http.get(f"{replicas.url}/{HITS}").text
