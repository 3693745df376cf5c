"""What a task runs with: the lake, the credentials and, in the demo, the replicas."""

from blocks import credentials, storage
from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import mirror_url
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.sources import Credential
from tasks.support.addresses import SOURCE_URL
from tasks.support.step import hide


def current_lake(dataset: str = DEFAULT) -> Lake:
    """Return a dataset's lake: in the bucket of the storage block if there is one, and otherwise in the home."""
    storage.adopt(home := Home.locate())
    return Lake(home, dataset)


def load_secrets(credential: Credential | None) -> dict[str, str] | None:
    """Return a credential's values, or None if it is not set. The running step's errors will not show them."""
    if not credential:
        return None
    secrets = secrets_for(credential) if Home.locate().synthetic else credentials.load(credential.name)
    # A language model's name is stored beside its key, but an error that hid it would be hard to act on.
    hide({name: value for name, value in (secrets or {}).items() if name != "model"})
    return secrets


def source_url() -> str | None:
    """Return the address that was given for this run, if any. The running step's errors will not show its secrets."""
    hide({"url": SOURCE_URL.get()})
    return SOURCE_URL.get()


def replicas_url() -> str | None:
    """Return the address of the demo's replicas, or None in a real home."""
    home = Home.locate()
    return mirror_url(home) if home.synthetic else None
