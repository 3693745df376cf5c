import os

import pytest

from landbruget.air_quality import pipeline
from landbruget.runtime.home import Home
from tests.support import air


@pytest.fixture(autouse=True)
def no_variables(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("MOEPP_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def silver_only(monkeypatch):
    monkeypatch.setattr(pipeline, "add_gold", lambda *_, **__: [])


@pytest.fixture(scope="package")
def _ministry():
    with air.ministry() as ministry:
        yield ministry


@pytest.fixture
def ministry(_ministry):
    _ministry.replicas.reset()
    return _ministry
