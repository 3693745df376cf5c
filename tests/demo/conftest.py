import httpx
import pytest

from landbruget.demo.replicas import serving
from landbruget.demo.world import World


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def shared_replicas(world):
    with serving(world) as replicas:
        yield replicas


@pytest.fixture
def replicas(shared_replicas):
    yield shared_replicas
    shared_replicas.reset()


@pytest.fixture(scope="session")
def http():
    with httpx.Client(trust_env=False, timeout=30) as client:
        yield client
