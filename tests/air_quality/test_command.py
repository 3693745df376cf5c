import pytest
from typer.testing import CliRunner

from cli import air
from landbruget.air_quality.moepp.windows import LOG
from landbruget.runtime.errors import UsageError


@pytest.fixture
def launched(home, monkeypatch):
    """The flow's parameters for a command line."""
    from cli.main import application
    from flows.air import air as flow

    monkeypatch.setenv("LANDBRUGET_HOME", str(home.path))
    monkeypatch.setattr(LOG, "handlers", [])
    calls = []
    monkeypatch.setattr(air, "launch", lambda *_, fetches, **given: calls.append(flow.validate_parameters(given)))

    def call(line):
        assert CliRunner().invoke(application(), line.split(), catch_exceptions=False).exit_code == 0
        return calls.pop()

    return call


def test_the_originals_command_line_reaches_the_flow(launched, tmp_path):
    given = launched(
        "air --destination duckdb --from-date 2024-01-01 --regions 1 2 --stations=58 1,31 --parameters PM10 no2 "
        "--aggregation 24 --output-db my.duckdb --log-level debug"
    )
    assert (given["stations"], given["parameters"], given["aggregation"]) == ((1, 31, 58), ("PM10", "NO2"), 24)
    assert (str(given["from_date"]), given["log_level"]) == ("2024-01-01", "DEBUG")
    assert given["output_db"] == str(tmp_path / "my.duckdb")


def test_the_demo_reaches_no_real_server_or_bucket(launched, monkeypatch):
    for name in ("KEY_ID", "SECRET", "ACCOUNT_ID", "BUCKET"):
        monkeypatch.setenv(f"MOEPP_R2_{name}", "real")
    with pytest.raises(UsageError, match="no real bucket"):
        launched("--demo air --destination ducklake")
    with pytest.raises(UsageError, match="only from its replicas"):
        launched("--demo air --url http://127.0.0.1:1/")
