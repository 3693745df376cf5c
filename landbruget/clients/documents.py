"""Checks that a reply is the JSON document that was asked for."""

from typing import Any

from landbruget.clients.replies import json_object
from landbruget.runtime.errors import FetchError
from landbruget.schema.feeds import Page


def json_with(key: str, page: Page) -> Any:
    """The value of `key` in the page's JSON object."""
    if key not in (document := json_object(page)):
        raise FetchError(f'Expected JSON with "{key}", but saw other JSON. Check the address, or run again later.')
    return document[key]
