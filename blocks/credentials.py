"""A block type for each credential. The block that is used has the credential's own name."""

from collections.abc import Mapping
from typing import Any

from prefect.blocks.core import Block
from pydantic import Field, SecretStr

from blocks import google
from blocks.documents import document
from blocks.registry import BUCKETS, GOOGLE, KINDS
from blocks.storage import S3Storage, is_set
from landbruget.runtime.errors import UsageError


class DatafordelerKey(Block):
    """The API key of a Datafordeler IT system. Landbruget uses the block named `datafordeler`."""

    _block_type_name = "Datafordeler Key"

    api_key: SecretStr = Field(title="API key")


class CvrLogin(Block):
    """A login to the company register's system-to-system access. Landbruget uses the block named `cvr`."""

    _block_type_name = "CVR Login"

    username: SecretStr
    password: SecretStr


class FvstLogin(Block):
    """An account at Fødevarestyrelsen's web services, with its certificate. Landbruget uses the block named `fvst`."""

    _block_type_name = "FVST Login"

    username: SecretStr
    password: SecretStr
    certificate: SecretStr = Field(description="A MitID Erhverv certificate: the PKCS#12 file, in base64.")
    certificate_password: SecretStr = SecretStr("")
    client_id: SecretStr = Field(SecretStr(""), description="KlientId, if the service desk has assigned one.")


class SupabaseDatabase(Block):
    """Where public tables are uploaded: by a database URL, or else by a project URL and key. Name it `supabase`."""

    _block_type_name = "Supabase Database"

    database_url: SecretStr = Field(
        SecretStr(""), title="Database URL", description="postgresql://USER:PASSWORD@HOST:5432/postgres"
    )
    project_url: SecretStr = Field(SecretStr(""), title="Project URL", description="https://PROJECT.supabase.co")
    service_key: SecretStr = Field(SecretStr(""), description="The project's secret or service_role key.")


class CharityNavigatorKey(Block):
    """A key to Charity Navigator's GraphQL API. Landbruget uses the block named `charity-navigator`."""

    _block_type_name = "Charity Navigator Key"

    api_key: SecretStr = Field(title="API key")


class CandidKey(Block):
    """A subscription key to Candid's Premier API. Landbruget uses the block named `candid`."""

    _block_type_name = "Candid Key"

    api_key: SecretStr = Field(title="API key")


class LanguageModel(Block):
    """An OpenAI-compatible endpoint. Landbruget writes about charities with `llm`, and checks that with `judge`."""

    _block_type_name = "Language Model"

    base_url: SecretStr = Field(
        SecretStr(""),
        title="Base URL",
        description="What comes before /chat/completions. Empty for a local entailment judge.",
    )
    model: SecretStr
    api_key: SecretStr = Field(SecretStr(""), title="API key")


def block_type(name: str) -> type[Block]:
    """Return the block class of a credential."""
    return google.block_type() if name == GOOGLE else globals()[KINDS[name].block]


def register_types() -> None:
    """Offer the credentials' block types in Prefect's UI."""
    for name in KINDS.keys() - BUCKETS:
        block_type(name).register_type_and_schema()


def save(name: str, secrets: Mapping[str, str]) -> None:
    """Store a credential in its block, in place of any earlier one."""
    fields = {"service_account_info": dict(secrets)} if name == GOOGLE else secrets
    block_type(name)(**fields).save(name, overwrite=True)


def load(name: str) -> dict[str, str] | None:
    """Return a credential's values, or None if it has none. Raises UsageError if a required one is empty."""
    if name == GOOGLE:
        return google.load()
    slug = block_type(name).get_block_type_slug()
    stored = document(name, slug)
    values = {field: _text(stored.data if stored else {}, field) for field in KINDS[name].variables}
    if not any(values.values()):
        return None
    if empty := empty_fields(slug, values):
        raise UsageError(
            f"The block {slug}/{name} has no {' and no '.join(empty)}. "
            f"Complete it in Prefect, or with `landbruget credentials set {name}`."
        )
    return values


def state(name: str) -> str:
    """Return whether a credential is "set", "not set" or "incomplete"."""
    try:
        return "set" if (is_set(name) if name in BUCKETS else load(name)) else "not set"
    except UsageError:
        return "incomplete"


def empty_fields(slug: str, values: Mapping[str, Any]) -> list[str]:
    """Return the fields that a block of this type requires and that are empty. Others' block types require none."""
    ours: list[type[Block]] = [S3Storage, *(block_type(name) for name in KINDS.keys() - {GOOGLE, *BUCKETS})]
    kind = next((each for each in ours if each.get_block_type_slug() == slug), None)
    if kind is SupabaseDatabase and not _text(values, "database_url"):
        empty = [field for field in ("project_url", "service_key") if not _text(values, field)]
        return ["database_url or project_url"] if len(empty) == 2 else empty
    fields = kind.model_fields if kind else {}
    return [field for field, info in fields.items() if info.is_required() and not _text(values, field)]


def _text(values: Mapping[str, Any], field: str) -> str:
    """Return a field's value. The UI sends null for an empty one, and a pasted one often ends in a line break."""
    value = str(values.get(field) or "")
    return value.strip("\r\n") if "password" in field and value.strip() else value.strip()
