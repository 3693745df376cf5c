"""What the database records about the tables that uploads have made, and the refusals that follow from it."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace

from psycopg.types.json import Jsonb

from landbruget.lake.versions import Version
from landbruget.publish.layout import Layout, close, qualified
from landbruget.publish.session import Connection
from landbruget.runtime.errors import LandbrugetError

SCHEMA = "landbruget_private"
LEDGER = f"{SCHEMA}.uploads"


class UploadRefusedError(LandbrugetError):
    """The upload would destroy something that is not this lake's to replace."""


@dataclass(frozen=True)
class Origin:
    dataset: str
    lake_id: str
    snapshot: int
    synthetic: bool


@dataclass(frozen=True)
class Part:
    """One partition as it was uploaded."""

    file: str
    content: str
    rows: int
    covers: list[str]

    @classmethod
    def of(cls, version: Version, rows: int) -> "Part":
        itself = [f"{version.table} {version.partition}".strip()] if version.complete and not version.covers else []
        return cls(version.file, version.content, rows, version.covers + itself)


@dataclass(frozen=True)
class Entry:
    origin: Origin
    layout: Layout
    parts: dict[str, Part]


def read(pg: Connection) -> dict[str, Entry]:
    """The tables that are still the very ones that we made, with those of our columns that they still have.

    A `regclass` is the table's identity, not its name, and yet it survives a dump and restore.
    """
    if not _exists(pg):
        return {}
    rows = pg.execute(f"""
        SELECT name, dataset, lake_id, snapshot, synthetic, layout, parts,
            array(SELECT attname::text FROM pg_attribute WHERE attrelid = relation)
        FROM {LEDGER} WHERE relation = to_regclass(format('public.%I', name)) ORDER BY name""")
    entries = {}
    for name, *origin, recorded, parts, present in rows:
        layout = Layout(**recorded)
        layout = replace(layout, columns={c: kind for c, kind in layout.columns.items() if c in present})
        entries[name] = Entry(Origin(*origin), layout, {p: Part(**part) for p, part in parts.items()})
    return entries


def write(pg: Connection, name: str, entry: Entry) -> None:
    if not _exists(pg):
        pg.execute(f"""
            CREATE SCHEMA IF NOT EXISTS {SCHEMA};
            CREATE TABLE {LEDGER} (
                name text PRIMARY KEY, relation regclass NOT NULL, dataset text NOT NULL, lake_id text NOT NULL,
                snapshot bigint NOT NULL, synthetic boolean NOT NULL, layout jsonb NOT NULL, parts jsonb NOT NULL,
                uploaded_at timestamptz NOT NULL DEFAULT now());
            ALTER TABLE {LEDGER} ENABLE ROW LEVEL SECURITY""")
        close(pg, f"SCHEMA {SCHEMA}")
        close(pg, f"TABLE {LEDGER}")
    forget(pg, name)
    record = asdict(entry)
    pg.execute(
        f"INSERT INTO {LEDGER} VALUES (%s, %s::regclass, %s, %s, %s, %s, %s, %s)",
        [name, qualified(name), *record["origin"].values(), Jsonb(record["layout"]), Jsonb(record["parts"])],
    )


def forget(pg: Connection, name: str) -> None:
    pg.execute(f"DELETE FROM {LEDGER} WHERE name = %s", [name])


def _exists(pg: Connection) -> bool:
    return pg.execute("SELECT 1 WHERE to_regclass(%s) IS NOT NULL", [LEDGER]).fetchone() is not None


def refuse_foreign(pg: Connection, names: Collection[str], ours: Collection[str]) -> None:
    for name in names:
        if name not in ours and pg.execute("SELECT 1 WHERE to_regclass(%s) IS NOT NULL", [qualified(name)]).fetchone():
            raise UploadRefusedError(
                f"The database has a table or view public.{name} that this dataset's upload did not make, so nothing "
                "was uploaded. Rename or drop it, or use another database; --replace does not touch it."
            )


def refuse_synthetic(origin: Origin, entries: Mapping[str, Entry]) -> None:
    if origin.synthetic and not all(entry.origin.synthetic for entry in entries.values()):
        raise UploadRefusedError(
            "The database holds real data and this lake is the synthetic demo, so nothing was uploaded. "
            "Give the demo a database of its own; --replace does not override this."
        )


def refuse_worse(origin: Origin, name: str, there: Entry, versions: Collection[Version]) -> None:
    """What only --replace may do to a table of ours."""
    advice = "Nothing was uploaded. If that is what you want, repeat with --replace."
    if there.origin.lake_id != origin.lake_id:
        raise UploadRefusedError(
            f"public.{name} comes from another lake ({there.origin.lake_id}), and this is {origin.lake_id}. {advice}"
        )
    if there.origin.snapshot > origin.snapshot:
        raise UploadRefusedError(
            f"public.{name} comes from snapshot {there.origin.snapshot}, and this lake is older, at "
            f"snapshot {origin.snapshot}. {advice}"
        )
    for version in versions:
        before = there.parts.get(version.partition)
        if before and (lost := sorted(set(before.covers) - set(Part.of(version, 0).covers))):
            raise UploadRefusedError(
                f"{f'public.{name} {version.partition}'.strip()} was built on all of {', '.join(lost)}, and this "
                f"lake's version only on an extract of that. {advice}"
            )
