"""The hash by which a stage sees that its input has not changed."""

import hashlib

import orjson


def digest(*inputs: object) -> str:
    """Hash some values as JSON with sorted keys."""
    return hashlib.sha256(orjson.dumps(inputs, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]
