"""Supabase's own REST server, `@supabase/lite`, over a real PostgreSQL with PostGIS.

Import the fixture `project`. `project.client()` reads as a visitor does.
"""

import os
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from supabase import ClientOptions, create_client

from tests.support.postgres import PASSWORD, Database

LITE = Path(__file__).with_name("lite")
PUBLIC_KEY = "sb_publishable_forTheTests"
SERVICE_KEY = "sb_secret_Kode-for-the-tests"

# On its first query Lite grants everyone everything in each schema that has row-level security, which Supabase does
# not, and if there is none it never takes on the caller's role. So that query comes while there is only this one.
DECOY = """
    CREATE SCHEMA decoy AUTHORIZATION authenticator CREATE TABLE secured (one integer);
    ALTER TABLE decoy.secured ENABLE ROW LEVEL SECURITY;
    CREATE VIEW public.ready AS TABLE decoy.secured; GRANT SELECT ON public.ready TO anon"""


@dataclass(frozen=True)
class Project:
    url: str
    database: Database
    http: httpx.Client

    def client(self, key=PUBLIC_KEY):
        return create_client(self.url, key, ClientOptions(httpx_client=self.http))

    def wait_for(self, path):
        """Until the API knows a new table or `rpc/function`: it reloads its schema a moment after a commit."""
        method, body = ("POST", {"request": "{}"}) if path.startswith("rpc/") else ("HEAD", None)
        for _ in range(200):
            answer = self.http.request(method, f"{self.url}/rest/v1/{path}", json=body, headers={"apikey": PUBLIC_KEY})
            if answer.status_code != 404:
                return
            time.sleep(0.05)
        pytest.fail(f"The API never learned of {path}.")


@contextmanager
def serving(database):
    """Start it before anything is uploaded."""
    if not (LITE / "node_modules").exists():
        pytest.skip("@supabase/lite is not installed (npm ci --ignore-scripts --prefix tests/support/lite)")
    database.sql(DECOY)
    url = f"postgresql://authenticator:{PASSWORD}@127.0.0.1:{database.port}/{database.name}"
    command = ["node", LITE / "serve.mjs", url, PUBLIC_KEY, SERVICE_KEY]
    quiet = {**os.environ, "LITE_TELEMETRY": "0", "DO_NOT_TRACK": "1"}
    with (
        subprocess.Popen(command, env=quiet, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        httpx.Client() as http,
    ):
        try:
            project = Project(f"http://127.0.0.1:{int(server.stdout.readline())}", database, http)
            project.client().table("ready").select("*").execute()
            database.sql("DROP SCHEMA decoy CASCADE")
            yield project
        finally:
            server.kill()


@pytest.fixture
def project(database):
    with serving(database) as running:
        yield running
