"""The real `landbruget` command in a subprocess, and a look into its Prefect server."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from deployments.local import embedded, environment

BIN = Path(sys.executable).parent
PATIENCE_SECONDS = 300
HTTP = httpx.Client(timeout=60, trust_env=False, headers={"Connection": "close"})
# The product must silence telemetry itself, and no test may pick up a developer's credentials.
WITHHELD = ("PREFECT_", "DO_NOT_TRACK", "DATAFORDELER_", "SUPABASE_", "GOOGLE_", "GCS_", "S3_", "AWS_", "STORAGE_")


def variables(home, **extra):
    """Return a command's environment."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(WITHHELD)}
    return {**inherited, "LANDBRUGET_HOME": str(home.path), "LANDBRUGET_RETRY_SECONDS": "0", **extra}


@contextmanager
def started(home, *arguments, **extra):
    """The running command. Keyword arguments are environment variables."""
    with subprocess.Popen(
        [BIN / "landbruget", *map(str, arguments)],
        env=variables(home, **extra),
        cwd=home.path.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(process, expect=0):
    out, err = process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode == expect, f"exit {process.returncode}\n{out}\n{err}"
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def landbruget(home, *arguments, expect=0, **extra):
    """Run to the end, which must be the exit code `expect` and no traceback."""
    with started(home, *arguments, **extra) as process:
        return finished(process, expect)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS / 3
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return result


@dataclass(frozen=True)
class Api:
    url: str
    login: tuple[str, str]

    @classmethod
    def of(cls, home):
        return cls(embedded.address(home), tuple(environment.login_file(home).read_text().strip().split(":")))

    def send(self, path, body=None, method="POST"):
        return HTTP.request(method, f"{self.url}/api/{path}", json=body, auth=self.login).raise_for_status()

    def post(self, path, **body):
        return self.send(path, body).json()

    def deployment(self, name):
        """Its path in the API."""
        return f"deployments/{self.send(f'deployments/name/{name}', method='GET').json()['id']}"

    def start(self, name, **parameters):
        return self.post(f"{self.deployment(name)}/create_flow_run", parameters=parameters)

    def ended(self, run):
        def ended():
            now = self.send(f"flow_runs/{run['id']}", method="GET").json()
            return now if now["end_time"] else None

        return eventually(ended)

    def runs(self, flow):
        """Those that have started, newest first."""
        begun = {"start_time": {"is_null_": False}}
        return self.post("flow_runs/filter", flows={"name": {"any_": [flow]}}, flow_runs=begun, sort="START_TIME_DESC")

    def tasks(self, run):
        found = self.post("task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
        return {task["name"]: task for task in found}

    def ended_task(self, run, name):
        """Task states reach the server as events, a little after the fact."""

        def ended():
            task = self.tasks(run).get(name)
            return task if task and task["state_type"] in ("COMPLETED", "FAILED", "CRASHED") else None

        return eventually(ended)

    def artifact(self, run, details=True):
        found = self.post("artifacts/filter", flow_runs={"id": {"any_": [run["id"]]}})
        (only,) = [each for each in found if each["key"].endswith("-details") == details]
        return only["data"].replace("\\", "")
