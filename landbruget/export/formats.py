"""The formats by name, apart from their writers so that the command line starts quickly."""

from enum import StrEnum


class Format(StrEnum):
    """Each value is also its files' suffix."""

    PARQUET = "parquet"
    GPKG = "gpkg"
    CSV = "csv"
    XLSX = "xlsx"
    PMTILES = "pmtiles"
    JSON = "json"
