"""The warning that is shown when data of unknown licence is exported, uploaded or published."""

from collections.abc import Iterable

from landbruget.lake.versions import State
from landbruget.schema.datasets import Dataset
from landbruget.schema.sources import UNKNOWN_LICENCE


def licence_caution(dataset: Dataset, state: State, tables: Iterable[str]) -> str | None:
    """Return a line that names the loaded sources of unknown licence behind the tables, if there are any."""
    unknown = {
        source.name
        for name in tables
        for source in dataset.origins(name)
        if source.licence.name == UNKNOWN_LICENCE.name and any(state.of(table.name) for table in source.tables)
    }
    if not unknown:
        return None
    return f"This holds data of unknown licence. Ask the publisher before you pass it on: {', '.join(sorted(unknown))}."
