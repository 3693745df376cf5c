"""A Supabase project's URL and key, checked before the key goes anywhere."""

import re

from landbruget.clients import addresses
from landbruget.runtime.errors import RefusedError, UsageError


def checked(project_url: str, service_key: str) -> tuple[str, str]:
    """Neither is repeated in a refusal, since one may have been given for the other."""
    try:
        url = addresses.parse(project_url)
    except RefusedError:
        url = None
    plain = url and not url.userinfo and not url.query and not url.path.startswith("/dashboard")
    if not url or not plain or (url.scheme != "https" and not addresses.is_loopback(url)):
        raise UsageError("Expected a project URL like https://PROJECT.supabase.co. Supabase shows it under Connect.")
    key = service_key.strip()
    if not re.fullmatch(r"[\w.-]+", key, re.ASCII) or key.startswith("sb_publishable_"):
        raise UsageError("Expected the project's secret or service_role key. Supabase shows it under API Keys.")
    return str(url).rstrip("/").removesuffix("/rest/v1"), key
