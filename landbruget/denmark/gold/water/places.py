"""Finds the municipality of each place where water was sampled."""

from landbruget.denmark import forms
from landbruget.denmark.gold.zones import MUNICIPALITIES
from landbruget.geometry.overlay import Zones
from landbruget.geometry.proximity import Near
from landbruget.schema.columns import Code, Flag, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Sql, Step

MUNICIPALITY = (
    Code("municipality_code", doc="Where it was sampled, or `unknown` if no loaded border holds the place.", form=OWN),
    Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
)
IS_EXTRACT = Flag("is_extract", doc="The source is an extract, so there may be more than is counted here.")


def placed(table: str) -> tuple[Step, ...]:
    """Return the steps that make the view `placed`: the table with the columns of `MUNICIPALITY`."""
    return (
        Sql(f"""
            CREATE TEMP TABLE places AS
            SELECT *, row_number() OVER () AS base, ST_Point(easting_m, northing_m) AS geometry
            FROM (SELECT DISTINCT easting_m, northing_m FROM {table})"""),
        Near("holders", Zones("places", "base"), MUNICIPALITIES, radius_m=0),
        Sql(f"""
            CREATE TEMP VIEW placed AS
            SELECT sampled.*, coalesce(code, 'unknown') AS municipality_code, name AS municipality_name
            FROM {table} AS sampled
            LEFT JOIN (
                SELECT easting_m, northing_m, min(other) AS code FROM places JOIN holders USING (base) GROUP BY ALL
            ) USING (easting_m, northing_m)
            LEFT JOIN (SELECT code, name FROM silver.dagi WHERE {MUNICIPALITIES.where}) USING (code)"""),
    )
