"""A real PostgreSQL with PostGIS on loopback, set up as Supabase is."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest

PASSWORD = "s3cret-Kode"
QUICK = "-c fsync=off -c autovacuum=off -c shared_preload_libraries=postgis-3"
"""Each connection would otherwise load PostGIS anew."""
ROLES = f"""
    CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE service_role BYPASSRLS;
    CREATE ROLE authenticator LOGIN PASSWORD '{PASSWORD}' IN ROLE anon, authenticated, service_role;
    CREATE ROLE operator LOGIN PASSWORD '{PASSWORD}'"""
SUPABASE = """
    CREATE SCHEMA extensions; CREATE EXTENSION postgis SCHEMA extensions;
    GRANT USAGE ON SCHEMA extensions, public TO anon, authenticated, service_role, operator;
    ALTER DEFAULT PRIVILEGES FOR ROLE operator GRANT ALL ON TABLES TO anon, authenticated, service_role;
    ALTER DEFAULT PRIVILEGES FOR ROLE operator GRANT ALL ON FUNCTIONS TO anon, authenticated, service_role;
    ALTER DEFAULT PRIVILEGES FOR ROLE operator GRANT ALL ON SCHEMAS TO anon, authenticated"""


@dataclass(frozen=True)
class Database:
    port: int
    name: str

    @property
    def url(self):
        """For the database's owner, who has a password and, as on Supabase, is no superuser."""
        return f"postgresql://operator:{PASSWORD}@127.0.0.1:{self.port}/{self.name}"

    @property
    def superuser_url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{self.name}"

    def connect(self, role="postgres"):
        options = f"-c search_path=public,extensions -c role={role}"
        return psycopg.connect(self.superuser_url, autocommit=True, options=options)

    def sql(self, query, role="postgres"):
        with self.connect(role) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def copy(self, template="supabase"):
        """A fresh database on the same server. `template0` gives one without PostGIS."""
        name = f"test_{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {name} TEMPLATE {template} OWNER operator")
        try:
            yield Database(self.port, name)
        finally:
            self.sql(f"DROP DATABASE {name} WITH (FORCE)")


def control(folder, program, *arguments):
    """Run one of PostgreSQL's programs on a data folder, such as `pg_ctl restart`."""
    extensions = sorted(Path("/usr/share/postgresql").glob("*/extension/postgis.control"))
    if not extensions:
        pytest.skip("PostGIS is not installed (Debian: postgresql and postgresql-15-postgis-3)")
    command = [Path("/usr/lib/postgresql") / extensions[-1].parents[1].name / "bin" / program, "-D", folder, *arguments]
    if os.geteuid() == 0:  # PostgreSQL does not run as root.
        shutil.chown(folder, "postgres")
        command = ["runuser", "-u", "postgres", "--", *command]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def server(settings=QUICK):
    """Yields the maintenance database of a new server."""
    with tempfile.TemporaryDirectory(prefix="landbruget-postgres-") as folder:
        control(folder, "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        Path(folder, "pg_hba.conf").write_text(
            "host all postgres samehost trust\nhost all all samehost scram-sha-256\n"
        )
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' {settings}"
        control(folder, "pg_ctl", "-l", "log", "-o", options, "-w", "start")
        try:
            maintenance = Database(port, "postgres")
            maintenance.sql(ROLES)
            maintenance.sql("CREATE DATABASE supabase")
            Database(port, "supabase").sql(SUPABASE)
            yield maintenance
        finally:
            control(folder, "pg_ctl", "-m", "immediate", "-w", "stop")


@pytest.fixture(scope="session")
def postgres():
    with server() as maintenance:
        # The other coordinate systems are half of what each test's database would copy.
        for statement in ("DELETE FROM spatial_ref_sys WHERE srid NOT IN (4326, 25832)", "VACUUM FULL spatial_ref_sys"):
            Database(maintenance.port, "supabase").sql(statement)
        yield maintenance


@pytest.fixture
def database(postgres):
    with postgres.copy() as fresh:
        yield fresh
