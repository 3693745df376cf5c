"""Separates the fields that count in a firm's sums from doubtful ones, and lists the firms that may lack a field."""

from landbruget.schema.models import Sql

FIELDS = "sound_fields"
SOUND_FIELDS = Sql("""
    CREATE TEMP VIEW sound_fields AS FROM gold.field_environment WHERE cvr_valid AND outline_is_doubtful IS NOT TRUE;
    CREATE TEMP VIEW doubtful_fields AS FROM gold.field_environment WHERE cvr_valid AND outline_is_doubtful;
    CREATE TEMP TABLE firms_lacking_fields AS SELECT *, true AS lacks_field FROM (
        SELECT year, cvr FROM lost.fields WHERE cvr <> ''
        UNION SELECT year, cvr FROM doubtful_fields
        UNION SELECT year, cvr FROM (SELECT DISTINCT year, cvr FROM sound_fields)
        WHERE may_lack('silver.fields', 'cvr', cvr, in_year := year))""")
"""A model with this step has `gold.field_environment` and `silver.fields` as inputs."""
