"""Which tests are quick, which go to one worker together, and in what order the workers take them."""

import pytest

SERVERS = {"postgres", "s3_endpoint", "gcs_endpoint", "bucket", "browser"}


def is_quick(item):
    """True if a test needs neither a server nor a folder on disk, which every lake and home has."""
    return not {"tmp_path_factory", *SERVERS} & set(item.fixturenames)


def group(item):
    """Return the name of the tests that share slow fixtures with this one: its file's, the demo's or a browser's."""
    folder = item.path.parent.name
    if folder == "report" and "browser" in item.fixturenames:
        return "browser"
    return "demo" if folder == "orchestration" and "demo" in item.fixturenames else f"{folder}/{item.path.stem}"


def weight(item):
    """Rank a test by what it starts, since that decides how long it takes."""
    uses, runs_prefect = set(item.fixturenames), item.path.parent.name == "orchestration" and not is_quick(item)
    return group(item) == "demo", runs_prefect, bool(uses & SERVERS), "real_data" in uses, not is_quick(item)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Put the longest groups first, so that no worker is left with one at the end."""
    weights = {}
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
        if is_quick(item):
            item.add_marker(pytest.mark.quick)
        weights[group(item)] = max(weights.get(group(item), ()), weight(item))
    items.sort(key=lambda item: weights[group(item)], reverse=True)
