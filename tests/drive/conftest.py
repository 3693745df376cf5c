import pytest

from landbruget.clients import folders
from tests.support.drive import serving


@pytest.fixture
def cloud(world, tmp_path):
    with serving(world, tmp_path) as cloud:
        yield cloud


@pytest.fixture(autouse=True)
def files_settle_at_once(monkeypatch):
    monkeypatch.setattr(folders, "QUIET_SECONDS", 0)
