"""A conversation with Fødevarestyrelsen's SOAP services, whose failures arrive inside ordinary responses."""

import re
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from landbruget.clients.redaction import BLANK, Secrets
from landbruget.clients.replies import BrokenError, CredentialError, DoubtfulError, describe, excerpt
from landbruget.clients.soap import Service
from landbruget.clients.wsse import Signer
from landbruget.denmark.fvst import NoExplanationError
from landbruget.readers.elements import Element, parse
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.schema.feeds import Page, Reply, Session

READ_OPERATIONS = frozenset(
    {
        "ListDyrearterMedBrugsarter",
        "listBesaetningerMedBrugsart",
        "hentStamoplysninger",
        "hentOplysninger",
        "besaetningListFlytninger",
        "besListAktOms",
        "hentAntibiotikaforbrug",
        "listAlleFlytningerIPerioden",
    }
)
WRONG_LOGIN = re.compile(r"GLR0003|FailedAuthentication|FailedCheck|InvalidSecurity|MessageExpired")
TECHNICAL = re.compile(r"SYSTEMFEJL|VETWS999")
ECHO = re.compile(rb"(BrugerNavn>)[^<]+(?=</[\w:]*BrugerNavn>)")
MESSAGE_TAGS = (b"MeddelelseTekst>", b"faultstring>")
MESSAGE = re.compile(rb"(?:%s)[^<]+" % b"|".join(MESSAGE_TAGS))


@dataclass(frozen=True)
class Answer:
    """A SOAP service's reply: the page for bronze, and its parsed response."""

    page: Page
    response: Element | None
    """None if the service had nothing to give."""


class _LoginError(RefusedError):
    """Sent only once, unlike a CredentialError: repeating a wrong password may lock the account."""


class Client:
    """Safe from many threads. Without secrets, requests go unsigned."""

    def __init__(self, session: Session, secrets: Mapping[str, str]) -> None:
        self._session = session
        self._sender = {
            "KlientId": secrets.get("client_id") or "landbruget",
            "BrugerNavn": secrets.get("username", ""),
            "SessionId": "1",
        }
        self._signer, self._secrets = None, Secrets()
        if secrets:
            self._signer = Signer(
                secrets["username"], secrets["password"], secrets["certificate"], secrets["certificate_password"]
            )
            for name in ("username", "password"):
                session.conceal(name, secrets[name])
                self._secrets.learn(name, secrets[name])
        self._services: dict[str, Service] = {}
        self._logging_in = threading.Lock()
        self._admitted: set[str] = set()
        self._refusal: str | None = None

    def call(
        self,
        url: str,
        operation: str,
        format: str,
        fields: Mapping[str, object],
        *,
        nothing: str | None = None,
        check: Callable[[Element], object] | None = None,
        often_fails: bool = False,
    ) -> Answer:
        """`nothing` is a pattern for what the service may say in place of a `Response`. Anything else is a failure.

        With `often_fails`, an HTTP 500 is usual for this service, and is not sent again.
        """
        response = None

        def inspect(reply: Reply) -> None:
            nonlocal response
            try:
                response = _response(reply, nothing)
            except (BrokenError, DoubtfulError) as error:
                if often_fails and reply.status == 500:
                    raise NoExplanationError(str(error)) from None
                raise
            if response is not None and check:
                check(response)

        argument = {"GLRCHRWSInfoInbound": {**self._sender, "TrackID": uuid.uuid4().hex}, "Request": fields}
        reply = self._send(url, lambda service: service.call(operation, argument, check=inspect, accept=(401, 500)))
        # The session leaves a short user name alone in data, where it could be an honest word.
        body = ECHO.sub(rb"\1" + BLANK.encode(), reply.body, 1)
        if any(tag in body for tag in MESSAGE_TAGS):  # The pattern takes half as long as parsing the answer.
            body = MESSAGE.sub(lambda message: self._secrets.blank(message[0], is_data=False), body)
        request = " ".join([reply.request, operation, *(f"{name}={value}" for name, value in fields.items())])
        page = Page(body, request, reply.fetched_at, format, blanked=reply.blanked or body != reply.body)
        return Answer(page, response)

    def _send(self, url: str, call: Callable[[Service], Reply]) -> Reply:
        """Until a service has accepted the login, its calls go one at a time."""
        if url not in self._admitted:
            with self._logging_in:
                if url not in self._admitted:
                    return self._attempt(url, call)
        return self._attempt(url, call)

    def _attempt(self, url: str, call: Callable[[Service], Reply]) -> Reply:
        if self._refusal:
            raise CredentialError(self._refusal)
        if url not in self._services:
            self._services[url] = Service(self._session, url, READ_OPERATIONS, self._signer)
        try:
            reply = call(self._services[url])
        except _LoginError as error:
            self._refusal = str(error)
            raise CredentialError(self._refusal) from None
        except DoubtfulError as error:
            raise FetchError(str(error)) from None
        self._admitted.add(url)
        return reply


def _response(reply: Reply, nothing: str | None) -> Element | None:
    if reply.status == 401:
        raise _wrong_login("HTTP 401")
    try:
        content = parse(reply.body).find("{*}Body/*")
    except ReadError:
        content = None
    if content is None:
        raise BrokenError(f"Expected a whole SOAP answer, but got HTTP {reply.status} with {describe(reply.body)}.")
    said, response = _complaint(content), next(content.iter("{*}Response"), None)
    # Where VetStat puts its errors is unpublished, and one inside a Response would read as a year without use.
    if b"VETWS" in reply.body and "VETWS" not in said:
        said = " ".join([said, *(str(text) for text in content.itertext() if "VETWS" in str(text))]).strip()
    if not said and reply.status == 200 and response is not None:
        return response
    if WRONG_LOGIN.search(said):
        raise _wrong_login(excerpt(said))
    # Only the services' own codes tell a fault that is an answer from one that is a breakdown.
    answered = "VETWS" in said or (reply.status == 200 and content.tag.endswith("Response"))
    if not answered or TECHNICAL.search(said):
        raise DoubtfulError(f'The service failed: "{excerpt(said)}". Run again later.')
    has_content = response is not None and any(len(child) for child in response)
    if nothing is None or has_content or not re.search(nothing, said, re.IGNORECASE):
        raise RefusedError(f'Expected a Response, but the service said: "{excerpt(said) or "nothing"}".')
    return None


def _complaint(content: Element) -> str:
    """All that the service said, unless all is well."""
    if content.tag.endswith("}Fault"):
        return " ".join(map(str, content.itertext()))
    header = next(content.iterfind(".//{*}GLRCHRWSInfoOutbound"), None)
    if header is None:
        return ""
    outcome = header.findtext("{*}ReturSvar", "").strip()
    messages = " ".join(str(text) for message in header.iter("{*}Meddelelse") for text in message.itertext())
    is_remark = outcome == "OK" and "FEJL" not in messages and next(content.iter("{*}Response"), None) is not None
    return "" if is_remark or (outcome == "OK" and not messages) else f"{outcome} {messages}".strip()


def _wrong_login(said: str) -> _LoginError:
    return _LoginError(
        f'The service refused the login ("{said}"), so no more calls were made. Check the user name, password, '
        "certificate and this machine's clock, then use `landbruget credentials set fvst`."
    )


def has_more(response: Element, flag: str, found: int) -> bool:
    """Whether another page follows. It fails unless the page holds as many items as it says."""
    stated, more = response.get("antal", "0"), response.get(flag, None if found else "false")
    if stated != str(found) or more not in ("true", "false") or (more == "true" and not found):
        raise RefusedError(
            f"Expected a page to state its {found:,} items and whether more follow, but it has "
            f"antal={excerpt(stated)} and {flag}={excerpt(str(more))}. The list cannot be proven complete."
        )
    return more == "true"
