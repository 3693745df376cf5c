import pytest

from deployments.local import embedded
from landbruget.demo.replicas import prepare_home, running
from landbruget.runtime.home import Home
from tests.support.commands import finished, landbruget, started


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """A home in which `demo` has run, and what that printed. No other test runs every source."""
    home = Home(tmp_path_factory.mktemp("demo") / "the demo's home")
    prepare_home(home, 400)
    # DuckDB gets several threads here, as it does for a user.
    return home, landbruget(home, "demo", SLURM_CPUS_ON_NODE="2")


@pytest.fixture(scope="package")
def served(demo):
    """The demo's home with `serve` up, whose server the commands then share. Its users' files must sort last."""
    home, _ = demo
    with started(home, "--demo", "serve", "--port", 0) as serve:
        assert serve.stdout.readline().startswith("Serving"), serve.stderr.read()
        yield home
        serve.terminate()
        assert "Stopped." in finished(serve).stderr
    assert embedded.address(home) is None


@pytest.fixture
def replicas(demo):
    with running(demo[0]) as replicas:
        replicas.reset()
        yield replicas
        replicas.reset()
