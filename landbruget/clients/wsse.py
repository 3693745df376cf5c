"""The WS-Security header: a user name token and a timestamp, signed with the body by an X.509 certificate."""

import base64
import os
from datetime import UTC, datetime, timedelta

import xmlsec
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs12
from lxml import etree
from lxml.builder import ElementMaker  # type: ignore[import-not-found]

from landbruget.runtime.errors import UsageError

OASIS = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss"
WSSE, WSU = f"{OASIS}-wssecurity-secext-1.0.xsd", f"{OASIS}-wssecurity-utility-1.0.xsd"
X509 = f"{OASIS}-x509-token-profile-1.0#X509v3"
BASE64 = f"{OASIS}-soap-message-security-1.0#Base64Binary"
PASSWORD_TEXT = f"{OASIS}-username-token-profile-1.0#PasswordText"
LIFETIME = timedelta(minutes=5)

wsse = ElementMaker(namespace=WSSE, nsmap={"wsse": WSSE, "wsu": WSU})
wsu = ElementMaker(namespace=WSU, nsmap={"wsu": WSU})


class Signer:
    """`certificate` is a PKCS#12 file in base64. Safe from many threads."""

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
        self._username, self._password = username, password
        self._token = base64.b64encode(public.public_bytes(Encoding.DER)).decode()
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        self._key = xmlsec.Key.from_memory(private, xmlsec.constants.KeyDataFormatPem)

    def sign(self, envelope: etree._Element) -> None:
        """The envelope must not be reformatted afterwards."""
        soap, now = etree.QName(envelope).namespace, datetime.now(UTC)
        created, expires = (f"{moment:%Y-%m-%dT%H:%M:%SZ}" for moment in (now, now + LIFETIME))
        token = wsse.BinarySecurityToken(self._token, EncodingType=BASE64, ValueType=X509)
        user = wsse.UsernameToken(
            wsse.Username(self._username),
            wsse.Password(self._password, Type=PASSWORD_TEXT),
            wsse.Nonce(base64.b64encode(os.urandom(16)).decode(), EncodingType=BASE64),
            wsu.Created(created),
        )
        timestamp = wsu.Timestamp(wsu.Created(created), wsu.Expires(expires))
        canonical = xmlsec.constants.TransformExclC14N
        signature = xmlsec.template.create(envelope, canonical, xmlsec.constants.TransformRsaSha1, ns="ds")
        if len(envelope) == 1:
            envelope.insert(0, etree.Element(f"{{{soap}}}Header"))
        header, body = envelope
        header.append(wsse.Security(token, user, timestamp, signature))

        context = xmlsec.SignatureContext()
        context.key = self._key
        for part in (body, timestamp, user, token):
            name = etree.QName(part).localname
            part.set(f"{{{WSU}}}Id", name)
            context.register_id(part, "Id", WSU)
            reference = xmlsec.template.add_reference(signature, xmlsec.constants.TransformSha256, uri=f"#{name}")
            xmlsec.template.add_transform(reference, canonical)
        pointer = wsse.SecurityTokenReference(wsse.Reference(URI="#BinarySecurityToken", ValueType=X509))
        xmlsec.template.ensure_key_info(signature).append(pointer)
        context.sign(signature)
