"""Runs one PostgreSQL transaction in a way that suits Supabase's pooler and timeouts, and never shows the password."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import certifi
import psycopg
from psycopg.conninfo import conninfo_to_dict

from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.upload.run import DatabaseUnavailableError, explain_error
from landbruget.upload.sql import UPLOAD_LOCK

T = TypeVar("T")
Connection = psycopg.Connection[tuple[Any, ...]]

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
OWN_ROOT = "~/.postgresql/root.crt"
"""Where PostgreSQL's clients look for the issuers to trust."""
DEFAULTS = {"connect_timeout": 20, "keepalives_idle": 60, "application_name": "landbruget"}
# A transaction pooler lends the session to others afterwards, so nothing here outlives the transaction.
# The idle limit frees the lock of a client whose machine has vanished.
BEGIN = """
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL search_path = pg_catalog, pg_temp;
    SET LOCAL jit = off;
    SET LOCAL statement_timeout = 0;
    SET LOCAL lock_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = '1h';
    SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'"""
TAKE_LOCK = f"SELECT pg_advisory_xact_lock({UPLOAD_LOCK})"


def connection_options(url: str) -> dict[str, Any]:
    """Validate a database URL and return psycopg's options. A remote host's certificate is verified by default."""
    try:
        given = conninfo_to_dict(url.strip())
    except (psycopg.Error, UnicodeError):
        given = {}
    host, port, name = (str(given.get(part, "")) for part in ("host", "port", "dbname"))
    # An unescaped @ or / in a password puts pieces of it in these parts, which libpq's messages quote.
    if not given or "@" in host + name or port.strip("0123456789,"):
        raise UsageError(
            "Expected a database URL like postgresql://USER:PASSWORD@HOST:5432/postgres, with any of @ / % and "
            "spaces in the password percent-encoded. Supabase shows it under Connect; it is not the project URL."
        )
    options = {**DEFAULTS, **given, "client_encoding": "utf8"}
    if not _is_local(given) and "sslmode" not in given:
        options["sslmode"] = "verify-ca" if os.environ.get("PGSSLMODE") == "verify-ca" else "verify-full"
        # Anyone can get a certificate from a public issuer, so that counts only together with the host's name.
        if options["sslmode"] == "verify-full" and not _has_root_certificate(given):
            options["sslrootcert"] = certifi.where()
    return options


def tls_warning(url: str) -> str | None:
    """Return a warning if the URL lets a server beyond loopback have the password without proving who it is."""
    options = connection_options(url)
    if _is_local(options) or options["sslmode"] in ("verify-ca", "verify-full"):
        return None
    return (
        f"Warning: with sslmode={options['sslmode']} the server's certificate is not checked, so another server could "
        "take the password. Remove sslmode from the URL."
    )


def _is_local(options: Mapping[str, Any]) -> bool:
    return set(str(options.get("hostaddr", options.get("host", ""))).split(",")) <= LOOPBACK


def _has_root_certificate(given: Collection[str]) -> bool:
    with suppress(RuntimeError, OSError):  # A container's user may have no home.
        if Path(OWN_ROOT).expanduser().exists():
            return True
    return not {"sslrootcert", "service", "PGSSLROOTCERT", "PGSERVICE"}.isdisjoint({*given, *os.environ})


def run_locked(url: str, work: Callable[[Connection], T]) -> T:
    """Wait until no other upload is under way, run `work` in one transaction, and commit."""
    options = connection_options(url)
    connected = False
    try:
        with psycopg.connect(**options, prepare_threshold=None) as pg:
            connected = True
            pg.execute(BEGIN)
            pg.execute(TAKE_LOCK)
            return work(pg)
    except psycopg.Error as error:
        failure = _explain_error(error, connected)
    # Raised out here so that it has no context: psycopg's errors hold the connection, and so the password.
    raise failure


def _explain_error(error: psycopg.Error, connected: bool) -> LandbrugetError:
    parts = filter(None, [error.diag.message_primary or str(error), error.diag.message_detail])
    message = " ".join("; ".join(parts).split()).rstrip(".")
    if not connected and "certificate" in message:
        return UsageError(
            f"Expected the database to prove who it is, but: {message}. Supabase issues its own certificates: download "
            f"that under Database Settings, SSL Configuration, and save it as {OWN_ROOT} or set PGSSLROOTCERT to it."
        )
    if not connected:
        return DatabaseUnavailableError(
            f"Could not connect to the database: {message}. Check the URL and its password, and that the project is "
            "not paused. Without IPv6, use Supabase's pooler URL. For a server without TLS, add ?sslmode=disable."
        )
    lost = isinstance(error, psycopg.OperationalError)
    return explain_error(error.sqlstate or ("08000" if lost else ""), message)
