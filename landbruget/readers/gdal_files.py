"""Shapefile, GeoPackage and FlatGeobuf, through GDAL.

GDAL chooses its driver by content, and some drivers follow references to other files or the network. So it is
given only files that begin as their suffix promises, as links under plain names in a folder of their own.
"""

import re
import struct
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.crs import crs_name
from landbruget.readers.layers import BATCH_ROWS, Layer, typed_rows
from landbruget.readers.strings import rewrite, text
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

FORMATS = {
    ".shp": ("a shapefile", rb"\x00\x00\x27\x0a"),
    ".gpkg": ("a GeoPackage", rb"(?s)SQLite format 3\x00.{52}GP"),
    ".fgb": ("FlatGeobuf", rb"(?s)fgb\x03fgb.{4}\x00"),
}
SIDECARS = {".shp": (".shx", ".dbf", ".prj", ".cpg"), ".gpkg": (".gpkg-wal",)}
DOS_CODE_PAGE = re.compile(rb"(?<!\d)(437|850|865)(?!\d)")
# Every byte is one character in this encoding, so the bytes can be had back.
AS_BYTES = "ISO-8859-1"
# GeoPackage marks a layer without a system by these made-up ones.
UNDEFINED = re.compile(r"Undefined (geographic |cartesian )?SRS", re.IGNORECASE)

# GDAL corrects this itself, and its notice would name a scratch file.
warnings.filterwarnings("ignore", ".*linked-layer.* invalid winding order", RuntimeWarning)


def sidecars(path: Path) -> dict[str, Path]:
    """The files that belong to `path`, by suffix. Windows ignores case, so archives mix it."""
    wanted = {f"{path.stem}{suffix}".lower(): suffix for suffix in SIDECARS.get(path.suffix.lower(), ())}
    beside = sorted(path.parent.iterdir(), key=lambda other: other.stem == path.stem) if wanted else []
    return {wanted[other.name.lower()]: other for other in beside if other.name.lower() in wanted}


def gdal_layers(path: Path, *, typed: bool) -> list[Layer]:
    import pyogrio  # It brings GeoPandas along, which the other formats need not wait for.

    suffix = path.suffix.lower()
    expected, magic = FORMATS[suffix]
    if not re.match(magic, _head(path)):
        raise ReadError(f"Expected {expected}, but the file begins as something else. Export it again.")
    files = sidecars(path) | {suffix: path}
    if suffix == ".shp":
        _check_shapefile(files)
    with _linked(files, suffix) as link:
        names = [name for name, geometry in pyogrio.list_layers(link) if geometry]
    return [
        Layer(name if name != link.stem else path.stem, partial(_batches, files, suffix, name, typed)) for name in names
    ]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def _check_shapefile(files: Mapping[str, Path]) -> None:
    """GDAL reads what there is of a cut shapefile, which would lose rows without a word."""
    if missing := [suffix for suffix in (".shx", ".dbf") if suffix not in files]:
        raise ReadError(
            f"A shapefile is several files, but its {' and '.join(missing)} is missing. "
            "Keep them all in one folder or zip."
        )
    heads = {suffix: _head(files[suffix]).ljust(100, b"\0") for suffix in (".shp", ".shx", ".dbf")}
    rows, header_size, row_size = struct.unpack_from("<IHH", heads[".dbf"], 4)
    sizes = {suffix: 2 * int.from_bytes(heads[suffix][24:28]) for suffix in (".shp", ".shx")}
    for suffix, size in (sizes | {".dbf": header_size + rows * row_size}).items():
        if (seen := files[suffix].stat().st_size) < size:
            raise ReadError(f"The {suffix} should have {size:,} bytes, but has {seen:,}. Copy it again.")
    if (shapes := (sizes[".shx"] - 100) // 8) != rows:
        raise ReadError(f"The .shx has {shapes:,} shapes, but the .dbf has {rows:,} rows. Export them together.")


@contextmanager
def _linked(files: Mapping[str, Path], suffix: str) -> Iterator[Path]:
    from pyogrio.errors import DataLayerError, DataSourceError

    with TemporaryDirectory(prefix="landbruget-") as folder:
        for ending, file in files.items():
            Path(folder, f"linked-layer{ending}").symlink_to(file.resolve())
        try:
            yield Path(folder, f"linked-layer{suffix}")
        except (DataSourceError, DataLayerError, OSError, UnicodeError, pa.ArrowException) as error:
            seen = str(error).replace(f"{folder}/linked-layer", files[suffix].stem)[:200]
            raise ReadError(f"Expected {FORMATS[suffix][0]}, but it is damaged ({seen}). Export it again.") from None


def _batches(files: Mapping[str, Path], suffix: str, layer: str, typed: bool) -> Iterator[Records]:
    import pyogrio

    # A .cpg is often absent or left over from before a re-save, so only one that names a DOS page is believed.
    undecoded = suffix == ".shp" and not (".cpg" in files and DOS_CODE_PAGE.search(_head(files[".cpg"])))
    options = {"encoding": AS_BYTES if undecoded else None, "batch_size": BATCH_ROWS, "use_pyarrow": True}
    with _linked(files, suffix) as link, pyogrio.open_arrow(link, layer, return_fids=True, **options) as opened:
        meta, reader = opened
        crs = crs_name(meta["crs"]) if meta["crs"] and not UNDEFINED.search(meta["crs"]) else None
        names = reader.schema.names
        names = _recoded(pa.array(names)).to_pylist() if undecoded else names
        rows = 0
        for batch in reader:
            rows += len(batch)
            fids, *values, geometry = batch.columns
            columns = [
                (name, _recoded(column) if undecoded else column)
                for name, column in zip(names[1:-1], values, strict=True)
            ]
            if suffix == ".gpkg" and names[0] != "fid":
                columns.insert(0, (names[0], fids))  # GeoPackage made an attribute its row number.
            yield Records(typed_rows(columns, fids, geometry, typed=typed), crs)
        # FlatGeobuf that is cut between two features reads without complaint.
        if suffix == ".fgb" and rows < (promised := pyogrio.read_info(link)["features"]):
            raise ReadError(f"The file should have {promised:,} features, but has {rows:,}. Copy it again.")


def _recoded(values: pa.Array) -> pa.Array:
    def recode(distinct: list[str]) -> list[str]:
        return text(pa.array([value.encode(AS_BYTES) for value in distinct])).to_pylist()

    if not pa.types.is_string(values.type):
        return values
    return rewrite(values, pc.invert(pc.string_is_ascii(values)), recode)
