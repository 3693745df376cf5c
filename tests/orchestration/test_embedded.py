"""Commands with no `serve` up, which start and share a server of their own."""

import shlex
import socket
import subprocess

import pytest

from deployments.local import embedded, prefect_internals
from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from tasks.support.drive import opened
from tests.support.commands import Api, eventually, finished, landbruget, started, variables
from tests.support.lakes import query

BNBO = "dai:status_bnbo"


def test_the_demo_builds_every_table_and_says_so(demo):
    home, printed = demo
    assert "(synthetic demo data)" in printed.stderr
    lines = {line.split()[0]: line.split() for line in printed.stdout.splitlines() if line}
    counts = ", ".join(f'(SELECT count(*) FROM {table}) AS "{table}"' for table in DENMARK.tables)
    (rows,) = query(Lake(home), f"SELECT {counts}")
    # That one lists the requests that failed.
    assert [table for table, count in rows.items() if not count] == ["silver.chr_gaps"]
    for source in DENMARK.sources:
        assert lines[source.name][1] == f"{sum(rows[table.name] for table in source.tables):,}"
    assert lines["gold"][1] == f"{sum(rows[model.table.name] for model in DENMARK.models):,}"


def test_what_the_demo_suggests_works_as_printed(demo):
    home, printed = demo
    *reading, report = printed.stdout.partition("Try next:\n")[2].splitlines()
    elsewhere = {**variables(home), "LANDBRUGET_HOME": ""}
    outputs = [
        subprocess.check_output(line, shell=True, env=elsewhere, text=True, cwd=home.path.parent) for line in reading
    ]
    assert "silver.fields" in outputs[0]
    assert "wetland_ha" in outputs[1]
    assert "advertising_protected" in outputs[2]
    assert shlex.split(report)[-2:] == ["--demo", "report"]


def test_a_second_demo_has_nothing_to_do_and_starts_no_flow(demo):
    printed = landbruget(demo[0], "demo")
    assert "no flow was started" in printed.stderr
    assert printed.stdout.startswith("Up to date")


def test_the_demo_sees_a_file_that_is_dropped_in_its_inbox(demo, replicas):
    def paths():
        with opened(demo[0], lambda: None) as folder:
            return {entry.path for entry in folder.entries()}

    before, dropped = paths(), demo[0].inbox / "dropped.csv"
    dropped.touch()
    after = paths()
    dropped.unlink()
    assert after - before == {"dropped.csv"}


@pytest.mark.slow
def test_overlapping_commands_share_a_server_that_outlives_the_first_and_clears_up_after_a_kill(demo, replicas):
    home, _ = demo
    before = Lake(home).state().snapshot
    replicas.fault("stall", layer=BNBO)
    with started(home, "run", "bnbo", "--force") as first:
        eventually(lambda: replicas.requests(layer=BNBO))
        api = Api.of(home)
        (killed, *_), (killed_parent, *_) = api.runs("bnbo"), api.runs("unified")
        assert killed["state_type"] == "RUNNING"
        replicas.fault("stall", layer="natur:kulstof2022")
        with started(home, "run", "wetlands", "--force") as second:
            eventually(lambda: replicas.requests(layer="natur:kulstof2022"))
            assert embedded.address(home) == api.url
            assert api.runs("bnbo")[0]["state_type"] == "RUNNING"
            first.kill()
            replicas.clear_faults()
            finished(second)
    eventually(lambda: embedded.wait_until_down(home))
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(api.url.rpartition(":")[2])))

    with embedded.shared(home):
        assert "Up to date" in landbruget(home, "run", "bnbo").stdout
        api = Api.of(home)
        states = {run["id"]: run["state_type"] for flow in ("bnbo", "unified") for run in api.runs(flow)}
        assert states[killed["id"]] == states[killed_parent["id"]] == "CRASHED"
        assert "RUNNING" not in states.values()
        # The demo's own server ended with its command, and had recorded everything by then.
        recorded = api.tasks(api.runs("unified")[-1])
        assert {task["state_type"] for task in recorded.values()} == {"COMPLETED"}
        assert {"build gold", "upload", *(f"build {model.table.name}" for model in DENMARK.models)} <= recorded.keys()
        assert api.tasks(api.runs("fields")[-1]).keys() == {"fetch fields", "clean fields"}
        assert len(api.artifact(api.runs("unified")[-1], details=False).splitlines()) <= 32
        # Nothing had changed for the last run, so no model has a task in it.
        assert not [name for name in api.tasks(api.runs("unified")[0]) if name.startswith("build gold.")]
    assert Lake(home).state().snapshot == before


def test_a_brief_command_ends_its_server_without_a_complaint(home):
    assert landbruget(home, "credentials", "set", "datafordeler", DATAFORDELER_API_KEY="k").stderr.count("\n") == 1
    assert eventually(lambda: embedded.wait_until_down(home))
    assert prefect_internals.block_names(home.path / "prefect" / "prefect.db") == {"datafordeler"}


def test_a_busy_port_is_a_clear_error(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = landbruget(home, "--demo", "serve", "--port", taken.getsockname()[1], expect=1)
    assert "Address already in use. Choose another with --port." in refused.stderr


def test_a_chosen_server_that_is_down_is_named_and_not_replaced(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/api"
        assert f"Prefect at {url} failed" in landbruget(home, "--demo", "run", expect=1, PREFECT_API_URL=url).stderr
    assert not (home.path / "prefect" / "prefect.db").exists()


def test_env_without_serve_says_what_to_start(home):
    assert "serve` first" in landbruget(home, "env", expect=1).stderr
