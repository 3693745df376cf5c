"""A charity's record as JSON. Records of an earlier format are upgraded as they are read."""

from functools import cache

import orjson
from pydantic import TypeAdapter

from landbruget.charities.evaluations.records import Charity
from landbruget.charities.evaluations.upgrade import upgrade


@cache
def _adapter() -> TypeAdapter[Charity]:
    return TypeAdapter(Charity)


def encode(charity: Charity) -> bytes:
    """Return the record as bronze stores it."""
    return _adapter().dump_json(charity)


def decode(body: bytes | str) -> Charity:
    """Read a stored record of any format."""
    stored = orjson.loads(body)
    charity = _adapter().validate_python(stored)
    if "format" not in stored:
        upgrade(charity)
    return charity
