"""Shapefile, GeoPackage and FlatGeobuf, through GDAL.

GDAL chooses its driver by content, and some drivers follow references to other files or the network. So it is
given only files that begin as their suffix promises, as links under plain names in a folder of their own.
"""

import re
import struct
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers.crs import crs_name
from landbruget.readers.layers import BATCH_ROWS, Layer, typed_rows
from landbruget.readers.rings import with_holes
from landbruget.readers.sidecars import sidecars
from landbruget.readers.strings import rewrite, shortest, stated_encoding, text
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

FORMATS = {
    ".shp": ("a shapefile", rb"\x00\x00\x27\x0a"),
    ".gpkg": ("a GeoPackage", rb"(?s)SQLite format 3\x00.{52}GP"),
    ".fgb": ("FlatGeobuf", rb"(?s)fgb\x03fgb.{4}\x00"),
}
# The language drivers of a .dbf that mean none or Windows-1252, which programs write whatever the bytes are.
USUAL_DRIVERS = (b"\x00", b"\x03", b"\x57", b"\x58", b"\x59")
EXACT_BELOW = 2**53
# Every byte is one character in this encoding, so the bytes can be had back.
AS_BYTES = "ISO-8859-1"
# GeoPackage marks a layer without a system by these made-up ones.
UNDEFINED = re.compile(r"Undefined (geographic |cartesian )?SRS", re.IGNORECASE)

# GDAL corrects this itself, and its notice would name a scratch file.
warnings.filterwarnings("ignore", ".*linked-layer.* invalid winding order", RuntimeWarning)


def gdal_layers(path: Path, *, typed: bool) -> list[Layer]:
    """List a file's layers."""
    import pyogrio  # It brings GeoPandas along, which the other formats need not wait for.

    suffix = path.suffix.lower()
    expected, magic = FORMATS[suffix]
    if not re.match(magic, _head(path)):
        raise ReadError(f"Expected {expected}, but the file begins as something else. Export it again.")
    files = sidecars(path) | {suffix: path}
    if suffix == ".shp":
        _check_shapefile(files)
    with _linked(files, suffix) as link:
        found = pyogrio.list_layers(link)
    return [
        Layer(name if name != link.stem else path.stem, partial(_batches, files, suffix, name, typed) if kind else None)
        for name, kind in found
    ]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def _check_shapefile(files: Mapping[str, Path]) -> None:
    """Refuse a truncated or incomplete shapefile, of which GDAL would silently read a part."""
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
            if ending != ".cpg":  # GDAL knows fewer of its spellings than `_encoding` does.
                Path(folder, f"linked-layer{ending}").symlink_to(file.resolve())
        try:
            yield Path(folder, f"linked-layer{suffix}")
        except (DataSourceError, DataLayerError, OSError, UnicodeError, pa.ArrowException) as error:
            seen = str(error).replace(f"{folder}/linked-layer", files[suffix].stem)[:200]
            raise ReadError(f"Expected {FORMATS[suffix][0]}, but it is damaged ({seen}). Export it again.") from None


def _batches(files: Mapping[str, Path], suffix: str, layer: str, typed: bool) -> Iterator[Records]:
    import pyogrio

    undecoded, encoding = _encoding(files) if suffix == ".shp" else (False, None)
    options = {"encoding": AS_BYTES if undecoded else None, "batch_size": BATCH_ROWS, "use_pyarrow": True}
    with _linked(files, suffix) as link, pyogrio.open_arrow(link, layer, return_fids=True, **options) as opened:
        meta, reader = opened
        crs = crs_name(meta["crs"]) if meta["crs"] and not UNDEFINED.search(meta["crs"]) else None
        names = reader.schema.names
        names = _recoded(pa.array(names), encoding).to_pylist() if undecoded else names
        rows = 0
        for batch in reader:
            rows += len(batch)
            fids, *values, geometry = batch.columns
            values = [_recoded(column, encoding) for column in values] if undecoded else values
            if suffix == ".shp":
                values = [_unrounded(column, files[".dbf"], place, fids) for place, column in enumerate(values)]
                geometry = with_holes(geometry.cast(pa.binary()))
            columns = list(zip(names[1:-1], values, strict=True))
            if suffix == ".gpkg" and names[0] != "fid":
                columns.insert(0, (names[0], fids))  # GeoPackage made an attribute its row number.
            yield Records(typed_rows(columns, fids, geometry, crs, typed=typed), crs)
        # FlatGeobuf that is cut between two features reads without complaint.
        if suffix == ".fgb" and rows < (promised := pyogrio.read_info(link)["features"]):
            raise ReadError(f"The file should have {promised:,} features, but has {rows:,}. Copy it again.")


def _encoding(files: Mapping[str, Path]) -> tuple[bool, str | None]:
    """Whether a shapefile's text is decoded here rather than by GDAL, and the codec if the file states one.

    The .cpg comes first, then GeoServer's .cst, and then the language driver in the .dbf, which GDAL looks up.
    """
    import pyogrio

    for label in (_head(files[suffix]) for suffix in (".cpg", ".cst") if suffix in files):
        with suppress(LookupError, ValueError):
            return True, stated_encoding(label.decode("utf-8-sig").strip())
    if _head(files[".dbf"])[29:30] in USUAL_DRIVERS:
        return True, None
    with _linked(files, ".shp") as link:
        return pyogrio.read_info(link)["encoding"] != "UTF-8", None


def _recoded(values: pa.Array, encoding: str | None) -> pa.Array:
    def recode(distinct: list[str]) -> list[str]:
        return text(pa.array([value.encode(AS_BYTES) for value in distinct]), encoding).to_pylist()

    if not pa.types.is_string(values.type):
        return values
    return rewrite(values, pc.invert(pc.string_is_ascii(values)), recode)


def _unrounded(values: pa.Array, dbf: Path, place: int, rows: pa.Array) -> pa.Array:
    """GDAL reads a number field of over 18 digits as a double. Long integers are taken from the .dbf as text."""
    if (
        not pa.types.is_floating(values.type)
        or not pc.any(pc.greater_equal(pc.abs(values), float(EXACT_BELOW))).as_py()
    ):
        return values
    data = np.memmap(dbf, np.uint8, "r")
    header_size, row_size = struct.unpack("<HH", data[8:12].tobytes())
    *before, width = data[48 : 49 + 32 * place : 32].tolist()  # Each field's descriptor has its width at byte 16.
    starts = header_size + 1 + sum(before) + row_size * rows.to_numpy()
    cells = [data[start : start + width].tobytes().decode(AS_BYTES).strip() for start in starts]
    exact = pc.struct_field(pc.extract_regex(pa.array(cells), r"^(?P<whole>-?\d+)(?:\.0*)?$"), "whole")
    return pc.coalesce(exact, shortest(values))
