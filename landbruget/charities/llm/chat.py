"""A client of any OpenAI-compatible endpoint. Each answer goes to bronze at once, and is not asked for again."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from landbruget.charities.circuit_breaker import CircuitBreaker
from landbruget.charities.hashes import digest
from landbruget.clients import addresses
from landbruget.clients.http import HttpSession
from landbruget.clients.replies import json_with, noted
from landbruget.engine import settings
from landbruget.lake.bronze import Manifest, Run, runs
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError, RefusedError, UsageError
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import Host, Page, Reply, Session
from landbruget.schema.sources import Credential

WRITER = Credential("llm", ("base_url", "model", "api_key"))
JUDGE = Credential("judge", WRITER.secrets)
ANSWERS = "model_answers"
MAX_BYTES = 2**20
MAX_FAILURES_IN_A_ROW = 5
REASONING_TOKENS = 16_000
"""Added to the limit of a model that asks for `max_completion_tokens`, since its reasoning counts against it."""


class Shape(BaseModel):
    """The base of the schemas that a model's answers must fit."""

    model_config = ConfigDict(extra="forbid", strict=True)


S = TypeVar("S", bound=Shape)


@dataclass(frozen=True)
class Endpoint:
    """Where a model answers, as its credential says."""

    base_url: str = field(repr=False)
    """Empty for a judge that is an entailment model on this machine."""
    model: str
    api_key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        url = addresses.parse(self.base_url) if self.base_url else None
        if self.api_key and url and url.scheme != "https" and not addresses.is_loopback(url):
            raise UsageError(f"The model's key would travel unencrypted to {url.host}. Use an https:// address.")


@cache
def _schema(shape: type[Shape]) -> dict[str, Any]:
    return {"name": shape.__name__.lower(), "strict": True, "schema": shape.model_json_schema()}


class _UnsupportedError(RefusedError):
    """The model does not take one of the request's parameters."""


class Chat:
    """One model, with its stored answers. Safe from many threads."""

    def __init__(self, lake: Lake, session: Session, endpoint: Endpoint) -> None:
        self.model, self.identity = endpoint.model, digest(endpoint.base_url, endpoint.model)
        self._lake, self._session, self._endpoint = lake, session, endpoint
        # A killed run has no manifest, but each answer in it is whole.
        self._kept = {name: run for run in runs(lake, ANSWERS) for name in run.page_names()}
        self._run: Run | None = None
        self._storing, self._fuse = threading.Lock(), CircuitBreaker(MAX_FAILURES_IN_A_ROW)
        self._unsupported: set[str] = set()

    def request(self, shape: type[Shape], task: str, data: object, tokens: int, temperature: float) -> dict[str, Any]:
        """Build a request. Whatever came from a source or a model goes in `data`, as JSON, and never in the task."""
        return {
            "model": self.model,
            "messages": [{"role": "system", "content": task}, {"role": "user", "content": orjson.dumps(data).decode()}],
            "temperature": temperature,
            "max_tokens": tokens,
            "response_format": {"type": "json_schema", "json_schema": _schema(shape)},
        }

    def ask(self, shape: type[S], task: str, data: object, tokens: int) -> S | None:
        """Return the answer to a question, or None if it does not fit the shape. Only one that fits is kept."""

        def parsed(text: str) -> S | None:
            try:
                return shape.model_validate_json(text)
            except ValidationError:
                return None

        request = self.request(shape, task, data, tokens, 0)
        return parsed(self.answer(digest(request, self.identity), request, keep=parsed))

    def answer(
        self, name: str, request: Mapping[str, Any], keep: Callable[[str], object] | None = None, **about: str
    ) -> str:
        """Return the text stored under `name`, or else ask for it, and store it unless `keep` says no."""
        if name in self._kept:
            return _content(self._kept[name].get(name))
        reply = self._fuse.call(lambda: self._post(request))
        text = _content(reply)
        if not text and json_with("choices", reply)[0].get("finish_reason") == "length":
            raise LandbrugetError(f"{self.model} reached its limit of tokens before it answered. Use another model.")
        with self._storing:
            if name not in self._kept and (not keep or keep(text)):
                self._run = self._run or Run.start(self._lake, ANSWERS)
                self._run.add(name, noted(reply, model=self.model, **about))
                self._kept[name] = self._run
        return text

    def _post(self, request: Mapping[str, Any]) -> Reply:
        """Send a request. A parameter that the model refuses is renamed or left out for the rest of the run."""
        key, sent = self._endpoint.api_key, dict(request)
        if "temperature" in self._unsupported:
            del sent["temperature"]
        if "max_tokens" in self._unsupported:
            sent["max_completion_tokens"] = sent.pop("max_tokens") + REASONING_TOKENS

        def explain(reply: Reply) -> None:
            named = {name for name in ("max_tokens", "temperature") if name in sent and name.encode() in reply.body}
            if reply.status == 400 and b"support" in reply.body and named:
                self._unsupported |= named
                raise _UnsupportedError

        try:
            return self._session.post(
                f"{self._endpoint.base_url.rstrip('/')}/chat/completions",
                json=sent,
                headers={"Authorization": f"Bearer {key}"} if key else {},
                max_bytes=MAX_BYTES,
                check=_content,
                explain=explain,
            )
        except _UnsupportedError:
            return self._post(request)

    def close(self) -> None:
        """Finish the bronze run, if any answer was stored."""
        if self._run:
            self._run.finish(Manifest(True, "", self._run.page_names()))


def _content(reply: Page) -> str:
    try:
        content = json_with("choices", reply)[0]["message"]["content"]
    except (LookupError, TypeError):
        raise RefusedError("Expected a chat completion, but its choices have no message. Check the address.") from None
    return content.strip().removeprefix("```json").removesuffix("```") if isinstance(content, str) else ""


@contextmanager
def open_chat(
    dataset: Dataset, lake: Lake, endpoint: Endpoint | None, workers: int, mirror: str | None
) -> Iterator[Chat | None]:
    """Connect to a model, under the dataset's settings for its host. With no endpoint it gives None."""
    if endpoint is None:
        yield None
        return
    chosen, host = settings.load(lake.home, dataset, "evaluations"), addresses.parse(endpoint.base_url).host
    hosts = {host: chosen.hosts.get(host, Host(workers))}
    with HttpSession(
        hosts, lake.home.folder("locks"), mirror=mirror, ca_bundle=chosen.ca_bundle, attempts=3
    ) as session:
        chat = Chat(lake, session, endpoint)
        try:
            yield chat
        finally:
            chat.close()
