"""What holds for every test: no network, no real home, and in CI no skipping."""

import os
import runpy
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from deployments.local.environment import NO_TELEMETRY

pytest_plugins = ["tests.support.postgres", "tests.support.buckets"]

GUARD = Path(__file__).parent / "support" / "guard"
SCRATCH = tempfile.TemporaryDirectory(prefix="landbruget-tests-")
ESCAPES = Path(SCRATCH.name) / "escapes"
REAL_DATA = Path(__file__).parents[2] / "shared" / "data"

for name in [name for name in os.environ if name.startswith(("PREFECT_", "LANDBRUGET_"))]:
    del os.environ[name]
os.environ.update(
    LANDBRUGET_TEST_ESCAPES=str(ESCAPES),
    **NO_TELEMETRY,
    PYTHONPATH=str(GUARD),
    PREFECT_HOME=str(Path(SCRATCH.name) / "prefect"),
    XDG_DATA_HOME=str(Path(SCRATCH.name) / "data"),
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


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the agencies' sample files are not beside the checkout")
    return REAL_DATA


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture go to one worker: a file's, and all that share the demo's home."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "orchestration" else item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI has everything that tests need, so a skip fails: {report.longrepr}"
    return report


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
    yield _replicas
    _replicas.reset()
