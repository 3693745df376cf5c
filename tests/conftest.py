"""What holds for every test: no network and no real home."""

import os
import runpy
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from deployments.local.environment import NO_TELEMETRY

pytest_plugins = [
    "tests.support.postgres",
    "tests.support.buckets",
    "tests.support.schedule",
    "tests.support.skips",
    "pytester",
]

GUARD = Path(__file__).parent / "support" / "guard"
SCRATCH = tempfile.TemporaryDirectory(prefix="landbruget-tests-")
ESCAPES = Path(SCRATCH.name) / "escapes"

for name in [name for name in os.environ if name.startswith(("PREFECT_", "LANDBRUGET_"))]:
    del os.environ[name]
os.environ.update(
    LANDBRUGET_TEST_ESCAPES=str(ESCAPES),
    **NO_TELEMETRY,
    PYTHONPATH=str(GUARD),
    PREFECT_HOME=str(Path(SCRATCH.name) / "prefect"),
    XDG_DATA_HOME=str(Path(SCRATCH.name) / "data"),
    # DuckDB takes its default number of threads from this. On small tables they only wait for each other, spinning.
    SLURM_CPUS_ON_NODE="1",
    OPENBLAS_NUM_THREADS="1",
)
runpy.run_path(str(GUARD / "sitecustomize.py"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_connection_beyond_loopback():
    yield
    if ESCAPES.exists():
        hosts = sorted(set(ESCAPES.read_text().split()))
        ESCAPES.unlink()
        pytest.fail(f"connections were attempted to {hosts}")


@pytest.fixture
def lake(tmp_path):
    from tests.support.lakes import new_lake

    return new_lake(tmp_path)


@pytest.fixture(scope="session")
def world():
    from landbruget.demo.world import World

    return World(fields=400, seed=7)


@pytest.fixture(scope="session")
def _replicas(world):
    from landbruget.demo.replicas import serving

    with serving(world, cap=150) as replicas:
        yield replicas


@pytest.fixture
def replicas(_replicas):
    # A module's own fixture may have fetched since the last reset.
    _replicas.clear_requests()
    yield _replicas
    _replicas.reset()
