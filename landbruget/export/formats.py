"""The export formats. They are kept apart from their writers so that the command line starts quickly."""

from enum import StrEnum


class Format(StrEnum):
    """An export format. Its value is also the suffix of its files."""

    PARQUET = "parquet"
    GPKG = "gpkg"
    CSV = "csv"
    XLSX = "xlsx"
    PMTILES = "pmtiles"
    JSON = "json"
