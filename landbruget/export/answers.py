"""Saves a query's result as a workbook, which also states the query and the snapshot."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from landbruget.export.attribution import SYNTHETIC
from landbruget.export.delivery import deliver, refuse_overwriting
from landbruget.export.workbook import Book
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.stores import Folder
from landbruget.query.own_files import OwnFile
from landbruget.query.sql import When, is_whole_number, run_query, stream_rows
from landbruget.runtime.errors import UsageError

CELL_TYPES = {
    **dict.fromkeys(("float", "double", "decimal"), "DOUBLE"),
    **{name: name.upper() for name in ("boolean", "date", "timestamp")},
}
CAUTION = (
    "An empty value is unknown, not zero. Unlike an export, a query may hold personal data, "
    "and `landbruget sources` has the licences."
)


def save_answer(
    lake: Lake, query: str, as_of: When, path: Path, *, overwrite: bool, files: Sequence[OwnFile] = ()
) -> int:
    """Run a query, write its result to an .xlsx file, and return the number of rows."""
    folder, history, synthetic = Folder(path.parent), VersionHistory.of(lake), lake.home.synthetic
    refuse_overwriting(folder, [path.name], overwrite=overwrite)
    snapshot = history.latest if as_of is None else history.snapshot(as_of)
    with (
        run_query(lake.home, lake.name, query, snapshot, files) as result,
        TemporaryDirectory(prefix="landbruget-") as scratch,
    ):
        cells = (
            f"#{n}" if is_whole_number(kind) else f"#{n}::{CELL_TYPES.get(kind.id, 'VARCHAR')}"
            for n, kind in enumerate(result.types, 1)
        )
        rows, staged = stream_rows(result.project(", ".join(cells))), Path(scratch, "staged")
        staged.mkdir()
        book = Book(staged / path.name, Path(scratch))
        count = book.add_sheet("SYNTHETIC " * synthetic + "answer", result.columns, rows, of="The answer")
        if next(rows, None):
            raise UsageError(f"The answer has more than a sheet's {count:,} rows. Ask for fewer, or use --format csv.")
        origin = [f"From landbruget, as of {history.describe(snapshot)}:", query, *(file.summary for file in files)]
        book.close([*[SYNTHETIC] * synthetic, *origin, CAUTION])
        deliver(staged, folder, overwrite=overwrite)
    return count
