"""The folder that holds the lakes, the settings and the embedded Prefect database."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

HOME_VARIABLE = "LANDBRUGET_HOME"
DEMO_FILE = "demo.csv"
"""The only file that the demo's home takes from an inbox, since any other may be real."""


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls, *, demo: bool = False) -> "Home":
        """`LANDBRUGET_HOME` if it is set; otherwise the demo and real data each have their own folder."""
        if chosen := os.environ.get(HOME_VARIABLE):
            return cls(Path(chosen).expanduser().resolve())
        return cls(user_data_path("landbruget-demo" if demo else "landbruget", appauthor=False))

    @property
    def demo_file(self) -> Path:
        """Holds the demo's size and seed. Its presence marks everything in the home as synthetic."""
        return self.path / "demo.json"

    @property
    def synthetic(self) -> bool:
        return self.demo_file.exists()

    @property
    def settings_file(self) -> Path:
        return self.path / "settings.toml"

    @property
    def lakes(self) -> Path:
        return self.path / "lakes"

    @property
    def inbox(self) -> Path:
        """Has a folder for each source whose files the operator supplies."""
        return self.path / "inbox"

    def folder(self, name: str) -> Path:
        """A folder in the home, created on demand. The home is its owner's alone, since bronze is private."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.path / name
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path
