"""A home that is not the demo's. Its sources are pointed at loopback, or come from files."""

import json

import pytest

from blocks.registry import KINDS
from deployments.local import embedded
from landbruget.demo import API_KEY
from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from tests.support.commands import Api, landbruget
from tests.support.lakes import query
from tests.support.postgres import PASSWORD

TOKEN = "given-Token-81c7"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("real") / "home")
    with embedded.shared(home):
        yield home


def in_clear(home, secret):
    return [path for path in home.path.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


def test_an_import_reaches_gold_through_the_sources_flow(real, real_data):
    printed = landbruget(real, "import", "fields", real_data / "fields" / "Marker_2024.zip")
    assert "synthetic" not in printed.stderr
    assert "Nothing uploaded: no database" in printed.stdout
    totals = "SELECT year, count(*) AS n, round(sum(area_m2) / 1e4, 2) AS ha FROM gold.field_environment GROUP BY 1"
    assert query(Lake(real), totals) == [{"year": 2023, "n": 100, "ha": 507.16}]
    assert Api.of(real).runs("fields")[0]["state_name"] == "Completed"


def test_credentials_are_asked_for_then_used_and_never_seen(real, _replicas, database, tmp_path):
    api, cadastre = Api.of(real), _replicas.mirror(DENMARK.source("cadastre").feed.urls[0])
    real.settings_file.write_text(f'[sources.cadastre]\nurl = "{cadastre}"\n')
    profile = tmp_path / ".prefect" / "profiles.toml"
    profile.parent.mkdir()
    profile.write_text('active = "other"\n[profiles.other]\nPREFECT_API_URL = "http://127.0.0.1:9/api"\n')
    outputs = []

    def call(*arguments, **options):
        done = landbruget(real, *arguments, HOME=str(tmp_path), **options)
        outputs.append(done.stdout + done.stderr)
        return done

    assert "credentials set datafordeler" in call("run", "cadastre").stdout
    state = api.runs("cadastre")[0]["state"]
    assert state["name"] == "Skipped"
    assert "`landbruget credentials set datafordeler`" in state["message"]

    call("credentials", "set", "datafordeler", DATAFORDELER_API_KEY=f"{API_KEY}\n")
    listed = json.loads(call("credentials", "list", "--format", "json").stdout)
    assert {row["name"]: row["state"] for row in listed} == {**dict.fromkeys(KINDS, "not set"), "datafordeler": "set"}
    assert "silver.cadastre" in call("run", "cadastre").stdout

    fields = _replicas.mirror(DENMARK.source("fields").feed.urls[0])
    call("credentials", "set", "supabase", SUPABASE_DB_URL=database.url)
    assert "Uploaded: " in call("run", "fields", "--year", 2025, "--url", f"{fields}?token={TOKEN}").stdout
    assert "Nothing uploaded" in call("upload", "--database-url", database.url).stdout
    assert "FAILED upload" in call("upload", "--database-url", database.url.replace(PASSWORD, TOKEN), expect=1).stderr

    assert in_clear(real, "silver.cadastre")
    for secret in (API_KEY, TOKEN, PASSWORD):
        assert not in_clear(real, secret)
        assert secret not in "".join(outputs)
    key = real.path / "prefect" / "encryption.key"
    assert in_clear(real, key.read_text().strip()) == [key]
    assert list(profile.parent.iterdir()) == [profile]
