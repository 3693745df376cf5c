"""Columns: a name, a type and a meaning, and for silver the source's attributes and the SQL that reads them."""

from dataclasses import dataclass, replace
from typing import Literal, TypedDict, Unpack

from landbruget.runtime.duck import literal, quote

EPSG = 25832
CRS = f"EPSG:{EPSG}"
"""The coordinate system of all geometry in a lake: the Danish grid, in metres."""

Shape = Literal["polygon", "line", "point", "any"]


@dataclass(frozen=True)
class Column:
    """The declaration of one column: its type and meaning, how it is read, and whether it may be published."""

    name: str
    type: str
    """A DuckDB type."""
    doc: str
    wire: tuple[str, ...] = ()
    """What the publisher calls it. Letter case and punctuation do not matter."""
    parse: str = "{}"
    """SQL that turns the wire text `{}` into the value, or into null if it is unreadable."""
    sql: str | None = None
    """For a derived silver column: SQL over the columns that are read, and derived ones before it."""
    unit: str | None = None
    required: bool = False
    """The attribute must be on the wire, and a row without a value is rejected unless it is a polygon."""
    personal: bool = False
    """May name or locate a person, so it never leaves the lake."""
    lenient: bool = False
    """`parse` drops values by rule, so a null is not reported as unreadable."""
    per_piece: bool = False
    """It may differ between rows that are joined into one, which keeps the lowest value."""
    shape: Shape | None = None
    form: str | None = None
    """For text: the values that may be public, from `schema.forms`. A public table has null for any other."""
    public_if: str | None = None
    """In place of a form: SQL over the row that is true where the value may be public."""

    @property
    def quoted(self) -> str:
        return quote(self.name)

    @property
    def public_value(self) -> str:
        """SQL for the value if it has the public form, and for null if not."""
        if self.public_if:
            return f"CASE WHEN {self.public_if} THEN {self.quoted} END"
        return in_form(self.quoted, self.form) if self.form else self.quoted

    def read_from(self, *wire: str, required: bool = False) -> "Column":
        """Return a copy that is read from the source's attributes of these names."""
        return replace(self, wire=wire, required=required)


def in_form(text: str, form: str) -> str:
    """Return SQL that gives the expression `text` if it has the form, and null if not."""
    return f"CASE WHEN regexp_full_match({text}::VARCHAR, {literal(form)}) THEN {text} END"


class Options(TypedDict, total=False):
    """The keywords that every kind of column takes."""

    unit: str
    required: bool
    personal: bool
    per_piece: bool
    form: str


@dataclass(frozen=True)
class Kind:
    """A column type and the SQL that parses it from a source's text. Call it to declare a column."""

    type: str
    parse: str

    def __call__(self, name: str, *wire: str, doc: str, **options: Unpack[Options]) -> Column:
        return Column(name, self.type, doc, wire, self.parse, **options)

    def derived(self, name: str, sql: str, *, doc: str, **options: Unpack[Options]) -> Column:
        """Declare a column that is computed by SQL."""
        return Column(name, self.type, doc, sql=sql, **options)


Text = Kind("VARCHAR", "mask_cpr({})")
"""Anything that a person may have typed. CPR numbers in it are masked."""
Code = Kind("VARCHAR", "{}")
"""An identifier that a register issues. It is kept as sent, even where it looks like a CPR number."""
Integer = Kind("BIGINT", "read_integer({})")
Number = Kind("DOUBLE", "read_number({})")
Flag = Kind("BOOLEAN", "read_flag({})")
Date = Kind("DATE", "read_date({})")
Timestamp = Kind("TIMESTAMP", "read_timestamp({})")
"""In UTC."""


def geometry(shape: Shape, *, required: bool = True) -> Column:
    """Declare a table's geometry column."""
    doc = "Location in EPSG:25832, valid and two-dimensional."
    return Column("geometry", "GEOMETRY", doc, required=required, shape=shape)


POLYGON = geometry("polygon")
YEAR = Column("year", "INTEGER", "The year of the field map.")
LAYER = Column("layer", "VARCHAR", "The layer that the row comes from.")
AREA_HA = Number.derived("area_ha", "ST_Area(geometry) / 10000", doc="Area of the outline.", unit="ha")
OTHER_ATTRIBUTES = Text(
    "other_attributes", "*", doc="A JSON object of the attributes that no column maps.", personal=True
)


def point(easting: str, northing: str, *, required: bool = False) -> Column:
    """Declare a point from two SQL expressions in EPSG:25832. It is null where either is."""
    return replace(geometry("point", required=required), sql=f"ST_Point({easting}, {northing})")


def row_id(*columns: Column) -> Column:
    """Declare the key of a table that has no natural one. With `number_repeats`, real repeats survive.

    Text outside a column's public form is left out, since a hash would let anyone test a guess at it.
    """
    values = ", ".join("outline_id(geometry)" if column.shape else column.public_value for column in columns)
    doc = "A hash of the row. Identical rows end in ~2, ~3."
    return Code.derived("row_id", f"left(md5(json_array({values})::VARCHAR), 16)", doc=doc)
