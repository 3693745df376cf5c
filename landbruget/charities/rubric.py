"""The rubric, which is data."""

import tomllib
from pathlib import Path
from typing import Any

RUBRIC: dict[str, Any] = tomllib.loads(Path(__file__).with_name("rubric.toml").read_text(encoding="utf-8"))
