"""The `credentials set` and `credentials list` commands."""

import base64
import json
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from blocks.registry import BUCKETS, GCS, GCS_EMULATOR, GOOGLE, KINDS, SUPABASE
from cli.lakes import UsesLake
from cli.output import Format, FormatOption, show
from cli.terminal import say
from landbruget.lake import storage
from landbruget.lake.stores import Location, open_bucket
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home

MAX_CERTIFICATE_BYTES = 2**20


def set_credential(
    ctx: typer.Context, name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {', '.join(KINDS)}.")]
) -> None:
    """Store a credential, read from its environment variables or else from a hidden prompt.

    Prefect keeps it encrypted. A bucket's key is also in the home's storage.json, in plain text that only you can read.
    """
    from deployments.local.connection import connected

    if name not in KINDS:
        # The name is not echoed, since it may be the secret itself, typed in the wrong place.
        raise UsageError(f"There is no credential of that name. Use one of {', '.join(KINDS)}.")
    if name in BUCKETS:
        _set_bucket(ctx.obj, name)
        return
    if ctx.obj.synthetic:
        raise UsageError("This is the demo's home, which uses no real credentials. Set them in another home.")
    kind = KINDS[name]
    if name == SUPABASE:
        secrets = _supabase_route(kind.variables)
    else:
        secrets = {field: _ask(field, variable, field in kind.optional) for field, variable in kind.variables.items()}
    if "certificate" in secrets:
        secrets["certificate"] = _certificate(secrets)
    if name == GOOGLE:
        secrets = google_key(Path(secrets["key_file"]))
    with connected(ctx.obj) as ready:
        from blocks import credentials

        ready()
        credentials.save(name, secrets)
    print(f"Stored {name}.")
    if name == "cvr":
        print(
            "The register may speak only plain HTTP. The password is never sent that way unless you set "
            "`allow_unencrypted_login = true` under [sources.companies] in settings.toml. Use it nowhere else."
        )


def list_credentials(ctx: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """Show which credentials are set. No secret is ever printed."""
    from deployments.local.connection import connected

    states = dict.fromkeys(KINDS, "not used by the demo")
    if not ctx.obj.synthetic:
        with connected(ctx.obj) as ready:
            from blocks import credentials

            ready()
            states = {name: credentials.state(name) for name in KINDS}
    rows = [(name, states[name], kind.purpose, ", ".join(kind.variables.values())) for name, kind in KINDS.items()]
    show(["name", "state", "needed_for", "variables"], rows, form)


def direct_route(argument: str) -> dict[str, str]:
    """Return the upload's target for --database-url, where `-` stands for the variable or a prompt."""
    variable = KINDS[SUPABASE].variables["database_url"]
    if argument == "-":
        return {"database_url": _ask("Database URL", variable, optional=False)}
    if re.search(r"://[^/@:]*:[^@]+@|\bpassword\s*=", argument):
        say(
            "Warning: other users of this machine can see a password in an argument. Leave it out and set PGPASSWORD, "
            f"or use `--database-url -` with {variable} or a prompt."
        )
    return {"database_url": argument}


def project_route(project_url: str) -> dict[str, str]:
    """Return the upload's target for --project-url. The key is never an argument, which other users could see."""
    from landbruget.upload.project_url import check_project

    url, key = check_project(project_url, _ask("service_key", KINDS[SUPABASE].variables["service_key"], optional=False))
    return {"project_url": url, "service_key": key}


def _set_bucket(home: Home, name: str) -> None:
    """Store a bucket twice: in a Prefect block for workers, and in the home for commands without Prefect."""
    from deployments.local.connection import connected

    location = storage.permitted(home, _asked_location(home, name))
    open_bucket(location).folders()  # so that a wrong name or key is refused now
    if not home.synthetic:
        with connected(home) as ready:
            from blocks.storage import save

            ready()
            save(location)
    storage.choose(home, location)
    print(f"Stored {name}. The lakes are now in {location.address()}")
    if any(home.lakes.glob("*/*")):
        say(f"Those in {home.lakes} were not moved. To go on with them, copy that folder's content there first.")


def _asked_location(home: Home, name: str) -> Location:
    kind = BUCKETS[name]

    def ask(field: str) -> str:
        return _ask(field, kind.variables[field], field in kind.optional)

    url = f"{'gs' if name == GCS else 's3'}://{ask('bucket').split('://', 1)[-1].rstrip('/')}"
    if name != GCS:
        return Location(url, ask("endpoint_url"), ask("region"), ask("access_key_id"), ask("secret_access_key"))
    emulator = os.environ.get(GCS_EMULATOR, "")
    key = "" if home.synthetic and emulator else json.dumps(google_key(Path(ask("key_file"))))
    return Location(url, emulator, secret=key)


def _supabase_route(variables: Mapping[str, str]) -> dict[str, str]:
    """Ask for the upload's target. A database URL is preferred, since that route carries every table."""
    from landbruget.upload.connection import connection_options

    direct, project = variables["database_url"], variables["project_url"]
    variable = direct if os.environ.get(direct, "").strip() else project
    if not os.environ.get(variable, "").strip() and not sys.stdin.isatty():
        raise UsageError(
            f"{direct} is not set, and there is no terminal to ask on. Set it, or else {project} and "
            f"{variables['service_key']}, and repeat."
        )
    url = _ask("Database URL or project URL", variable, optional=False)
    if url.lower().startswith("http"):
        return project_route(url)
    connection_options(url)
    return {"database_url": url}


def google_key(path: Path) -> dict[str, str]:
    """Read a Google service account's key file."""
    from landbruget.clients.google import parse_key

    try:
        return parse_key(path.expanduser().read_bytes())
    except OSError as error:
        # The path is not echoed, since the key itself may have been given in its place.
        raise UsageError(f"Expected the path of a service account's key file, but: {error.strerror}.") from None


def _ask(field: str, variable: str, optional: bool) -> str:
    # A pasted value often brings a space or a line break along.
    if value := os.environ.get(variable, "").strip():
        return value
    if optional:
        ask = sys.stdin.isatty() and variable not in os.environ
        return (
            typer.prompt(f"{field} (hidden, or Enter for none)", "", True, show_default=False, err=True) if ask else ""
        )
    if not sys.stdin.isatty():
        raise UsageError(f"{variable} is not set, and there is no terminal to ask on. Set it and repeat.")
    while not value:
        value = typer.prompt(f"{field} (hidden)", hide_input=True, err=True).strip()
    return value


def _certificate(secrets: Mapping[str, str]) -> str:
    """Check a certificate given as a path or in base64, and return it in base64 for workers on other machines."""
    from landbruget.clients.wsse import Signer

    certificate = secrets["certificate"]
    with suppress(OSError), Path(certificate).expanduser().open("rb") as file:
        certificate = base64.b64encode(file.read(MAX_CERTIFICATE_BYTES)).decode()
    Signer(secrets["username"], secrets["password"], certificate, secrets["certificate_password"])
    return certificate


app = typer.Typer(no_args_is_help=True, help="Store the keys that sources and the upload need.")
app.command("set", cls=UsesLake)(set_credential)
app.command("list", cls=UsesLake)(list_credentials)
