"""Writes GeoPackage and GeoJSON files through GDAL, for exports and the overlay command."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def write_map(rows: Any, path: Path, layer: str, driver: str, **options: Any) -> None:
    """Write an Arrow table or stream as one layer. `options` go to `pyogrio.write_arrow`. A failure is an OSError."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    # pyogrio takes a `!` in a path for the end of an archive's name, so it is given a path of our own choosing.
    with TemporaryDirectory(prefix="landbruget-") as folder:
        (link := Path(folder) / "out").symlink_to(path.parent.resolve())
        try:
            pyogrio.write_arrow(rows, link / path.name, layer, driver, **options)
        except (DataLayerError, DataSourceError) as error:
            raise OSError(f"Nothing was written, since {path.name} failed: {error}") from None
