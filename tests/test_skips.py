import pytest

READS = "def test_it(real_data): assert real_data.is_dir()"
SKIPS = "import pytest\ndef test_it(): pytest.skip('no server')"
SKIPS_ITS_FILE = "import pytest\npytest.importorskip('an_absent_library')"


@pytest.mark.parametrize(
    ("ci", "beside", "test", "outcome"),
    [
        ("true", "", READS, "skipped"),
        ("true", "", SKIPS, "failed"),
        ("true", "", SKIPS_ITS_FILE, "errors"),
        ("true", "shared/data", READS, "passed"),
        ("true", "shared", READS, "errors"),
        ("true", "shared/data", SKIPS, "failed"),
        ("", "shared/data", SKIPS, "skipped"),
    ],
    ids=["plain clone", "no server", "whole file", "real files", "files lost", "beside the files", "outside CI"],
)
def test_ci_allows_only_the_real_files_skip_and_only_on_a_plain_clone(pytester, monkeypatch, ci, beside, test, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (pytester.path / beside).mkdir(parents=True, exist_ok=True)
    clone = pytester.mkdir("clone")
    (clone / "test_it.py").write_text(test)
    options = "-p", "tests.support.skips", "-p", "no:unraisableexception", f"--rootdir={clone}"
    pytester.runpytest_inprocess(*options, clone).assert_outcomes(**{outcome: 1})
