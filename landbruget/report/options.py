"""What the operator can choose about a site, and the content policy that follows from it."""

from dataclasses import dataclass
from pathlib import Path

import httpx

from landbruget.denmark import addresses
from landbruget.runtime.errors import UsageError

OPENFREEMAP = "https://tiles.openfreemap.org/styles/positron"


@dataclass(frozen=True)
class AddressLookup:
    """The service that the reader's browser asks for addresses. Every reader can see the token."""

    url: str = f"https://{addresses.HOST}"
    token: str = addresses.PUBLIC_TOKEN


@dataclass(frozen=True)
class Options:
    """By default a site has every year, and loads nothing from elsewhere."""

    years: tuple[int, ...] = ()
    base_map: Path | str | None = None
    """A PMTiles file to serve with the site, or the address of a hosted MapLibre style."""
    addresses: AddressLookup | None = None

    @property
    def hosts(self) -> dict[str, str]:
        """The other servers that the pages ask, by what they are asked for."""
        urls = {"base_map": self.base_map, "addresses": self.addresses and self.addresses.url}
        parsed = {use: httpx.URL(url) for use, url in urls.items() if isinstance(url, str)}
        return {use: f"{url.scheme}://{url.netloc.decode()}" for use, url in parsed.items()}

    @property
    def policy(self) -> str:
        """The content security policy. MapLibre starts its workers from a blob, and its stylesheet holds its icons."""
        allowed = " ".join(["'self'", *self.hosts.values()])
        return (
            f"default-src 'none'; script-src 'self'; style-src 'self'; connect-src {allowed}; "
            "img-src 'self' data: blob:; worker-src blob:; base-uri 'none'; form-action 'none'"
        )


def choose_base_map(given: str | None) -> Path | str | None:
    """Return the file or address that `--base-map` names, or raise UsageError."""
    if given is None or given.startswith(("https://", "http://")):
        return given
    if given == "openfreemap":
        return OPENFREEMAP
    if not (path := Path(given).expanduser()).is_file():
        raise UsageError(f"--base-map takes `openfreemap`, a style's address or a .pmtiles file, and {given} is none.")
    return path
