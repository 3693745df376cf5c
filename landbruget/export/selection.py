"""Selects the rows and columns that go into one exported file."""

from dataclasses import dataclass
from functools import cached_property

from landbruget.export.attribution import Attribution, describe_columns
from landbruget.export.snapshot import Snapshot
from landbruget.runtime import duck
from landbruget.schema.columns import CRS, Column, Number
from landbruget.schema.tables import Table

POINT = (
    Number("point_longitude", doc="Of a point within the shape, in WGS 84.", unit="degrees"),
    Number("point_latitude", doc="Of the same point.", unit="degrees"),
)


@dataclass(frozen=True)
class ExportSelection:
    """The public rows of one table, or of one part of it, at a snapshot."""

    snapshot: Snapshot
    table: Table
    part: str | None = None
    """One value of `split_column`, such as a year. Without it, the whole table."""

    @property
    def rows(self) -> str:
        """A table expression over the selected rows."""
        if self.part is None or self.table.partition:
            return self.snapshot.rows(self.table.name, self.part)
        chosen = f"{duck.quote(str(split_column(self.table)))} = {duck.literal(self.part)}"
        return f"(FROM {self.snapshot.rows(self.table.name)} WHERE {chosen})"

    @cached_property
    def count(self) -> int:
        return duck.row(self.snapshot.con, f"SELECT count(*) FROM {self.rows}")[0]

    @property
    def shape(self) -> Column | None:
        return next((column for column in self.table.public_columns if column.shape), None)

    @property
    def attributes(self) -> list[Column]:
        return [column for column in self.table.public_columns if not column.shape]

    @cached_property
    def attribution(self) -> Attribution:
        return Attribution.of(self.snapshot, [self.table.name], self.part)

    def about(self, *, flat: bool = False) -> list[str]:
        """Return the lines that describe the file: its table, sources and columns."""
        columns = self.flat_columns if flat else self.table.public_columns
        return [*self.attribution.lines(self.table.name, self.table.doc), *describe_columns(columns)]

    @property
    def flat_columns(self) -> list[Column]:
        """The columns for CSV and Excel, where a point replaces the geometry, which would not fit in a cell."""
        return [*self.attributes, *(POINT if self.shape else ())]

    @property
    def flat_rows(self) -> str:
        """A query that gives `flat_columns` in the order of the key."""
        values = [f"{cell(column)} AS {column.quoted}" for column in self.attributes]
        if self.shape:
            point = in_degrees(f"ST_PointOnSurface({self.shape.quoted})")
            values += [f"round(ST_{axis}({point}), 6) AS {c.quoted}" for axis, c in zip("XY", POINT, strict=True)]
        key = ", ".join(duck.quote(column.name) for column in self.attributes if column.name in self.table.key)
        return f"SELECT {', '.join(values)} FROM {self.rows} ORDER BY {key or 'ALL'}"


def in_degrees(geometry: str) -> str:
    """Return SQL that transforms a geometry to longitude and latitude."""
    return f"ST_Transform({geometry}, '{CRS}', 'EPSG:4326', always_xy := true)"


def split_column(table: Table) -> str | None:
    """Return the column by which a table can be exported in parts, if it has one."""
    names = [column.name for column in table.public_columns]
    return table.partition or next((name for name in ("year", "plan_year") if name in names), None)


def is_nested(column: Column) -> bool:
    return column.type.endswith(("]", ")")) and not column.type.startswith("DECIMAL")


def cell(column: Column) -> str:
    """Return SQL for a column's value in a format that has no lists or decimals."""
    if column.type.startswith("DECIMAL"):
        return f"{column.quoted}::DOUBLE"
    return f"to_json({column.quoted})::VARCHAR" if is_nested(column) else column.quoted
