"""The credentials that can be set. This module does not import Prefect, so a wrong name is refused at once."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A credential that can be set, and the block that holds it."""

    block: str
    """The class in `blocks.credentials` or in `blocks.storage`, or for Google the one in prefect-gcp."""
    purpose: str
    variables: Mapping[str, str]
    """Each secret field of the block, with the environment variable that `credentials set` takes it from."""
    optional: tuple[str, ...] = ()
    """The fields that may be left empty."""


GOOGLE = "google"
SUPABASE = "supabase"
GCS, S3 = "gcs", "s3"
GCS_EMULATOR = "STORAGE_EMULATOR_HOST"
KINDS = {
    "datafordeler": Kind("DatafordelerKey", "sources on Datafordeler", {"api_key": "DATAFORDELER_API_KEY"}),
    "cvr": Kind("CvrLogin", "the company register", {"username": "CVR_USERNAME", "password": "CVR_PASSWORD"}),
    "fvst": Kind(
        "FvstLogin",
        "livestock and pig movements",
        {
            "username": "FVST_USERNAME",
            "password": "FVST_PASSWORD",
            "certificate": "FVST_CERTIFICATE",
            "certificate_password": "FVST_CERTIFICATE_PASSWORD",
            "client_id": "FVST_CLIENT_ID",
        },
        optional=("certificate_password", "client_id"),
    ),
    GOOGLE: Kind("GcpCredentials", "a folder in Google Drive", {"key_file": "GOOGLE_APPLICATION_CREDENTIALS"}),
    SUPABASE: Kind(
        "SupabaseDatabase",
        "the upload",
        {"database_url": "SUPABASE_DB_URL", "project_url": "SUPABASE_URL", "service_key": "SUPABASE_SERVICE_KEY"},
    ),
    "charity-navigator": Kind("CharityNavigatorKey", "charities' ratings", {"api_key": "CHARITY_NAVIGATOR_API_KEY"}),
    "candid": Kind("CandidKey", "charities' seals", {"api_key": "CANDID_API_KEY"}),
    "llm": Kind(
        "LanguageModel",
        "charities' narratives and websites",
        {"base_url": "LLM_BASE_URL", "model": "LLM_MODEL", "api_key": "LLM_API_KEY"},
        optional=("api_key",),
    ),
    "judge": Kind(
        "LanguageModel",
        "publishing narratives without a person",
        {"base_url": "JUDGE_BASE_URL", "model": "JUDGE_MODEL", "api_key": "JUDGE_API_KEY"},
        optional=("base_url", "api_key"),
    ),
}
BUCKETS = {
    GCS: Kind(
        "GcsBucket",
        "the lake in Google Cloud Storage",
        {"bucket": "GCS_BUCKET", "key_file": "GOOGLE_APPLICATION_CREDENTIALS"},
    ),
    S3: Kind(
        "S3Storage",
        "the lake in S3 or Cloudflare R2",
        {
            "bucket": "S3_BUCKET",
            "access_key_id": "AWS_ACCESS_KEY_ID",
            "secret_access_key": "AWS_SECRET_ACCESS_KEY",
            "endpoint_url": "AWS_ENDPOINT_URL",
            "region": "AWS_REGION",
        },
        optional=("endpoint_url", "region"),
    ),
}
KINDS |= BUCKETS
