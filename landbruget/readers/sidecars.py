"""Which other files belong to a map file. It goes by their names alone, and so is quick to import."""

from collections.abc import Iterable
from pathlib import Path, PurePath

SIDECARS = {".shp": (".shx", ".dbf", ".prj", ".cpg", ".cst"), ".gpkg": (".gpkg-wal",)}
BESIDE = (".shp.xml", ".sbn", ".sbx", ".qix", ".qmd", ".qml", ".qpj", ".gfs", ".xsd", ".gpkg-shm")
"""What GIS programs leave beside a map: indexes, styles and metadata."""


def sidecars(path: Path) -> dict[str, Path]:
    """Return the files that belong to `path`, by suffix. Windows ignores case, so archives mix it."""
    wanted = {f"{path.stem}{suffix}".lower(): suffix for suffix in SIDECARS.get(path.suffix.lower(), ())}
    beside = sorted(path.parent.iterdir(), key=lambda other: other.stem == path.stem) if wanted else []
    return {wanted[other.name.lower()]: other for other in beside if other.name.lower() in wanted}


def companions(path: Path) -> list[Path]:
    """Return the files beside `path` that `read_file` needs with it."""
    return sorted(sidecars(path).values())


def names_beside(maps: Iterable[PurePath]) -> set[str]:
    """Return the paths, in lower case, that the other files of these maps would have."""
    return {
        f"{path.parent / path.stem}{ending}".lower()
        for path in maps
        for ending in (*SIDECARS.get(path.suffix.lower(), ()), *BESIDE)
    }


def is_metadata(path: Path) -> bool:
    """True for ArcGIS's `.shp.xml`, which would otherwise pass for GML."""
    return path.name.lower().endswith(".shp.xml")
