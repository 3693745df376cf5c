import shutil

import pytest

from landbruget.charities import collection
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from tests.support.charities import crawl, listed_lake


@pytest.fixture(scope="session")
def _processed(tmp_path_factory, world, _replicas):
    lake = listed_lake(tmp_path_factory.mktemp("charities"), world)
    crawl(lake, _replicas)
    collection.process(lake)
    _replicas.reset()
    return lake


@pytest.fixture
def processed(_processed, tmp_path):
    """The demo's dozen charities, crawled and scored."""
    return Lake(Home(shutil.copytree(_processed.home.path, tmp_path / "home")), "charities")
