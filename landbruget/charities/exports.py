"""The published evaluations as JSON files: an index, and one file for each charity."""

from pathlib import Path

import orjson

from landbruget.charities import CHARITIES, published
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.documents import DETAILS
from landbruget.charities.evaluations.tables import EVALUATIONS
from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.files import atomic_write
from landbruget.runtime.slots import slot
from landbruget.schema.results import Outcome, StepResult

INDEX = "charities.json"
SOURCE = "landbruget"


def export(lake: Lake, folder: Path | None = None) -> list[StepResult]:
    """Write the files from gold, whose gates have verified them. The index comes last, and names only whole files."""
    if not lake.state().of(published.TABLE.name):
        raise LandbrugetError("No charity has been evaluated yet. Start with `landbruget charities run`.")
    folder = folder or lake.home.folder("exports") / lake.name
    _refuse_foreign(folder, lake.home.synthetic)
    (folder / "charities").mkdir(parents=True, exist_ok=True)
    marks = {"synthetic": True} if lake.home.synthetic else {}
    index, changed = {}, False
    with slot(lake.folder("locks"), "export"):
        if not (folder / INDEX).exists():
            # It claims the folder, in case this first export is cut short.
            _write(folder / INDEX, {"source": SOURCE, **marks, "charities": []})
        for _, row in store.rows(lake, None, published.TABLE, columns="document"):
            document = {**marks, **orjson.loads(row["document"])}
            path = folder / "charities" / f"charity-{document['ein']}.json"
            changed |= _write(path, document)
            index[path] = {name: value for name, value in document.items() if name not in DETAILS}
        changed |= _write(folder / INDEX, {"source": SOURCE, **marks, "charities": [index[p] for p in sorted(index)]})
        for withdrawn in set(folder.glob("charities/charity-??-???????.json")) - set(index):
            withdrawn.unlink()
    return [
        StepResult("export", Outcome.PUBLISHED if changed else Outcome.UNCHANGED, rows=len(index), notes=(str(folder),))
    ]


def verify_and_export(lake: Lake, folder: Path | None = None) -> list[StepResult]:
    """Bring gold up to date and export it, for callers outside a flow."""
    refresh(lake)
    return export(lake, folder)


def refresh(lake: Lake) -> None:
    """Bring gold up to the newest decisions and code, so that nothing leaves which only an earlier release allowed."""
    if lake.state().of(EVALUATIONS.name):
        store.reread(lake)
        enrich(CHARITIES, lake)


def _refuse_foreign(folder: Path, synthetic: bool) -> None:
    """Refuse a folder with other files, since an export removes those of charities that are no longer published."""
    if not (folder / INDEX).exists():
        is_ours = not any(folder.glob("charities/charity-*.json"))
    else:
        try:
            index = orjson.loads((folder / INDEX).read_bytes())
            is_ours = (index["source"], index.get("synthetic", False)) == (SOURCE, synthetic)
        except (ValueError, LookupError, TypeError):
            is_ours = False
    if not is_ours:
        raise UsageError(f"{folder} holds charity files that this lake did not export. Choose another folder with -o.")


def _write(path: Path, document: object) -> bool:
    body = orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if path.exists() and path.read_bytes() == body:
        return False
    with atomic_write(path) as draft:
        draft.write_bytes(body)
    return True
