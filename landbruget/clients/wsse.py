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
        # The header is made into XML once, with places for `%` to fill. Exclusive canonical XML is the same anywhere.
        login = username.replace("%", "%%"), password.replace("%", "%%")
        security = _blank_header(*login, public.public_bytes(Encoding.DER))
        token, user, timestamp, (signed, *_) = security
        self._header, self._token_digest = etree.tostring(security, encoding="utf-8"), _digest(_canonical(token))
        self._user, self._timestamp, self._signed = map(_canonical, (user, timestamp, signed))

    def sign(self, envelope: etree._Element) -> bytes:
        """Return an envelope with the signed header, as it must be sent. The element is changed on the way."""
        if len(envelope) == 1:
            envelope.insert(0, etree.Element(f"{{{etree.QName(envelope).namespace}}}Header"))
        header, body = envelope
        mark_body(envelope)
        header.append(etree.Comment("Security"))
        now = datetime.now(UTC)
        values = {b"nonce": base64.b64encode(os.urandom(16)), b"created": _time(now), b"expires": _time(now + LIFETIME)}
        values |= {
            b"Body": _digest(_canonical(body)),
            b"Timestamp": _digest(self._timestamp % values),
            b"UsernameToken": _digest(self._user % values),
            b"BinarySecurityToken": self._token_digest,
        }
        values[b"signature"] = base64.b64encode(self._key.sign(self._signed % values, PKCS1v15(), SHA1()))
        return etree.tostring(envelope, encoding="utf-8").replace(b"<!--Security-->", self._header % values, 1)


def mark_body(envelope: etree._Element) -> None:
    """Give the body the id that the signature refers to. Copies of a marked envelope keep its prefix for the id."""
    envelope[-1].set(ID, "Body")


def _blank_header(username: str, password: str, certificate: bytes) -> etree._Element:
    """Build the header, with a placeholder for each value that differs between requests."""
    references = (
        ds.Reference(
            ds.Transforms(ds.Transform(Algorithm=EXCLUSIVE)),
            ds.DigestMethod(Algorithm=SHA256),
            ds.DigestValue(f"%({name})s"),
            URI=f"#{name}",
        )
        for name in SIGNED
    )
    return wsse.Security(
        wsse.BinarySecurityToken(
            base64.b64encode(certificate).decode(), {ID: "BinarySecurityToken"}, EncodingType=BASE64, ValueType=X509
        ),
        wsse.UsernameToken(
            {ID: "UsernameToken"},
            wsse.Username(username),
            wsse.Password(password, Type=PASSWORD_TEXT),
            wsse.Nonce("%(nonce)s", EncodingType=BASE64),
            wsu.Created("%(created)s"),
        ),
        wsu.Timestamp({ID: "Timestamp"}, wsu.Created("%(created)s"), wsu.Expires("%(expires)s")),
        ds.Signature(
            ds.SignedInfo(
                ds.CanonicalizationMethod(Algorithm=EXCLUSIVE),
                ds.SignatureMethod(Algorithm=f"{DS}rsa-sha1"),
                *references,
            ),
            ds.SignatureValue("%(signature)s"),
            ds.KeyInfo(wsse.SecurityTokenReference(wsse.Reference(URI="#BinarySecurityToken", ValueType=X509))),
        ),
    )


def _canonical(part: etree._Element) -> bytes:
    return etree.tostring(part, method="c14n", exclusive=True, with_comments=False)


def _digest(canonical: bytes) -> bytes:
    return base64.b64encode(hashlib.sha256(canonical).digest())


def _time(moment: datetime) -> bytes:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z").encode()
