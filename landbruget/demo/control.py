"""The client that controls running replicas over HTTP: it injects faults, edits rows and reads the request log."""

import json
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

from landbruget.runtime.errors import UsageError


@dataclass(frozen=True)
class Replicas:
    """A handle on the replica server at `url`, which may run in this process or another."""

    url: str

    def mirror(self, real_url: str) -> str:
        """Return the URL of the replica of a real endpoint."""
        return f"{self.url}/{real_url.partition('://')[2]}"

    def fault(self, kind: str, **settings: Any) -> None:
        """Inject a `Fault`, as in `fault("status", status=429, layer="dai:status_bnbo", times=2)`."""
        self._call("POST", "/_faults", kind=kind, **settings)

    def clear_faults(self) -> None:
        """Remove every fault, and release stalled requests."""
        self._call("DELETE", "/_faults")

    def drop_last(self, layer: str, rows: int) -> None:
        """Remove the last `rows` rows of a layer."""
        self._call("POST", "/_edits/drop_last", layer=layer, rows=rows)

    def change(self, layer: str, attribute: str, value: Any, rows: int = 1) -> None:
        """Set an attribute, by its wire name, in the first `rows` rows."""
        self._call("POST", "/_edits/change", layer=layer, attribute=attribute, value=value, rows=rows)

    def requests(self, **filters: Any) -> list[dict[str, Any]]:
        """Return the logged requests, oldest first, filtered as in `layer="dai:status_bnbo", asks="page"`."""
        log = self._call("GET", "/_requests")
        return [entry for entry in log if all(entry[name] == value for name, value in filters.items())]

    def clear_requests(self) -> None:
        """Empty the request log."""
        self._call("DELETE", "/_requests")

    def reset(self) -> None:
        """Remove all faults and edits, and empty the log."""
        self.clear_faults()
        self._call("DELETE", "/_edits")
        self.clear_requests()

    def _call(self, method: str, path: str, **body: Any) -> Any:
        with closing(HTTPConnection(self.url.removeprefix("http://"))) as connection:
            connection.request(method, path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.load(response)
        if response.status != 200:
            raise UsageError(answer["error"])
        return answer
