"""A server on loopback stands in for a far one, with a certificate that it has issued itself."""

import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.upload import connection
from landbruget.upload.postgres import upload
from tests.support.postgres import PASSWORD
from tests.upload.farms import dataset

PEM = serialization.Encoding.PEM


def issue(folder, host):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={host}")
    now, day = datetime.now(UTC), timedelta(1)
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).sign(key, hashes.SHA256())
    (folder / "server.crt").write_bytes(signed.public_bytes(PEM))
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "server.key").write_bytes(secret)
    (folder / "server.key").chmod(0o600)
    if os.geteuid() == 0:
        shutil.chown(folder / "server.key", "postgres")
    return folder / "server.crt"


@pytest.fixture
def certificate(postgres, monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "LOOPBACK", set())
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("PGSSLROOTCERT", raising=False)

    def switch(state):
        postgres.sql(f"ALTER SYSTEM SET ssl = {state}")
        postgres.sql("SELECT pg_reload_conf()")
        while postgres.sql("SHOW ssl") != [(state,)]:
            pass

    issued = issue(Path(postgres.sql("SHOW data_directory")[0][0]), "127.0.0.1")
    switch("on")
    yield issued
    switch("off")


def is_encrypted(url):
    return connection.run_locked(url, lambda pg: pg.pgconn.ssl_in_use)


def test_a_server_that_cannot_prove_who_it_is_gets_no_password(postgres, certificate):
    with pytest.raises(UsageError, match=r"certificate verify failed.*root\.crt") as refusal:
        is_encrypted(postgres.url)
    assert PASSWORD not in str(refusal.value)
    assert is_encrypted(f"{postgres.url}?sslmode=require")


def test_each_upload_warns_of_a_url_that_turns_the_check_off(lake, database, certificate):
    def notes(query):
        return [note for report in upload(dataset(), lake, f"{database.url}?{query}") for note in report.notes]

    for _ in range(2):
        (warning,) = notes("sslmode=require")
        assert "certificate is not checked" in warning
    assert notes(f"sslmode=verify-full&sslrootcert={certificate}") == []
    with pytest.raises(LandbrugetError, match=r"Could not connect.*certificate is not checked"):
        notes("sslmode=require&password=wrong")


def test_the_issuer_is_trusted_by_file_variable_or_url(postgres, certificate, monkeypatch, tmp_path):
    assert is_encrypted(f"{postgres.url}?sslrootcert={certificate}")
    with monkeypatch.context() as patch:
        patch.setenv("PGSSLROOTCERT", str(certificate))
        assert is_encrypted(postgres.url)
    (tmp_path / ".postgresql").mkdir()
    shutil.copy(certificate, tmp_path / ".postgresql/root.crt")
    assert is_encrypted(postgres.url)


def test_a_trusted_certificate_for_another_host_is_refused(postgres, certificate):
    with pytest.raises(UsageError, match="does not match host name"):
        is_encrypted(f"{postgres.url}?host=db.example&hostaddr=127.0.0.1&sslrootcert={certificate}")


@pytest.mark.parametrize(
    ("query", "variable", "mode", "trusts_public_issuers"),
    [
        ("", ("PGSSLMODE", "prefer"), "verify-full", True),
        ("", ("PGSSLMODE", "verify-ca"), "verify-ca", False),
        ("", ("PGSERVICE", "mine"), "verify-full", False),
        ("?service=mine", ("PGSSLMODE", "require"), "verify-full", False),
    ],
)
def test_the_users_own_issuer_is_never_replaced(monkeypatch, tmp_path, query, variable, mode, trusts_public_issuers):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(*variable)
    options = connection.connection_options(f"postgresql://user:word@db.example/postgres{query}")
    assert (options["sslmode"], "sslrootcert" in options) == (mode, trusts_public_issuers)
