"""How a public table is laid out in PostgreSQL: its types, key, indexes, comments and access."""

import re
from dataclasses import dataclass

from psycopg import errors, sql

from landbruget.lake.catalog import SYNTHETIC
from landbruget.publish.session import Connection
from landbruget.runtime.duck import quote
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import Column
from landbruget.schema.datasets import Dataset
from landbruget.schema.tables import Table

API_ROLES = ("anon", "authenticated")
TYPES = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "SMALLINT": "smallint",
    "INTEGER": "integer",
    "BIGINT": "bigint",
    "DOUBLE": "double precision",
    "DECIMAL": "numeric",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
}
SHAPES = {"polygon": "MultiPolygon", "line": "MultiLineString"}


@dataclass(frozen=True)
class Layout:
    columns: dict[str, str]
    """Each column's type, as PostgreSQL spells it."""
    key: list[str]
    comments: dict[str, str]
    """By column, with the table's own under the empty name."""

    @classmethod
    def of(cls, dataset: Dataset, table: Table, *, synthetic: bool) -> "Layout":
        columns = {column.name: _type(table, column) for column in table.public_columns}
        key = list(dict.fromkeys(filter(None, [table.partition, *table.key])))
        if not key or not set(key) <= set(columns):
            raise LandbrugetError(
                f"{table.name} is public, so it needs a key of public columns, but its key is ({', '.join(key)}). "
                "Correct its declaration."
            )
        origins = "; ".join(f"{s.title}, {s.publisher}, licence {s.licence.name}" for s in dataset.origins(table.name))
        comments = {
            c.name: (c.doc.replace("EPSG:25832", "EPSG:4326") if c.shape else c.doc) + f" In {c.unit}." * bool(c.unit)
            for c in table.public_columns
        }
        return cls(columns, key, {"": f"{SYNTHETIC * synthetic}{table.doc} Sources: {origins}.", **comments})

    @property
    def geometries(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind.startswith("geometry")]


def _type(table: Table, column: Column) -> str:
    if column.shape:
        return f"geometry({SHAPES.get(column.shape, 'Geometry')},4326)"
    name = re.sub(r"\(.*\)|\[\]$", "", column.type)
    if name not in TYPES:
        raise LandbrugetError(
            f"{table.name}.{column.name} is a {column.type}, which cannot be uploaded. "
            f"Declare it as one of {', '.join(TYPES)}, or a list of one."
        )
    return TYPES[name] + "[]" * column.type.endswith("[]")


def qualified(name: str) -> str:
    """Tables go in the schema that Supabase's API serves by default."""
    return f"public.{quote(name)}"


def listed(names: list[str] | dict[str, str], prefix: str = "") -> str:
    return ", ".join(prefix + quote(name) for name in names)


def use_postgis(pg: Connection) -> None:
    """Put PostGIS on the search path, wherever it is. If it is absent, create it where Supabase would."""
    found = pg.execute("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis'").fetchone()
    [(schema,)] = [found] if found else pg.execute("SELECT coalesce(to_regnamespace('extensions')::text, 'public')")
    if not found:
        try:
            pg.execute(f"CREATE EXTENSION postgis SCHEMA {schema}")
        except (errors.InsufficientPrivilege, errors.FeatureNotSupported, errors.UndefinedFile):
            raise LandbrugetError(
                "The database has no PostGIS, and this user could not add it. In Supabase, enable postgis under "
                "Database > Extensions. Elsewhere, install it and run `CREATE EXTENSION postgis` as a superuser."
            ) from None
    pg.execute(f"SET LOCAL search_path = {schema}")


def create(pg: Connection, name: str, layout: Layout) -> None:
    """The bare table. Indexes are built much faster over rows that are there, so `finish` follows the load."""
    columns = ", ".join(f"{quote(column)} {kind}" for column, kind in layout.columns.items())
    pg.execute(f"CREATE TABLE {qualified(name)} ({columns})")
    # Coordinates hardly compress, and trying is slow.
    for column in layout.geometries:
        pg.execute(f"ALTER TABLE {qualified(name)} ALTER {quote(column)} SET STORAGE EXTERNAL")


def finish(pg: Connection, name: str, layout: Layout) -> None:
    table = qualified(name)
    pg.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({listed(layout.key)}), ENABLE ROW LEVEL SECURITY")
    _index(pg, name, layout, list(layout.columns))
    pg.execute(f"CREATE POLICY public_read ON {table} FOR SELECT USING (true)")
    if roles := close(pg, f"TABLE {table}"):
        pg.execute(f"GRANT SELECT ON {table} TO {listed(roles)}")
    _comment(pg, name, layout)


def close(pg: Connection, thing: str) -> list[str]:
    """Take back what Supabase's default privileges give the API's roles. Gives those roles that exist."""
    roles = [role for (role,) in pg.execute("SELECT rolname FROM pg_roles WHERE rolname = ANY(%s)", [list(API_ROLES)])]
    pg.execute(f"REVOKE ALL ON {thing} FROM {', '.join(['PUBLIC', *roles])}")
    return roles


def alter(pg: Connection, name: str, old: Layout, new: Layout) -> None:
    """Change the table in place, so that views, grants and policies stay."""
    table = qualified(name)
    retyped = [column for column, kind in new.columns.items() if old.columns.get(column, kind) != kind]
    added = [column for column in new.columns if column not in old.columns]
    changes = [f"DROP COLUMN {quote(column)}" for column in old.columns if column not in new.columns]
    changes += [f"ADD COLUMN {quote(column)} {new.columns[column]}" for column in added]
    changes += [f"ALTER COLUMN {quote(column)} TYPE {new.columns[column]} USING NULL" for column in retyped]
    if old.key != new.key or set(new.key) & {*retyped, *added}:
        keys = pg.execute("SELECT conname FROM pg_constraint WHERE conrelid = %s::regclass AND contype = 'p'", [table])
        changes = [f"DROP CONSTRAINT {quote(constraint)}" for (constraint,) in keys] + changes
        changes += [f"ALTER COLUMN {quote(c)} DROP NOT NULL" for c in old.key if c in old.columns and c in new.columns]
        changes.append(f"ADD PRIMARY KEY ({listed(new.key)})")
        pg.execute(f"DELETE FROM {table}")
    if changes:
        pg.execute(f"ALTER TABLE {table} {', '.join(changes)}")
    _index(pg, name, new, added)
    _comment(pg, name, new)


def _index(pg: Connection, name: str, layout: Layout, columns: list[str]) -> None:
    for column in columns:
        if column in layout.geometries:
            pg.execute(f"CREATE INDEX ON {qualified(name)} USING gist ({quote(column)})")
        elif column == "cvr" and layout.key[0] != "cvr":
            pg.execute(f"CREATE INDEX ON {qualified(name)} (cvr)")


def _comment(pg: Connection, name: str, layout: Layout) -> None:
    def statement(column: str, text: str) -> str:
        subject = f"COLUMN {qualified(name)}.{quote(column)}" if column else f"TABLE {qualified(name)}"
        return f"COMMENT ON {subject} IS {sql.quote(text, pg)}"

    pg.execute("; ".join(statement(column, text) for column, text in layout.comments.items()))
