"""The WS-Security header: a user name token and a timestamp, signed with the body by an X.509 certificate."""

import base64
import hashlib
import os
from datetime import UTC, datetime, timedelta

from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12
from lxml import etree
from lxml.builder import ElementMaker  # type: ignore[import-not-found]

from landbruget.runtime.errors import UsageError

OASIS = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss"
WSSE, WSU = f"{OASIS}-wssecurity-secext-1.0.xsd", f"{OASIS}-wssecurity-utility-1.0.xsd"
X509 = f"{OASIS}-x509-token-profile-1.0#X509v3"
BASE64 = f"{OASIS}-soap-message-security-1.0#Base64Binary"
PASSWORD_TEXT = f"{OASIS}-username-token-profile-1.0#PasswordText"
DS, EXCLUSIVE = "http://www.w3.org/2000/09/xmldsig#", "http://www.w3.org/2001/10/xml-exc-c14n#"
SHA256 = "http://www.w3.org/2001/04/xmlenc#sha256"
ID = f"{{{WSU}}}Id"
SIGNED = ("Body", "Timestamp", "UsernameToken", "BinarySecurityToken")
LIFETIME = timedelta(minutes=5)

wsse = ElementMaker(namespace=WSSE, nsmap={"wsse": WSSE, "wsu": WSU})
wsu = ElementMaker(namespace=WSU, nsmap={"wsu": WSU})
ds = ElementMaker(namespace=DS, nsmap={"ds": DS})


class Signer:
    """Signs SOAP envelopes. `certificate` is a PKCS#12 file in base64. It is thread-safe.

    xmlsec copies the key for each signature, which doubles the cost, and a crawl makes 180,000 of them.
    """

    def __init__(self, username: str, password: str, certificate: str, certificate_password: str) -> None:
        try:
            key, public, _ = pkcs12.load_key_and_certificates(
                base64.b64decode(certificate), certificate_password.encode() or None
            )
        except ValueError:
            key = public = None
        if not isinstance(key, RSAPrivateKey) or public is None:
            raise UsageError(
                "Expected a PKCS#12 (.p12) certificate with its RSA key, but it is missing, is something else, or "
                "has another password. Set the credential again, with the file's path or its base64."
            )
        if public.not_valid_after_utc < datetime.now(UTC):
            raise UsageError(f"The certificate expired on {public.not_valid_after_utc:%Y-%m-%d}. Set a new one.")
        self._key = key
        self._blank = etree.tostring(_blank_header(username, password, public.public_bytes(Encoding.DER)))

    def sign(self, envelope: etree._Element) -> None:
        """Add the signed header to an envelope, which must not be reformatted afterwards."""
        if len(envelope) == 1:
            envelope.insert(0, etree.Element(f"{{{etree.QName(envelope).namespace}}}Header"))
        header, body = envelope
        body.set(ID, "Body")
        header.append(security := etree.fromstring(self._blank))
        token, user, timestamp, (signed, value, _) = security
        (*_, nonce, user_created), (created, expires), now = user, timestamp, datetime.now(UTC)
        nonce.text = _base64(os.urandom(16))
        user_created.text = created.text = f"{now:%Y-%m-%dT%H:%M:%SZ}"
        expires.text = f"{now + LIFETIME:%Y-%m-%dT%H:%M:%SZ}"
        for digest, part in zip(signed.iter(f"{{{DS}}}DigestValue"), (body, timestamp, user, token), strict=True):
            digest.text = _base64(hashlib.sha256(_canonical(part)).digest())
        value.text = _base64(self._key.sign(_canonical(signed), PKCS1v15(), SHA1()))


def _blank_header(username: str, password: str, certificate: bytes) -> etree._Element:
    """Build the parts of the header that are the same in every request."""
    references = (
        ds.Reference(
            ds.Transforms(ds.Transform(Algorithm=EXCLUSIVE)),
            ds.DigestMethod(Algorithm=SHA256),
            ds.DigestValue(),
            URI=f"#{name}",
        )
        for name in SIGNED
    )
    return wsse.Security(
        wsse.BinarySecurityToken(
            _base64(certificate), {ID: "BinarySecurityToken"}, EncodingType=BASE64, ValueType=X509
        ),
        wsse.UsernameToken(
            {ID: "UsernameToken"},
            wsse.Username(username),
            wsse.Password(password, Type=PASSWORD_TEXT),
            wsse.Nonce(EncodingType=BASE64),
            wsu.Created(),
        ),
        wsu.Timestamp({ID: "Timestamp"}, wsu.Created(), wsu.Expires()),
        ds.Signature(
            ds.SignedInfo(
                ds.CanonicalizationMethod(Algorithm=EXCLUSIVE),
                ds.SignatureMethod(Algorithm=f"{DS}rsa-sha1"),
                *references,
            ),
            ds.SignatureValue(),
            ds.KeyInfo(wsse.SecurityTokenReference(wsse.Reference(URI="#BinarySecurityToken", ValueType=X509))),
        ),
    )


def _canonical(part: etree._Element) -> bytes:
    return etree.tostring(part, method="c14n", exclusive=True, with_comments=False)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
