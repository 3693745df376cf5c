"""Checks a WS-Security header as Fødevarestyrelsen describes it, with none of the code that signs one."""

import hashlib
from base64 import b64decode
from datetime import UTC, datetime

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from lxml import etree

NAMES = {
    "soap": "http://schemas.xmlsoap.org/soap/envelope/",
    "wsse": "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd",
    "wsu": "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-utility-1.0.xsd",
    "ds": "http://www.w3.org/2000/09/xmldsig#",
}
RSA_SHA1 = "http://www.w3.org/2000/09/xmldsig#rsa-sha1"
SHA256 = "http://www.w3.org/2001/04/xmlenc#sha256"
EXCLUSIVE = "http://www.w3.org/2001/10/xml-exc-c14n#"

Element = etree._Element


class SecurityError(Exception):
    """A request's WS-Security header is not accepted."""


def verify(envelope: Element, now: datetime | None = None) -> tuple[str, str]:
    """Check that the header is complete, current and signed with the body, and return its user name and password."""
    security = _one(envelope, "soap:Header/wsse:Security")
    token, user, timestamp, signature = (
        _one(security, name)
        for name in ("wsse:BinarySecurityToken", "wsse:UsernameToken", "wsu:Timestamp", "ds:Signature")
    )
    signed = _one(signature, "ds:SignedInfo")
    _require(len(signed.findall("ds:Reference", NAMES)) == 4, "there must be four references")
    for part in (_one(envelope, "soap:Body"), timestamp, user, token):
        reference = _one(signed, f"ds:Reference[@URI='{_uri(part)}']")
        _one(reference, f"ds:Transforms/ds:Transform[@Algorithm='{EXCLUSIVE}']")
        _one(reference, f"ds:DigestMethod[@Algorithm='{SHA256}']")
        digest = hashlib.sha256(_canonical(part)).digest()
        _require(digest == b64decode(_text(reference, "ds:DigestValue")), f"{etree.QName(part).localname} was changed")
    _one(signed, f"ds:CanonicalizationMethod[@Algorithm='{EXCLUSIVE}']")
    _one(signed, f"ds:SignatureMethod[@Algorithm='{RSA_SHA1}']")
    _one(signature, f"ds:KeyInfo/wsse:SecurityTokenReference/wsse:Reference[@URI='{_uri(token)}']")
    key = x509.load_der_x509_certificate(b64decode(token.text or "")).public_key()
    assert isinstance(key, rsa.RSAPublicKey)
    try:
        value = b64decode(_text(signature, "ds:SignatureValue"))
        key.verify(value, _canonical(signed), padding.PKCS1v15(), hashes.SHA1())
    except InvalidSignature:
        raise SecurityError("the signature is not the certificate's") from None

    created, expires = (datetime.fromisoformat(_text(timestamp, name)) for name in ("wsu:Created", "wsu:Expires"))
    _require(created <= (now or datetime.now(UTC)) <= expires, "the timestamp is not current")
    _require(bool(_text(user, "wsse:Nonce") and _text(user, "wsu:Created")), "the token needs a nonce and a time")
    _require(_one(user, "wsse:Password").get("Type", "").endswith("#PasswordText"), "the password must be text")
    return _text(user, "wsse:Username"), _text(user, "wsse:Password")


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise SecurityError(problem)


def _one(parent: Element, path: str) -> Element:
    found = parent.findall(path, NAMES)
    _require(len(found) == 1, f"expected one {path}")
    return found[0]


def _text(parent: Element, path: str) -> str:
    return _one(parent, path).text or ""


def _uri(part: Element) -> str:
    return "#" + part.get(f"{{{NAMES['wsu']}}}Id", "")


def _canonical(part: Element) -> bytes:
    return etree.tostring(part, method="c14n", exclusive=True, with_comments=False)
