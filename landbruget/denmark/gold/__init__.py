"""The gold models: a declaration and a query for each table."""

from landbruget.denmark.gold import (
    company_environment,
    field_environment,
    field_properties,
    field_property_coverage,
    field_soil,
)

MODELS = (
    field_environment.MODEL,
    field_properties.MODEL,
    field_property_coverage.MODEL,
    field_soil.MODEL,
    company_environment.MODEL,
)
