"""Signed SOAP requests, judged by the replica's own verifier, and failures inside ordinary responses."""

import logging
from base64 import b64decode
from datetime import UTC, date, datetime, timedelta

import pytest
import xmlsec
from lxml import etree

from landbruget.clients.http import HttpSession
from landbruget.clients.replies import CredentialError
from landbruget.clients.soap import Service
from landbruget.clients.wsse import Signer
from landbruget.demo import API_KEY, fvst, wsdl
from landbruget.demo.credentials import FVST_USER, certificate
from landbruget.demo.signatures import SecurityError, verify
from landbruget.denmark.fvst.client import Client
from landbruget.readers.elements import parse
from landbruget.runtime.errors import FetchError, ReadError, RefusedError, UsageError
from tests.support.fvst import login, no_waiting  # noqa: F401

URL = "https://ws.fvst.dk/service/SvineflytningWS"
DAY = {"RegistreringsDatoFra": date(2020, 1, 1), "RegistreringsDatoTil": date(2020, 1, 1)}
ENVELOPE = '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><a>æ 1</a></s:Body></s:Envelope>'


@pytest.fixture
def session(tmp_path, replicas):
    with HttpSession({}, tmp_path, mirror=replicas.url) as session:
        yield session


def ask(client, **fields):
    return client.call(URL, "listAlleFlytningerIPerioden", "", {**DAY, **fields})


def signed(password="p<&>ø%(nonce)s\r"):
    return etree.fromstring(Signer("us%er", password, certificate(), API_KEY).sign(etree.fromstring(ENVELOPE)))


def test_the_header_is_verified_and_is_in_the_publishers_order():
    envelope = signed()
    assert verify(envelope) == ("us%er", "p<&>ø%(nonce)s\r")
    names = [etree.QName(part).localname for part in envelope[0][0]]
    assert names == ["BinarySecurityToken", "UsernameToken", "Timestamp", "Signature"]


def test_xmlsec_accepts_the_signature_of_a_request_as_it_is_sent(session, monkeypatch):
    sent = []
    monkeypatch.setattr(fvst, "verify", lambda envelope: sent.append(envelope) or verify(envelope))
    ask(Client(session, login()))
    for envelope in (*sent, signed()):
        xmlsec.tree.add_ids(envelope, ["Id"])
        context, token = xmlsec.SignatureContext(), b64decode(envelope.findtext(".//{*}BinarySecurityToken"))
        context.key = xmlsec.Key.from_memory(token, xmlsec.constants.KeyDataFormatCertDer)
        context.verify(envelope.find(".//{*}Signature"))
    assert len(sent) == 1


@pytest.mark.parametrize("name", ["a", "Expires", "Password", "BinarySecurityToken"])
def test_a_change_to_any_signed_part_is_refused(name):
    envelope = signed()
    envelope.find(f".//{{*}}{name}").text += " "
    with pytest.raises(SecurityError, match="was changed"):
        verify(envelope)


def test_another_signature_another_algorithm_and_an_old_message_are_refused():
    swapped, weaker = signed(), signed()
    swapped.find(".//{*}SignatureValue").text = signed("other").findtext(".//{*}SignatureValue")
    weaker.find(".//{*}DigestMethod").set("Algorithm", "http://www.w3.org/2000/09/xmldsig#sha1")
    with pytest.raises(SecurityError, match="not the certificate's"):
        verify(swapped)
    with pytest.raises(SecurityError, match="DigestMethod"):
        verify(weaker)
    with pytest.raises(SecurityError, match="not current"):
        verify(signed(), datetime.now(UTC) + timedelta(minutes=6))


def test_a_certificate_that_is_locked_or_expired_is_refused_by_its_cause():
    with pytest.raises(UsageError, match="another password"):
        Signer("user", "password", certificate(), "wrong")
    with pytest.raises(UsageError, match="expired on"):
        Signer("user", "password", certificate(days=-1), API_KEY)


def test_each_attempt_is_signed_afresh(session, replicas, monkeypatch):
    nonces, sign = [], Signer.sign

    def recording(self, envelope):
        message = sign(self, envelope)
        nonces.append(etree.fromstring(message).findtext(".//{*}Nonce"))
        return message

    monkeypatch.setattr(Signer, "sign", recording)
    replicas.fault("truncate", asks="page", times=2)
    assert ask(Client(session, login())).response.get("antal") == "0"
    assert len(set(nonces)) == 3


def test_a_later_request_is_byte_for_byte_what_zeep_builds(session, monkeypatch):
    monkeypatch.setattr(session, "post", lambda _, content, **__: content().partition(b":Header><soap-env:Body")[2])
    operation, signer = "listAlleFlytningerIPerioden", Signer("user", "password", certificate(), API_KEY)
    service = Service(session, URL, [operation], signer)
    for client, fields in [
        ("a", DAY),
        ("<b> & ø", {**DAY, "RegistreringsDatoTil": date(2020, 1, 3)}),
        ("c", {**DAY, "FraFlytningNr": 7}),
        ("", {**DAY, "FraFlytningNr": 1001}),
        ("e", {**DAY, "RegistreringsDatoFra": datetime(2019, 12, 30, 8, tzinfo=UTC)}),
        ("f", {**DAY, "RegistreringsDatoFra": datetime(2019, 12, 31, 9, tzinfo=UTC)}),
    ]:
        sender = {"KlientId": client, "BrugerNavn": "user", "SessionId": "1"}
        argument = {"GLRCHRWSInfoInbound": sender, "Request": fields}
        built = Service(session, URL, [operation], signer).call(operation, argument)
        assert b"KlientId" in built
        assert service.call(operation, argument) == built


def test_an_unsigned_request_is_refused_by_the_service(session):
    with pytest.raises(CredentialError, match="FailedCheck"):
        ask(Client(session, {}))


def test_an_operation_that_writes_cannot_be_called_although_the_wsdl_offers_it(session, replicas):
    assert b'"sletFlytninger"' in session.get(f"{URL}?wsdl").body
    with pytest.raises(RefusedError, match="sletFlytninger is not an operation that may be called"):
        Client(session, login()).call(URL, "sletFlytninger", "", {})
    assert replicas.requests(asks="page") == []


@pytest.mark.parametrize("place", ["https://vetstat.fvst.dk/types", "file://{folder}/types"])
def test_a_wsdl_imports_only_from_its_own_host(session, replicas, monkeypatch, tmp_path, place):
    definitions = wsdl.definitions
    monkeypatch.setattr(wsdl, "definitions", lambda _, *a, **k: definitions(place.format(folder=tmp_path), *a, **k))
    with pytest.raises(RefusedError, match=r"not followed|Expected an http"):
        ask(Client(session, login()))
    assert len(replicas.requests()) == 1


def test_a_password_is_not_sent_unencrypted(session, replicas):
    with pytest.raises(RefusedError, match="unencrypted"):
        Service(session, URL.replace("https", "http"), (), Signer("user", "password", certificate(), API_KEY))
    assert replicas.requests() == []


def test_a_field_that_the_wsdl_lacks_is_named(session):
    with pytest.raises(RefusedError, match=r"no longer fits.*Ukendt"):
        ask(Client(session, login()), Ukendt=1)


def test_a_message_in_place_of_a_response_is_a_failure(session):
    with pytest.raises(RefusedError, match="højst være 3 dage"):
        ask(Client(session, login()), RegistreringsDatoTil=date(2020, 1, 9))


@pytest.mark.parametrize("fault", ["error", "html"])
def test_an_error_document_inside_a_200_is_a_failure_worth_repeating(session, replicas, fault):
    replicas.fault(fault, asks="page")
    with pytest.raises(FetchError) as raised:
        ask(Client(session, login()))
    assert raised.value.retryable


def test_a_wrong_login_is_sent_once_and_shown_nowhere(session, replicas, caplog):
    caplog.set_level(logging.DEBUG)
    client = Client(session, login(username="someone", password="wrong-one"))
    for _ in range(2):
        with pytest.raises(CredentialError, match="GLR0003") as raised:
            ask(client)
    assert len(replicas.requests(asks="page")) == 1
    shown = f"{raised.value} {raised.value.__context__} {caplog.text}"
    assert "someone" not in shown
    assert "wrong-one" not in shown


def test_an_echoed_user_name_is_blanked_and_the_page_says_so(session, monkeypatch):
    children = fvst.children
    echoed = []
    monkeypatch.setattr(fvst, "children", lambda row: echoed.append(row.get("BrugerNavn")) or children(row))
    page = ask(Client(session, login())).page
    assert FVST_USER in echoed
    assert page.blanked
    assert FVST_USER.encode() not in page.body


def test_xml_that_declares_entities_is_refused():
    levels = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    with pytest.raises(ReadError):
        parse(f'<!DOCTYPE a [<!ENTITY e0 "x">{levels}]><a>&e9;</a>'.encode())
