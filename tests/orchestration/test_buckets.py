"""Two homes that share one Prefect server, and through its block one bucket."""

import json
import subprocess
import sys

import pytest

from deployments.local import embedded, environment
from landbruget.demo import google
from landbruget.runtime.home import Home
from tests.support.buckets import KEY_ID, SECRET
from tests.support.commands import landbruget, variables

READ = """
import sys, landbruget
assert landbruget.connect().sql("SELECT area_ha FROM silver.catch_crops").fetchall() == [(2.5,)]
assert "prefect" not in sys.modules"""


@pytest.mark.slow
def test_a_worker_finds_the_bucket_in_the_block_and_a_reader_needs_no_prefect(home, tmp_path, s3_bucket, gcs_bucket):
    worker, file, key = Home(tmp_path / "worker"), tmp_path / "crops.csv", tmp_path / "key.json"
    file.write_text(
        "PROD_AAR;CVR;MARKNUMMER;A19_INDBERETEFTERAFGALTERNATIV;A20_FAKTISKHAUDLAGTEAALTERNATIV\n2023;30124200;1-0;Brak;2,5"
    )
    key.write_text(json.dumps(google.key()))
    s3 = {"S3_BUCKET": s3_bucket.bucket, "AWS_ENDPOINT_URL": s3_bucket.endpoint, "AWS_ACCESS_KEY_ID": KEY_ID}
    emulator = {"STORAGE_EMULATOR_HOST": gcs_bucket.endpoint}
    gcs = {"GCS_BUCKET": f"{gcs_bucket.url}/lakes", "GOOGLE_APPLICATION_CREDENTIALS": str(key), **emulator}
    with embedded.shared(home) as url:
        landbruget(home, "credentials", "set", "s3", AWS_SECRET_ACCESS_KEY=SECRET, **s3)
        holders = [path for path in home.path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
        assert [(path.name, path.stat().st_mode & 0o077) for path in holders] == [("storage.json", 0)]
        landbruget(home, "credentials", "set", "gcs", **gcs)
        server = {name: value for name, value in environment.exports(home, url).items() if "PREFECT_API" in name}
        printed = landbruget(worker, "import", "catch_crops", file, **server, **emulator)
    assert f"{gcs_bucket.url}/lakes/" in printed.stderr
    assert not worker.lakes.exists()
    subprocess.run([sys.executable, "-c", READ], env=variables(home), check=True)
