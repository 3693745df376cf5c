"""Reads one stored response with the reader for its format."""

from dataclasses import replace

from landbruget.readers.esri import read_esri
from landbruget.readers.geojson import read_geojson
from landbruget.readers.gml import read_gml
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Page, Records

READERS = {"gml": read_gml, "geojson": read_geojson, "esri": read_esri}


def read_page(page: Page) -> Records:
    """Read a page. Its coordinate system is the one that the body shows, or else the one that was asked for."""
    if page.format not in READERS:
        raise ReadError(f"Expected a page in one of {', '.join(READERS)}, but its format is {page.format!r}.")
    try:
        records = READERS[page.format](page.body)
    except ReadError as error:
        raise ReadError(f"{page.request}: {error}") from None
    return replace(records, crs=records.crs or page.crs)
