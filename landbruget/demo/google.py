"""The demo's service account, and the replica of the endpoint that trades its signature for a token."""

import base64
import json
import time
import uuid
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from landbruget.demo import API_KEY
from landbruget.demo.service import BadRequestError, Request, Response, Service

if TYPE_CHECKING:
    from landbruget.demo.store import View

EMAIL = "reader@landbruget-demo.invalid"
FOLDER_ID = "demo-folder"
TOKEN_START = f"ya29.{API_KEY}."


@cache
def _private_key() -> rsa.RSAPrivateKey:
    """Return an RSA key made from two Mersenne primes, so that it is the same in every process and no secret."""
    p, q, e = 2**1279 - 1, 2**607 - 1, 65537
    d = pow(e, -1, (p - 1) * (q - 1))
    public = rsa.RSAPublicNumbers(e, p * q)
    return rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public).private_key()


def key() -> dict[str, str]:
    """Return the fields of the service account's key file."""
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return {
        "type": "service_account",
        "project_id": "landbruget-demo",
        "private_key_id": "demo",
        "private_key": _private_key().private_bytes(*form).decode("ascii"),
        "client_email": EMAIL,
        "token_uri": "https://oauth2.googleapis.com/token",
    }


@dataclass(frozen=True)
class Tokens(Service):
    """The replica of Google's token endpoint, which checks a signed JWT and returns an access token."""

    address: str = "oauth2.googleapis.com/token"

    def answer(self, request: Request, view: "View") -> Response:
        if request.query.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            raise BadRequestError("Invalid grant_type.")
        signed, _, signature = request.query.get("assertion", "").rpartition(".")
        try:
            _private_key().public_key().verify(_bytes(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        except (InvalidSignature, ValueError):
            raise BadRequestError("Invalid JWT Signature.") from None
        claims = json.loads(_bytes(signed.partition(".")[2]))
        wanted = {
            "iss": EMAIL,
            "aud": f"https://{self.address}",
            "scope": "https://www.googleapis.com/auth/drive.readonly",
        }
        if (
            not wanted.items() <= claims.items()
            or not claims["iat"] <= time.time() < claims["exp"] <= claims["iat"] + 3600
        ):
            raise BadRequestError("Invalid JWT: check its issuer, audience, scope and times.")
        return Response.json(
            {"access_token": TOKEN_START + uuid.uuid4().hex, "expires_in": 3599, "token_type": "Bearer"}
        )

    def error(self, error: BadRequestError) -> Response:
        return Response.json({"error": "invalid_grant", "error_description": str(error)}, 400)


def _bytes(part: str) -> bytes:
    return base64.urlsafe_b64decode(part + "=" * (-len(part) % 4))
