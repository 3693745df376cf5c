"""How a public table is laid out in PostgreSQL: its types, key and comments."""

import re
from dataclasses import dataclass

from landbruget.lake.catalog import SYNTHETIC
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import Column
from landbruget.schema.datasets import Dataset
from landbruget.schema.tables import Table

TYPES = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "TINYINT": "smallint",
    "UTINYINT": "smallint",
    "SMALLINT": "smallint",
    "USMALLINT": "integer",
    "INTEGER": "integer",
    "UINTEGER": "bigint",
    "BIGINT": "bigint",
    "UBIGINT": "numeric",
    "HUGEINT": "numeric",
    "DECIMAL": "numeric",
    "FLOAT": "real",
    "DOUBLE": "double precision",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
    "JSON": "jsonb",
}
NESTED = ("JSON", "STRUCT", "MAP")
"""These, and lists of them, become one JSON value."""
SHAPES = {"polygon": "MultiPolygon", "line": "MultiLineString"}


@dataclass(frozen=True)
class Layout:
    """A table's definition in PostgreSQL. Its field names are stored in the database's ledger."""

    columns: list[str]
    types: dict[str, str]
    """As PostgreSQL spells them."""
    key: list[str]
    partition: str | None
    comments: dict[str, str]
    """By column, with the table's own under the empty name."""

    @classmethod
    def of(cls, dataset: Dataset, table: Table, *, synthetic: bool, caution: str = "") -> "Layout":
        """Return the layout of a table's public columns. `caution` ends the table's comment."""
        types = {column.name: postgres_type(column) for column in table.public_columns}
        key = list(dict.fromkeys(filter(None, [table.partition, *table.key])))
        if not key or not set(key) <= set(types):
            raise LandbrugetError(
                f"{table.name} is public, so it needs a key of public columns, but its key is ({', '.join(key)}). "
                "Correct its declaration."
            )
        origins = "; ".join(f"{s.title}, {s.publisher}, licence {s.licence.name}" for s in dataset.origins(table.name))
        comments = {
            c.name: (c.doc.replace("EPSG:25832", "EPSG:4326") if c.shape else c.doc) + f" In {c.unit}." * bool(c.unit)
            for c in table.public_columns
        }
        comments[""] = f"{SYNTHETIC * synthetic}{table.doc} Sources: {origins}. {caution}".strip()
        return cls(list(types), types, key, table.partition, comments)

    def same_structure(self, other: "Layout") -> bool:
        """Return whether both layouts store and checksum rows in the same way, whatever their comments."""
        return all(getattr(self, part) == getattr(other, part) for part in ("columns", "types", "key", "partition"))


def postgres_type(column: Column) -> str:
    """Return the PostgreSQL type for a column."""
    if column.shape:
        return f"geometry({SHAPES.get(column.shape, 'Geometry')},4326)"
    name = re.sub(r"\(.*\)|\[\]$", "", column.type, flags=re.DOTALL)
    if name in NESTED:
        return TYPES["JSON"]
    if name not in TYPES:
        raise LandbrugetError(
            f"The column {column.name} is a {column.type}, which cannot be uploaded. "
            f"Declare it as one of {', '.join(TYPES)}, or a list of one."
        )
    return TYPES[name] + "[]" * column.type.endswith("[]")
