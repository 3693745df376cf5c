"""The credentials that can be set. Light to import, so that a wrong name is refused before Prefect starts."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    block: str
    """The class in `blocks.credentials`."""
    purpose: str
    variables: Mapping[str, str]
    """Each secret field of the block, with the environment variable that `credentials set` takes it from."""


KINDS = {
    "datafordeler": Kind("DatafordelerKey", "sources on Datafordeler", {"api_key": "DATAFORDELER_API_KEY"}),
    "cvr": Kind("CvrLogin", "the company register", {"username": "CVR_USERNAME", "password": "CVR_PASSWORD"}),
    "supabase": Kind("SupabaseDatabase", "the upload", {"database_url": "SUPABASE_DB_URL"}),
}
