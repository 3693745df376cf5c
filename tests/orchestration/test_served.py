"""The demo with `serve` up."""

import shlex
import signal
import subprocess
from pathlib import Path

import httpx
import pyarrow.parquet as pq
import pytest

from deployments.catalogue import DEPLOYMENTS
from flows.support import plan
from landbruget.demo import API_KEY, google
from landbruget.demo.credentials import FVST_USER
from landbruget.demo.replicas import running
from landbruget.denmark import DENMARK
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.schema.sources import Cadence
from tests.support.air import ago
from tests.support.commands import BIN, PATIENCE_SECONDS, Api, eventually, finished, landbruget, started, variables
from tests.support.lakes import query

BNBO = "dai:status_bnbo"
WETLANDS = "natur:kulstof2022"
FORESTS = "pdk:theme_pdk_skovrejsningsomraade_vedtaget_v"
SOIL = "landbrugsdrift:DJF_FGJOR"


def prefect(home, arguments, cwd):
    script = f'eval "$({shlex.quote(str(BIN))}/landbruget --demo env)" && {shlex.quote(str(BIN))}/prefect {arguments}'
    done = subprocess.run(
        script, shell=True, env=variables(home), cwd=cwd, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_server_wants_its_password_and_its_own_origin(served):
    api = Api.of(served)

    def status(**options):
        return httpx.post(f"{api.url}/api/flows/filter", json={}, trust_env=False, **options).status_code

    assert api.url.startswith("http://127.0.0.1:")
    assert status() == status(auth=("landbruget", "guess")) == 401
    assert status(auth=api.login, headers={"Origin": "https://elsewhere.invalid"}) == 403
    assert status(auth=api.login, headers={"Host": "elsewhere.invalid"}) == 403
    assert status(auth=api.login, headers={"Origin": api.url}) == 200
    for name in ("login", "encryption.key", "prefect.db"):
        assert (served.path / "prefect" / name).stat().st_mode & 0o077 == 0


def test_a_home_is_served_once(served):
    assert "already being served" in landbruget(served, "serve", "--port", 0, expect=1).stderr


def test_the_demo_leaves_no_secret_behind_and_ran_each_source_after_those_it_needs(demo, served):
    home, printed = demo
    api = Api.of(home)
    runs = {name: api.runs(name)[-1] for name in plan.subflows(plan.PIPELINES)}
    stored = [
        [api.artifact(run), run, api.post("logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})]
        for run in runs.values()
    ]
    for name, needs in plan.subflows(plan.PIPELINES).items():
        assert all(runs[need]["end_time"] <= runs[name]["start_time"] for need in needs)
    assert (
        max(sum(r["start_time"] <= run["start_time"] < r["end_time"] for r in runs.values()) for run in runs.values())
        > 4
    )

    bronze = [
        value if isinstance(value, bytes) else str(value).encode()
        for file in Lake(home).path.glob("bronze/**/*.parquet")
        for row in pq.read_table(file).to_pylist()
        for value in row.values()
    ]
    files = [path.read_bytes() for path in home.path.rglob("*") if path.is_file()]
    everything = b"\n".join([*bronze, *files, f"{stored}{printed.stdout}{printed.stderr}".encode()])
    assert b"wfs.datafordeler.dk" in everything
    for secret in (API_KEY, FVST_USER, google.key()["private_key"].splitlines()[3]):
        assert secret.encode() not in everything


def test_the_weekly_deployment_refreshes_the_weekly_sources_only(served, replicas):
    api, before = Api.of(served), Lake(served).state().snapshot
    sources = [DENMARK.source(name) for name in ("bnbo", "wetlands")]
    assert [source.cadence for source in sources] == [Cadence.WEEKLY, Cadence.STATIC]
    prefect(served, """deployment run unified/weekly -p 'sources=["bnbo","wetlands"]' --watch""", served.path.parent)
    run = api.runs("unified")[0]
    assert (run["state_name"], bool(run["deployment_id"])) == ("Completed", True)
    assert "Synthetic demo data" in api.artifact(run)
    assert [api.runs(source.name)[0]["state_name"] for source in sources] == ["Completed", "Skipped"]
    assert Lake(served).state().snapshot == before


@pytest.mark.slow
def test_prefect_yaml_deploys_and_each_datasets_deployment_then_fills_its_own_lake(served, replicas):
    api = Api.of(served)
    prefect(served, "--no-prompt deploy --all", Path(__file__).parents[2])
    api.send(f"{api.deployment('drive/poll')}/pause_deployment")
    deployments = api.post("deployments/filter")
    assert len(deployments) == len(DEPLOYMENTS)
    assert not any(deployment["pull_steps"] for deployment in deployments)
    source, *others = (
        api.start("wetlands/refresh"),
        api.start("air/daily", from_date=str(ago(1))),
        api.start("charities/on-demand", eins=["07-0000001"]),
    )
    assert [api.ended(run)["state_name"] for run in (source, *others)] == ["Completed"] * 3
    assert replicas.requests(layer=WETLANDS, asks="page")
    assert "gold.field_environment" in api.artifact(source)
    assert query(Lake(served, "air_quality"), "SELECT DISTINCT day FROM gold.daily") == [{"day": ago(1)}]
    published = query(Lake(served, "charities"), "SELECT ein, status, tier FROM gold.charities")
    assert published == [{"ein": "070000001", "status": "approved", "tier": "rich"}]


@pytest.fixture(scope="module")
def troubled(served):
    """One run in which each source meets a trouble of its own. Gives its errors, and the lake's state before it."""
    before = Lake(served).state()
    with running(served) as replicas:
        replicas.fault("error", layer=BNBO)
        # As many as the client tries one request, so that the step itself fails once.
        replicas.fault("status", status=503, layer=FORESTS, times=6)
        replicas.drop_last(FORESTS, 1)
        replicas.fault("status", status=403, host="ws.fvst.dk")
        replicas.drop_last(SOIL, 1000)
        sources = ("bnbo", "afforestation", "spf_health", "chr", "soil_types")
        printed = landbruget(served, "run", *sources, "--force", expect=1)
        replicas.reset()
    return printed.stderr, before


def test_a_broken_source_is_named_and_gold_is_built_on_its_last_version(served, troubled):
    api, lake, (errors, before) = Api.of(served), Lake(served), troubled
    assert "gold uses the version of" in errors.partition("FAILED bnbo")[2].partition("FAILED")[0]
    assert lake.state().of("silver.bnbo") == before.of("silver.bnbo")
    assert run_status.latest(lake)["bnbo"].failure
    parent, child = api.runs("unified")[0], api.runs("bnbo")[0]
    assert parent["state_type"] == child["state_type"] == "FAILED"
    named = parent["state"]["message"].removeprefix("Failed: ").partition(".")[0]
    assert sorted(named.split(", ")) == ["bnbo", "chr", "soil_types"]
    assert api.ended_task(child, "fetch bnbo")["run_count"] == 1
    assert api.ended_task(parent, "build gold")["state_type"] == "COMPLETED"


def test_a_faltering_source_is_retried_and_publishes(served, troubled):
    api, (_, before) = Api.of(served), troubled
    (old,), (new,) = (state.of("silver.afforestation") for state in (before, Lake(served).state()))
    assert new.rows == old.rows - 1
    assert api.ended_task(api.runs("unified")[0], "afforestation")["state_name"] == "Completed"
    retried = api.ended_task(api.runs("afforestation")[0], "fetch afforestation")
    assert (retried["state_name"], retried["run_count"]) == ("Completed", 2)


def test_a_source_runs_although_one_that_it_needs_has_failed(served, troubled):
    api = Api.of(served)
    needed, dependent = api.runs("chr")[0], api.runs("spf_health")[0]
    assert (needed["state_name"], dependent["state_name"]) == ("Failed", "Completed")
    assert needed["end_time"] <= dependent["start_time"]


def test_a_failed_gate_is_not_retried(served, troubled):
    api = Api.of(served)
    assert "gate 'not empty' failed" in troubled[0]
    run = api.runs("soil_types")[0]
    assert api.ended_task(run, "clean soil_types")["run_count"] == 1
    assert "| not empty | FAILED |" in api.artifact(run)


def test_ctrl_c_ends_a_run_at_once_and_serve_marks_it(served, replicas):
    api = Api.of(served)
    replicas.fault("stall", layer=BNBO)
    with started(served, "run", "bnbo", "--force") as command:
        eventually(lambda: replicas.requests(layer=BNBO))
        command.send_signal(signal.SIGINT)
        assert "the next run resumes" in finished(command, expect=130).stderr
    eventually(lambda: api.runs("unified")[0]["state_type"] == api.runs("bnbo")[0]["state_type"] == "CRASHED")
