"""What the checks for impossible rows share: how far off a row must be, and the land that each firm declared."""

from pathlib import Path

from landbruget.schema.models import Sql

FIELDS = "silver.fields"
DOUBT_MACROS = Sql.read(Path(__file__).with_suffix(".sql"))
"""A model with this step has `FIELDS` as an input."""
