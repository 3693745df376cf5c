"""Prefect's settings, as environment variables. Prefect reads them once, so they are set before it is imported."""

import base64
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from landbruget.runtime.files import atomic_write
from landbruget.runtime.home import HOME_VARIABLE, Home

EXPORTED = "LANDBRUGET_EXPORTED_API_URL"
"""Set by `landbruget env`, so that the address which it exports is not mistaken for the operator's own server."""

DATABASE = "prefect.db"

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
CLIENT = {
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
    # Logs go to the server. The console is for progress and the summary.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}


def folder(home: Home) -> Path:
    """Return the folder of Prefect's database, keys and logs."""
    return home.folder("prefect")


def chosen_server() -> str | None:
    """Return the address of the operator's own server or of Prefect Cloud, if one is set."""
    url = os.environ.get("PREFECT_API_URL")
    return url if url and url != os.environ.get(EXPORTED) else None


def login_file(home: Home) -> Path:
    """Return the file that holds the server's user name and password. It is made on first use."""
    return _private_file(home, "login", lambda: f"landbruget:{secrets.token_urlsafe(24)}")


def exports(home: Home, url: str) -> dict[str, str]:
    """Return the variables that point any Prefect client at this home's server."""
    bypass = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    return {
        "PREFECT_API_URL": f"{url}/api",
        "PREFECT_API_AUTH_STRING": login_file(home).read_text().strip(),
        "PREFECT_HOME": str(folder(home)),
        EXPORTED: f"{url}/api",
        # A proxy would be handed the password.
        "no_proxy": bypass
        if bypass == "*"
        else ",".join(filter(None, dict.fromkeys([*bypass.split(","), "127.0.0.1"]))),
        **NO_TELEMETRY,
    }


def for_client(home: Home, url: str | None) -> dict[str, str]:
    """Return the environment of a command or worker. `url` is the home's server, or None for the operator's own."""
    if url is None:
        defaults = {"PREFECT_HOME": str(folder(home)), **NO_TELEMETRY, **CLIENT}
        return {**defaults, **os.environ, HOME_VARIABLE: str(home.path)}
    own = {"PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false", "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false"}
    return {**_without_prefect(), **exports(home, url), **CLIENT, **own, HOME_VARIABLE: str(home.path)}


def for_server(home: Home, *, lean: bool) -> dict[str, str]:
    """Return the environment of the embedded server. A `lean` one runs no automations."""
    key = _private_file(home, "encryption.key", lambda: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode())
    return {
        **_without_prefect(),
        **NO_TELEMETRY,
        "PREFECT_HOME": str(folder(home)),
        "PREFECT_SERVER_API_AUTH_STRING": login_file(home).read_text().strip(),
        "PREFECT_SERVER_ENCRYPTION_KEY": key.read_text().strip(),
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder(home) / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Registering Prefect's own block types imports every integration, and no flow here uses them.
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
        # Written one at a time, task states fall far behind a fan-out.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
        # Automations watch the runs of deployments, which only `serve` starts.
        "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": str(not lean),
        # With one run scheduled ahead, a machine that slept for weeks wakes to one run.
        "PREFECT_SERVER_SERVICES_SCHEDULER_MIN_RUNS": "1",
    }


def _without_prefect() -> dict[str, str]:
    """Return the environment without Prefect's settings, which the operator may have set for other projects."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith("PREFECT_")}


def _private_file(home: Home, name: str, make: Callable[[], str]) -> Path:
    path = folder(home) / name
    with FileLock(folder(home) / "secrets.lock"):
        if not path.exists() or not path.read_text().strip():
            with atomic_write(path) as draft:
                draft.touch(mode=0o600)
                draft.write_text(f"{make()}\n")
    return path
