import random
from urllib.parse import quote

import pytest

from landbruget.clients.redaction import Secrets


@pytest.mark.parametrize("secret", ["demo-key-5f0c2e9a71d4", "a!a@a#a$a%", "!@#$%^&*()"])
def test_every_echo_in_a_large_response_is_blanked_wherever_it_stands(secret):
    known, draw = Secrets(), random.Random(1)
    known.learn("apiKey", secret)
    echoes = [secret.encode(), quote(secret, safe="").encode(), quote(quote(secret, safe=""), safe="").encode()]
    between = [
        b" " + draw.choice([b"a ", b"5f0c2e9a71d4 ", b". "]) * draw.choice([0, 9, 700, 2500]) for _ in range(300)
    ]
    sent = b"".join(draw.choice(echoes) + text for text in between) + echoes[0]
    assert known.blank(sent) == b"".join(b"REDACTED" + text for text in between) + b"REDACTED"
