"""The demo's credentials, which only the replicas accept."""

import base64
from datetime import UTC, datetime, timedelta
from functools import cache

from landbruget.demo import API_KEY, MODEL_URL
from landbruget.schema.sources import Credential

FVST_USER = "demofvst"


def secrets_for(credential: Credential) -> dict[str, str]:
    """Return the demo's value for each secret of a credential."""
    secrets = dict.fromkeys(credential.secrets, API_KEY)
    if "certificate" in secrets:
        secrets.update(username=FVST_USER, certificate=certificate(), client_id="")
    if "model" in secrets:
        secrets.update(base_url=MODEL_URL, model="demo-model")
    return secrets


@cache
def certificate(days: int = 365) -> str:
    """Return a self-signed PKCS#12 file in base64, whose password is the demo's key."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import pkcs12

    key, name = rsa.generate_private_key(65537, 2048), x509.Name.from_rfc4514_string("CN=Demo Landbrug")
    end = datetime.now(UTC) + timedelta(days=days)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(days=730), end)
    locked = serialization.BestAvailableEncryption(API_KEY.encode())
    file = pkcs12.serialize_key_and_certificates(b"demo", key, builder.sign(key, hashes.SHA256()), None, locked)
    return base64.b64encode(file).decode()
