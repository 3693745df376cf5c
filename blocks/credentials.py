"""A block type for each credential. The block that is used has the credential's own name."""

from collections.abc import Mapping

from prefect.blocks.core import Block
from prefect.exceptions import ObjectNotFound
from pydantic import Field, SecretStr

from blocks import google
from blocks.registry import GOOGLE, KINDS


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
    return google.block_type() if name == GOOGLE else globals()[KINDS[name].block]


def save(name: str, secrets: Mapping[str, str]) -> None:
    fields = {"service_account_info": dict(secrets)} if name == GOOGLE else secrets
    block_type(name)(**fields).save(name, overwrite=True)


def load(name: str) -> dict[str, str] | None:
    """The secrets as plain values, or None if they have not been set."""
    if name == GOOGLE:
        return google.load()
    try:
        block = block_type(name).load(name)
    except ValueError as error:
        if isinstance(error.__cause__, ObjectNotFound):
            return None
        raise
    return {field: getattr(block, field).get_secret_value() for field in KINDS[name].variables}
