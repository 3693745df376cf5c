"""The handle on running replicas, whether they are in this process or another."""

import json
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

from landbruget.runtime.errors import UsageError


@dataclass(frozen=True)
class Replicas:
    url: str

    def mirror(self, real_url: str) -> str:
        """Where the replica of a real endpoint answers."""
        return f"{self.url}/{real_url.partition('://')[2]}"

    def fault(self, kind: str, **settings: Any) -> None:
        """For instance `fault("status", status=429, layer="dai:status_bnbo", times=2)`. See `Fault`."""
        self._call("POST", "/_faults", kind=kind, **settings)

    def clear_faults(self) -> None:
        """Also lets stalled requests go on."""
        self._call("DELETE", "/_faults")

    def drop_last(self, layer: str, rows: int) -> None:
        self._call("POST", "/_edits/drop_last", layer=layer, rows=rows)

    def change(self, layer: str, attribute: str, value: Any, rows: int = 1) -> None:
        """Set an attribute, by its wire name, in the first `rows` rows."""
        self._call("POST", "/_edits/change", layer=layer, attribute=attribute, value=value, rows=rows)

    def requests(self, **wanted: Any) -> list[dict[str, Any]]:
        """The log, oldest first; for instance only `layer="dai:status_bnbo", asks="page"`."""
        log = self._call("GET", "/_requests")
        return [entry for entry in log if all(entry[name] == value for name, value in wanted.items())]

    def clear_requests(self) -> None:
        self._call("DELETE", "/_requests")

    def reset(self) -> None:
        """No faults, no edits and an empty log."""
        self.clear_faults()
        self._call("DELETE", "/_edits")
        self.clear_requests()

    def _call(self, method: str, path: str, **order: Any) -> Any:
        with closing(HTTPConnection(self.url.removeprefix("http://"))) as connection:
            connection.request(method, path, json.dumps(order), {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.load(response)
        if response.status != 200:
            raise UsageError(answer["error"])
        return answer
