"""One source's conversation with its servers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

from landbruget.schema.feeds import Host


class Session:
    def __init__(
        self,
        hosts: Mapping[str, Host],
        locks: Path,
        *,
        secret_query: Mapping[str, str] = {},
        secret_host: str | None = None,
        mirror: str | None = None,
        ca_bundle: Path | None = None,
        legacy_renegotiation: bool = False,
        attempts: int = 6,
        backoff_seconds: float = 0.5,
    ) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        raise NotImplementedError
