"""Values that publishers write where they have none."""

from dataclasses import replace

from landbruget.runtime.duck import literal
from landbruget.schema.columns import Column


def null_for(placeholder: str, column: Column) -> Column:
    """Return a copy of the column that is null where its text is the placeholder, in any letter case."""
    parse = f"CASE WHEN lower({{}}) <> {literal(placeholder.lower())} THEN {column.parse} END"
    return replace(column, parse=parse, lenient=True)
