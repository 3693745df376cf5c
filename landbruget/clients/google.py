"""A Google service account's access token. google-auth only signs, so it never looks for other credentials."""

import json
import time
from collections.abc import Mapping

from landbruget.clients.replies import CredentialError, json_object, quote
from landbruget.runtime.errors import FetchError, UsageError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Reply, Session

TOKEN_URL = "https://oauth2.googleapis.com/token"
GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
LIFETIME_SECONDS = 3600
SET_IT = "`landbruget credentials set google`"


def parse_key(key_file: bytes) -> dict[str, str]:
    """Return the fields of a service account's key file. The error quotes none of it."""
    from google.oauth2.service_account import Credentials

    try:
        key = json.loads(decode(key_file))
        Credentials.from_service_account_info(key)
    except (ValueError, TypeError, AttributeError):
        raise UsageError(
            "Expected the JSON key file of a Google service account, with its client_email and private_key. "
            "Download one under IAM > Service accounts > Keys."
        ) from None
    return key


class ServiceAccount:
    """Gets an access token for a service account, and renews it before it expires."""

    def __init__(self, session: Session, key: Mapping[str, str], scope: str) -> None:
        self._session, self._key, self._scope = session, key, scope
        self._token, self._renew_at = "", 0.0
        self.email = key["client_email"]

    def headers(self) -> dict[str, str]:
        if time.time() >= self._renew_at:
            self._renew()
        return {"Authorization": f"Bearer {self._token}"}

    def _renew(self) -> None:
        from google.auth import crypt, jwt

        now = int(time.time())
        claims = {"iss": self.email, "scope": self._scope, "aud": TOKEN_URL, "iat": now, "exp": now + LIFETIME_SECONDS}
        assertion = decode(jwt.encode(crypt.RSASigner.from_service_account_info(self._key), claims))
        self._session.conceal("assertion", assertion)
        form = {"grant_type": GRANT, "assertion": assertion}
        granted = json_object(self._session.post(TOKEN_URL, form=form, check=_check, explain=_explain))
        # Early, so that it outlasts any request with its retries.
        self._token, self._renew_at = granted["access_token"], now + granted["expires_in"] / 2


def _check(reply: Reply) -> None:
    if not {"access_token", "expires_in"} <= json_object(reply).keys():
        raise FetchError("Expected an access token from Google, but the answer has none. Run again later.")


def _explain(reply: Reply) -> None:
    if reply.status == 400:
        raise CredentialError(
            f"Google refused the service account's key: {quote(reply.body)}. "
            f"Check this machine's clock, or store a new key with {SET_IT}."
        )
