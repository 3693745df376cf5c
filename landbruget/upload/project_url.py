"""Validates a Supabase project's URL and key before the key is sent anywhere."""

import re

from landbruget.clients import addresses
from landbruget.runtime.errors import RefusedError, UsageError


def check_project(project_url: str, service_key: str) -> tuple[str, str]:
    """Return the URL and key in normal form. An error quotes neither, since the two may have been swapped."""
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
