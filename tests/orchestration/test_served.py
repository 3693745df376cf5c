"""The demo with `serve` up."""

import shlex
import signal
import subprocess
from pathlib import Path

import httpx

from deployments.catalogue import DEPLOYMENTS
from landbruget.denmark import DENMARK
from landbruget.lake import accounts
from landbruget.lake.lake import Lake
from landbruget.schema.sources import Cadence
from tests.support.air import ago
from tests.support.commands import BIN, PATIENCE_SECONDS, Api, eventually, finished, landbruget, started, variables
from tests.support.lakes import query

BNBO = "dai:status_bnbo"
WETLANDS = "natur:kulstof2022"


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


def test_prefect_yaml_deploys_and_a_source_then_builds_gold_itself(served, replicas):
    api = Api.of(served)
    prefect(served, "--no-prompt deploy --all", Path(__file__).parents[2])
    deployments = api.post("deployments/filter")
    assert len(deployments) == len(DEPLOYMENTS)
    assert not any(deployment["pull_steps"] for deployment in deployments)
    prefect(served, "deployment run wetlands/refresh --watch", served.path.parent)
    assert replicas.requests(layer=WETLANDS, asks="page")
    assert "gold.field_environment" in api.artifact(api.runs("wetlands")[0])


def test_the_air_deployment_loads_its_own_lake(served, replicas, tmp_path):
    prefect(served, f"deployment run air/daily -p from_date={ago(1)} --watch --watch-interval 1", tmp_path)
    assert query(Lake(served, "air_quality"), "SELECT DISTINCT day FROM gold.daily") == [{"day": ago(1)}]


def test_the_charities_deployment_takes_a_charity_through_all_four_stages(served, replicas, tmp_path):
    prefect(
        served, """deployment run charities/on-demand -p 'eins=["07-0000001"]' --watch --watch-interval 1""", tmp_path
    )
    published = query(Lake(served, "charities"), "SELECT ein, status, tier FROM gold.charities")
    assert published == [{"ein": "070000001", "status": "approved", "tier": "rich"}]


def test_a_broken_source_is_named_while_a_faltering_one_is_retried_and_publishes(served, replicas):
    api, lake = Api.of(served), Lake(served)
    old, wetlands = query(lake, "FROM silver.bnbo"), lake.state().of("silver.wetlands")[0].rows
    replicas.fault("error", layer=BNBO)
    # As many as the client tries one request, so that the step itself fails once.
    replicas.fault("status", status=503, layer=WETLANDS, times=6)
    replicas.drop_last(WETLANDS, 1)
    printed = landbruget(served, "run", "bnbo", "wetlands", "--force", expect=1)
    assert "FAILED bnbo" in printed.stderr
    assert "gold uses the version of" in printed.stderr
    assert lake.state().of("silver.wetlands")[0].rows == wetlands - 1
    assert query(lake, "FROM silver.bnbo") == old
    assert accounts.latest(lake)["bnbo"].failure
    parent, child = api.runs("unified")[0], api.runs("bnbo")[0]
    assert parent["state_type"] == child["state_type"] == "FAILED"
    assert parent["state"]["message"].startswith("Failed: bnbo.")
    assert api.ended_task(child, "fetch bnbo")["run_count"] == 1
    assert api.ended_task(parent, "wetlands")["state_name"] == "Completed"
    retried = api.ended_task(api.runs("wetlands")[0], "fetch wetlands")
    assert (retried["state_name"], retried["run_count"]) == ("Completed", 2)
    assert api.ended_task(parent, "build gold")["state_type"] == "COMPLETED"


def test_a_source_runs_although_one_that_it_needs_has_failed(served, replicas):
    api = Api.of(served)
    replicas.fault("status", status=403, host="ws.fvst.dk")
    assert "FAILED chr" in landbruget(served, "run", "spf_health", "chr", "--force", expect=1).stderr
    needed, dependent = api.runs("chr")[0], api.runs("spf_health")[0]
    assert (needed["state_name"], dependent["state_name"]) == ("Failed", "Completed")
    assert needed["end_time"] <= dependent["start_time"]


def test_a_failed_gate_is_not_retried(served, replicas):
    api = Api.of(served)
    replicas.drop_last(BNBO, 1000)
    printed = landbruget(served, "run", "bnbo", "--force", expect=1)
    assert "gate 'not empty' failed" in printed.stderr
    run = api.runs("bnbo")[0]
    assert api.ended_task(run, "clean bnbo")["run_count"] == 1
    assert "| not empty | FAILED |" in api.artifact(run)


def test_ctrl_c_ends_a_run_at_once_and_serve_marks_it(served, replicas):
    api = Api.of(served)
    replicas.fault("stall", layer=BNBO)
    with started(served, "run", "bnbo", "--force") as command:
        eventually(lambda: replicas.requests(layer=BNBO))
        command.send_signal(signal.SIGINT)
        assert "the next run resumes" in finished(command, expect=130).stderr
    eventually(lambda: api.runs("unified")[0]["state_type"] == api.runs("bnbo")[0]["state_type"] == "CRASHED")
