"""What a task runs with: the lake, the credentials, and the addresses given for this run.

An address may hold a password, and Prefect stores parameters, so addresses travel in context variables.
"""

from contextvars import ContextVar

from blocks import credentials, storage
from landbruget.demo.credentials import secrets_for
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.sources import Credential

SOURCE_URL: ContextVar[str | None] = ContextVar("source_url", default=None)
UPLOAD_TARGET: ContextVar[dict[str, str] | None] = ContextVar("upload_target", default=None)
"""In place of the `supabase` block, with the same fields."""


def current_lake(dataset: str = DEFAULT) -> Lake:
    storage.adopt(home := Home.locate())
    return Lake(home, dataset)


def secrets_of(credential: Credential, home: Home) -> dict[str, str] | None:
    if home.synthetic:
        return secrets_for(credential)
    return credentials.load(credential.name)
