"""When a test may skip. In CI only one that reads the agencies' files may, and only on a clone that lacks them."""

import os

import pytest

NO_REAL_DATA = "the agencies' sample files are not beside the checkout"


def shared_folder(config):
    return config.rootpath.parent / "shared"


@pytest.fixture(scope="session")
def real_data(pytestconfig):
    if not (folder := shared_folder(pytestconfig) / "data").is_dir():
        pytest.skip(NO_REAL_DATA)
    return folder


def judged(report, config):
    if report.skipped and os.environ.get("CI"):
        is_allowed = NO_REAL_DATA in str(report.longrepr) and not shared_folder(config).exists()
        if not is_allowed:
            report.outcome = "failed"
            report.longrepr = f"CI has everything that tests need, so a skip fails: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return judged((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return judged((yield), collector.config)
