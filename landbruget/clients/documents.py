"""Checks that a reply is the JSON document that was asked for."""

from typing import Any

import orjson

from landbruget.clients.replies import BrokenError, describe
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Page


def json_with(key: str, page: Page) -> Any:
    """The value of `key` in the page's JSON object."""
    try:
        return orjson.loads(decode(page.body))[key]
    except (orjson.JSONDecodeError, ReadError, KeyError, TypeError):
        raise BrokenError(
            f'Expected whole JSON with "{key}", but got {describe(page.body)}. Check the address, or run again later.'
        ) from None
