"""Sums that are null if any part is unknown, and the gate that a sum loses and repeats no row."""

from dataclasses import replace

from landbruget.schema.columns import Column
from landbruget.schema.models import Sql
from landbruget.schema.tables import Agrees

# Decimals add up to the same in any order.
WHOLE_SUM = Sql("CREATE MACRO whole_sum(part) AS CASE WHEN count(part) = count(*) THEN sum(part::DECIMAL(18, 4)) END")


def with_bound(total: Column) -> tuple[Column, Column]:
    """Return a total's column and that of its lower bound."""
    return total, replace(total, name=f"{total.name}_at_least", doc=f"The part of `{total.name}` that is known.")


def sum_gate(column: str, part: str, rows: str, *, by: str = "", says: str = "", tolerance: float = 0.01) -> Agrees:
    """Return a gate that `column` adds up to the sum of `part` over `rows`, which is the SQL after FROM.

    With `by`, the columns that group the rows, groups that have an unknown part are left out, as in `whole_sum`.
    """
    theirs = f"SELECT {part} AS part FROM {rows}"
    if by:
        theirs = f"SELECT sum({part}) AS part FROM {rows} GROUP BY {by} HAVING bool_and(({part}) IS NOT NULL)"
    return Agrees(
        f"SELECT coalesce(fsum({column}), 0) FROM this",
        f"SELECT coalesce(fsum(part), 0) FROM ({theirs})",
        says or f"{column} adds up to its source's total",
        tolerance,
    )
