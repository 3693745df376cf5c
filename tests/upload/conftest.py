import shutil

import pytest

from tests.support.lakes import new_lake
from tests.upload.farms import fill


@pytest.fixture(scope="session")
def first_lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("first"))
    fill(lake)
    return lake


@pytest.fixture
def lake(first_lake, tmp_path):
    """A lake with five plots. Copying one is much quicker than filling one."""
    lake = new_lake(tmp_path)
    shutil.copytree(first_lake.home.path, lake.home.path)
    return lake
