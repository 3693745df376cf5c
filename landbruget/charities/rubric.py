"""The rubric, which is data."""

import tomllib
from pathlib import Path
from typing import Any

RUBRIC: dict[str, Any] = tomllib.loads(Path(__file__).with_name("rubric.toml").read_text(encoding="utf-8"))
PLACES = sorted({*RUBRIC["donor_fit"]["places"], *RUBRIC["cost"]["conflict_zones"], *RUBRIC["fit"]["places"]})
"""Every place that the rubric names."""
