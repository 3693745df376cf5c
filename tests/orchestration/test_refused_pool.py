import httpx
import pytest

from deployments.register import refusal_explained
from landbruget.runtime.errors import LandbrugetError


def test_a_plan_that_refuses_the_pool_is_passed_on_in_plain_words():
    said = {"detail": "Your plan does not support hybrid or push work pools."}
    response = httpx.Response(403, json=said, request=httpx.Request("POST", "http://127.0.0.1/work_pools/"))
    with pytest.raises(LandbrugetError, match=r"does not support hybrid.*paid plan"), refusal_explained():
        response.raise_for_status()
