"""Beyond one process: the work pool, Dask, and telling the operator."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from deployments.local import embedded, environment
from landbruget.lake.lake import Lake
from tests.support.commands import BIN, Api, eventually, finished, started, variables

pytestmark = pytest.mark.slow

BNBO = "dai:status_bnbo"
ALARMS = """
import sys, time
from datetime import timedelta
from prefect import get_client
from prefect.states import Pending
from prefect.blocks.notifications import CustomWebhookNotificationBlock as Hook
from deployments import alarms, catalogue

Hook(name="ops", url=sys.argv[1], json_data={"text": "{{body}}"}).save("landbruget")
catalogue.Deployment.stale_after = alarms.SILENCE = timedelta(seconds=10)
weekly = catalogue.DEPLOYMENTS[0]
client = get_client(sync_client=True)
deployed = client.read_deployment_by_name(weekly.full_name).id
alarms.install({deployed: weekly})
time.sleep(2)  # The server loads its automations in the background.
client.create_flow_run_from_deployment(deployed, state=Pending(), name="orphan")
"""
REFRESH = [sys.executable, "-c", "from flows.sources import bnbo; bnbo(refresh=True, publish=False, return_state=True)"]


def client_variables(home):
    return variables(home, **environment.exports(home, embedded.address(home)))


def gold(home):
    return {key: v.content for key, v in Lake(home).state().versions.items() if key[0].startswith("gold.")}


@pytest.fixture
def second_worker(served):
    command = [BIN / "prefect", "worker", "start", "--pool", "landbruget", "--install-policy", "never"]
    settings = {**client_variables(served), "PREFECT_WORKER_QUERY_SECONDS": "1"}
    with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL, start_new_session=True) as worker:
        eventually(lambda: len(Api.of(served).post("work_pools/landbruget/workers/filter")) == 2)
        yield worker
        os.killpg(worker.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def heard(served):
    """The texts that reach a chat. The alarms ring ten seconds from now, and end any run on the pool."""
    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        subprocess.run([sys.executable, "-c", ALARMS, url], env=client_variables(served), check=True)
        yield heard
        server.shutdown()


def test_two_workers_and_dask_give_the_same_gold_although_a_run_is_killed(served, replicas, second_worker):
    api = Api.of(served)
    before = gold(served)
    replicas.fault("stall", layer=BNBO, asks="page", times=1)
    settings = {"LANDBRUGET_SOURCES_ON": "pool", "LANDBRUGET_DASK": "2"}
    with started(served, "run", "bnbo", "wetlands", "--force", **settings) as command:
        eventually(lambda: replicas.requests(layer=BNBO, asks="page"))
        doomed = api.runs("bnbo")[0]
        os.kill(int(doomed["infrastructure_pid"].rpartition(":")[2]), signal.SIGKILL)
        finished(command)
    assert gold(served) == before
    assert "| silver.bnbo | unchanged |" in api.artifact(api.runs("unified")[0])
    again, killed = api.runs("bnbo")[:2]
    assert (killed["id"], killed["state_type"], again["state_type"]) == (doomed["id"], "CRASHED", "COMPLETED")
    assert again["deployment_id"] and api.runs("wetlands")[0]["deployment_id"]
    logs = api.post("logs/filter", logs={"flow_run_id": {"any_": [api.runs("unified")[0]["id"]]}})
    assert any(re.fullmatch(r"Dask ran \d+ tiles in [12] processes.", log["message"]) for log in logs)


@pytest.mark.usefixtures("heard")  # so that the alarms' clock runs meanwhile
def test_overlapping_runs_of_one_source_queue(served, replicas):
    api = Api.of(served)
    replicas.fault("stall", layer=BNBO)
    processes = [subprocess.Popen(REFRESH, env=client_variables(served)) for _ in range(2)]
    try:
        eventually(lambda: [run["state_type"] for run in api.runs("bnbo")[:2]] == ["RUNNING"] * 2)
    finally:
        replicas.clear_faults()
    assert [process.wait() for process in processes] == [0, 0]
    later, earlier = sorted(api.runs("bnbo")[:2], key=lambda run: run["end_time"], reverse=True)
    assert api.ended_task(earlier, "clean bnbo")["end_time"] <= api.ended_task(later, "fetch bnbo")["start_time"]


def test_a_failed_run_a_silent_one_and_one_that_never_came_notify(served, replicas, heard):
    replicas.fault("error", layer=BNBO)
    subprocess.run(REFRESH, env=client_variables(served), check=True)
    (failure,) = [text for text in heard if "failed" in text]
    assert failure.startswith("SYNTHETIC DEMO. landbruget: bnbo")
    assert "failed in bnbo." in failure
    eventually(lambda: any("unified/weekly has had no good run" in text for text in heard))
    eventually(lambda: "orphan crashed. Nothing published was lost." in heard)
