"""Narratives from any OpenAI-compatible endpoint. Each answer goes to bronze at once, and is never asked for twice."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import ValidationError

from landbruget.charities import CHARITIES
from landbruget.charities.assessment import digest
from landbruget.charities.eins import dashed
from landbruget.charities.evaluations.records import TEMPLATE, Charity, Evaluation, Issue, Narrative
from landbruget.charities.narratives.brief import Briefing
from landbruget.charities.narratives.checks import judge
from landbruget.charities.narratives.shapes import SHAPES
from landbruget.charities.sources.feed import Fuse
from landbruget.clients import addresses
from landbruget.clients.http import Session
from landbruget.clients.replies import json_with, noted
from landbruget.engine import settings
from landbruget.lake.bronze import Manifest, Run, runs
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import RefusedError, UsageError
from landbruget.schema.feeds import Host, Page
from landbruget.schema.sources import Credential

LOGIN = Credential("llm", ("base_url", "model", "api_key"))
ANSWERS = "model_answers"
ATTEMPTS = 3
TEMPERATURE = 0.3
MAX_TOKENS = {"baseline": 1500, "rich": 4000}
MAX_BYTES = 2**20
MAX_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)
    model: str
    api_key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.model == TEMPLATE:
            raise UsageError(f"A model called {TEMPLATE!r} would pass for our own. Serve it under another name.")
        url = addresses.parse(self.base_url)
        if self.api_key and url.scheme != "https" and not addresses.is_loopback(url):
            raise UsageError(f"The model's key would travel unencrypted to {url.host}. Use an https:// address.")


@cache
def _schema(kind: str) -> dict[str, Any]:
    return SHAPES[kind].model_json_schema()


class Writer:
    """Safe from many threads."""

    def __init__(self, lake: Lake, session: Session, endpoint: Endpoint) -> None:
        self._lake, self._session, self._endpoint = lake, session, endpoint
        # A killed run has no manifest, but each answer in it is whole.
        self._kept = {name: run for run in runs(lake, ANSWERS) for name in run.page_names()}
        self._run: Run | None = None
        self._starting, self._fuse = threading.Lock(), Fuse(MAX_FAILURES_IN_A_ROW)

    def input_hash(self, kind: str, charity: Charity, evaluation: Evaluation) -> str:
        return digest(self._request(kind, Briefing(charity.ein, evaluation)), charity.ein)

    def write(self, kind: str, charity: Charity, evaluation: Evaluation) -> Narrative:
        """Only an answer that does not fit the schema is asked for again. A false one is judged as it stands."""
        briefing, key = Briefing(charity.ein, evaluation), self.input_hash(kind, charity, evaluation)
        request, doubts = self._request(kind, briefing), evaluation.doubts * (kind == "baseline")
        for attempt in range(1, ATTEMPTS + 1):
            page = self._answer(
                f"{key}-{charity.generation}-{attempt}", request, ein=dashed(charity.ein), narrative=kind
            )
            try:
                content = SHAPES[kind].model_validate_json(_content(page)).model_dump()
            except ValidationError as error:
                first = error.errors(include_input=False)[0]
                problem = f"{'.'.join(map(str, first['loc']))[:80]} {first['msg']}".strip()
            else:
                return Narrative(self._endpoint.model, key, content, [*doubts, *judge(content, briefing)])
        issue = Issue("error", "schema", f"none of {ATTEMPTS} answers fitted the schema; the last: {problem}")
        return Narrative(self._endpoint.model, key, None, [issue])

    def _request(self, kind: str, briefing: Briefing) -> dict[str, Any]:
        schema = {"name": kind, "strict": True, "schema": _schema(kind)}
        return {
            "model": self._endpoint.model,
            "messages": briefing.messages(kind),
            "temperature": TEMPERATURE,
            "max_tokens": MAX_TOKENS[kind],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }

    def _answer(self, name: str, request: Mapping[str, Any], **about: str) -> Page:
        if name in self._kept:
            return self._kept[name].get(name)
        key = self._endpoint.api_key
        reply = self._fuse.call(
            lambda: self._session.post(
                f"{self._endpoint.base_url.rstrip('/')}/chat/completions",
                json=request,
                headers={"Authorization": f"Bearer {key}"} if key else {},
                max_bytes=MAX_BYTES,
                check=_content,
            )
        )
        with self._starting:
            run = self._run = self._run or Run.start(self._lake, ANSWERS)
        run.add(name, noted(reply, model=self._endpoint.model, **about))
        return reply

    def close(self) -> None:
        if self._run:
            self._run.finish(Manifest(True, "", self._run.page_names()))


def _content(reply: Page) -> str:
    try:
        content = json_with("choices", reply)[0]["message"]["content"]
    except (LookupError, TypeError):
        raise RefusedError("Expected a chat completion, but its choices have no message. Check the address.") from None
    return content.strip().removeprefix("```json").removesuffix("```") if isinstance(content, str) else ""


@contextmanager
def writer(lake: Lake, endpoint: Endpoint | None, workers: int, mirror: str | None) -> Iterator[Writer | None]:
    if endpoint is None:
        yield None
        return
    chosen, host = settings.load(lake.home, CHARITIES, "evaluations"), addresses.parse(endpoint.base_url).host
    hosts = {host: chosen.hosts.get(host, Host(workers))}
    with Session(hosts, lake.home.folder("locks"), mirror=mirror, ca_bundle=chosen.ca_bundle, attempts=3) as session:
        opened = Writer(lake, session, endpoint)
        try:
            yield opened
        finally:
            opened.close()
