"""What the tables of this lake share: they are merged charity by charity."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from landbruget.schema.columns import Code, Column, Integer
from landbruget.schema.forms import OWN
from landbruget.schema.tables import MaxShrink, Merge, Table

Row = dict[str, Any]

FOUND, NOTHING, FAILED = "found", "nothing", "failed"
"""How asking a source about a charity went."""

# Texts are `Code`, since the masking of Danish personal numbers would take ten-digit amounts out of them.
EIN = Code("ein", doc="Employer identification number, 9 digits.", form=OWN)
SOURCE_URL = Code("source_url", doc="Where it was read.")


def dollars(name: str, doc: str) -> Column:
    """Declare a column of whole US dollars."""
    return Integer(f"{name}_usd", doc=doc, unit="US dollars")


def merged(name: str, doc: str, *columns: Column, key: tuple[str, ...] = (), **options: Any) -> Table:
    """Declare a silver table that is merged by EIN. Its rows reach the engine under the columns' own names."""
    read = tuple(column.read_from(column.name) for column in (EIN, *columns))
    loose = {"write": Merge(), "may_be_empty": True, "looked_up": True, **options}
    loose["expect"] = (*options.get("expect", ()), MaxShrink(1))
    return Table(f"silver.{name}", doc, read, ("ein", *key), **loose)


def renewed(table: Table) -> Table:
    """Make a table replace a charity's rows together. Every real row must have a value in the last column."""
    return replace(table, write=Merge(deleted=f"{table.columns[-1].quoted} IS NULL", removes="old.ein = new.ein"))


def clearing(table: Table, ein: str) -> Iterator[Row]:
    """Yield the row that removes what a `renewed` table held of a charity."""
    if table.merge.removes:
        yield {**dict.fromkeys(table.key, "-"), "ein": ein}
