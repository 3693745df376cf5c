"""What rollbacks have withdrawn and hold. The catalog records it, and notes beside bronze outlive the catalog."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from landbruget.lake.stores import Store
from landbruget.lake.versions import State
from landbruget.runtime import duck

Entry = tuple[str, str]
"""A table with a withdrawn run, or a held source with none."""
TABLE = "landbruget_rolled_back"
NOTES = "rolled_back"


def entries(state: State) -> frozenset[Entry]:
    """Return a state's withdrawn runs and held sources as one set."""
    return state.withdrawn | {(source, "") for source in state.held}


def recorded(con: duck.Connection) -> State:
    """Read the entries from the catalog."""
    return _state(duck.rows_if_any(con, f"SELECT name, run FROM catalog.{TABLE}"))


def record(con: duck.Connection, rows: Collection[Entry]) -> None:
    """Replace the entries in the catalog."""
    con.execute(f"CREATE OR REPLACE TABLE catalog.{TABLE} (name VARCHAR, run VARCHAR)")
    if rows:
        values = ", ".join(f"({duck.literal(name)}, {duck.literal(run)})" for name, run in rows)
        con.execute(f"INSERT INTO catalog.{TABLE} VALUES {values}")


def with_notes(state: State, store: Store) -> State:
    """Add the notes to what a catalog records, since it may have been lost or restored from an older backup."""
    keys = (file.key.split("/")[1:] for file in store.files(NOTES) if not file.key.endswith(".draft"))
    both = _state(entries(state) | {(name, "/".join(run)) for name, *run in keys})
    return replace(state, withdrawn=both.withdrawn, held=both.held)


def note(store: Store, added: Iterable[Entry]) -> None:
    """Write a file for each entry, so that two machines cannot overwrite each other's."""
    for entry in added:
        store.write(_key(entry), b"")


def forget(store: Store, removed: Iterable[Entry]) -> None:
    """Delete the entries' files."""
    for entry in removed:
        store.delete(_key(entry))


def _key(entry: Entry) -> str:
    return "/".join(filter(None, (NOTES, *entry)))


def _state(rows: Collection[Entry]) -> State:
    withdrawn, held = (row for row in rows if row[1]), (name for name, run in rows if not run)
    return State(withdrawn=frozenset(withdrawn), held=frozenset(held))
