"""Sums of a silver table by firm and year, with the rules that hold for all of them.

A total is null if a row is doubtful, has no amount or was rejected. `_at_least` then holds the sum of the other rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from landbruget.denmark.gold.doubts import DOUBT_MACROS
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate, with_bound
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Column
from landbruget.schema.models import Sql
from landbruget.schema.tables import Agrees


@dataclass(frozen=True)
class Sum:
    """One total, and what each source row contributes to it."""

    column: Column
    part: str
    """SQL for what a row adds. Null means unknown."""
    stated: str = "true"
    """SQL over a row. A firm for which it is never true has neither a total nor a lower bound."""


def optional(column: Column, source: str) -> Sum:
    """Sum a column that some files lack."""
    return Sum(column, source, f"{source} IS NOT NULL")


def lacking(table: str, known: str) -> str:
    """Return SQL for each `cvr` and `year` that may lack a rejected row.

    These are the ones that a rejected row names, and those in `known` that a rejected row may belong to.
    """
    return f"""SELECT cvr, year FROM {table.replace("silver.", "lost.")} WHERE cvr <> ''
        UNION SELECT cvr, year FROM (SELECT DISTINCT cvr, year FROM {known})
        WHERE may_lack({literal(table)}, 'cvr', cvr, in_year := coalesce(year, 0))"""


@dataclass(frozen=True)
class Doubt:
    """A rule that marks a row as impossible.

    Its SQL can use `land_ha`, the firm's land in a complete map of the year.
    """

    reason: str
    explanation: str
    condition: str
    stated: str
    """SQL for the value that is doubted."""
    unit: str


@dataclass(frozen=True)
class Checked:
    """A silver table, and the rules that mark its rows as doubtful."""

    table: str
    doubts: tuple[Doubt, ...] = ()
    rows: str = "*"
    """The select list, for adding or filling in columns before the rules are applied."""

    @property
    def query(self) -> str:
        """SQL for its rows, each with a `doubt_reason` that is null if it is sound."""
        if not self.doubts:
            return f"SELECT {self.rows}, NULL::VARCHAR AS doubt_reason FROM {self.table}"
        cases = " ".join(f"WHEN {doubt.condition} THEN {literal(doubt.reason)}" for doubt in self.doubts)
        land = "LEFT JOIN (FROM declared_land WHERE is_whole_farm) USING (cvr, year)" if "land_ha" in cases else ""
        return f"SELECT *, CASE {cases} END AS doubt_reason FROM (SELECT {self.rows} FROM {self.table}) {land}"


@dataclass(frozen=True)
class Totals:
    """The sums of one table, built as the temporary table `name` with a row for each `cvr` and `year`."""

    name: str
    source: Checked
    sums: tuple[Sum, ...]
    is_yearly: bool = True
    """If true, it sums the rows that have a year; if false, those that have none."""
    also_lacking: str = ""
    """A query for further firms whose totals may lack a row in any year."""
    lists_every_applicant: bool = False
    """The table names all who applied, with an `applicant_id`. A gap between a firm's years is then a true 0."""

    @property
    def where(self) -> str:
        return "year IS NOT NULL" if self.is_yearly else "year IS NULL"

    @property
    def sql(self) -> str:
        parts = (
            f"""try_cast(if(doubt_reason IS NULL, {each.part}, NULL) AS DECIMAL(18, 4)) AS part_{number},
            {each.stated} AS stated_{number}"""
            for number, each in enumerate(self.sums)
        )
        sums = (
            f"""if(bool_or(stated_{number}), whole_sum(part_{number}), NULL) AS {each.column.name},
            if(bool_or(stated_{number}), coalesce(sum(part_{number}), 0), NULL) AS {each.column.name}_at_least"""
            for number, each in enumerate(self.sums)
        )
        return f"""
            CREATE TEMP TABLE {self.name}_parts AS
            SELECT cvr, year, {", ".join(parts)} FROM ({self.source.query}) WHERE cvr_valid AND {self.where};
            {self._zeros if self.lists_every_applicant else ""}
            {self._unknown_parts}
            CREATE TEMP TABLE {self.name} AS SELECT cvr, year, {", ".join(sums)} FROM {self.name}_parts GROUP BY ALL;"""

    @property
    def _unknown_parts(self) -> str:
        """SQL that adds a part of unknown size wherever a rejected row may belong."""
        # The first sum is the source's main one, which a firm has even if all its rows were rejected.
        parts = ", ".join(f"NULL, {number == 0 or each.stated == 'true'}" for number, each in enumerate(self.sums))
        known = f"{self.name}_parts"
        also = f"UNION SELECT cvr, year FROM {known} WHERE cvr IN ({self.also_lacking})" if self.also_lacking else ""
        return f"""
            INSERT INTO {known}
            SELECT cvr, year, {parts} FROM ({lacking(self.source.table, known)} {also}) WHERE {self.where};"""

    @property
    def _zeros(self) -> str:
        """SQL that adds a 0 for each year missing between a firm's first and last.

        A year is left unknown if it has a row without a valid CVR that may be the firm's.
        """
        table = self.source.table
        return f"""
            INSERT INTO {self.name}_parts
            WITH unnamed AS (SELECT DISTINCT year, applicant_id FROM {table} WHERE cvr_valid IS NOT TRUE),
            named AS (SELECT DISTINCT cvr, year, applicant_id FROM {table} WHERE cvr_valid)
            SELECT cvr, year, {", ".join("0, true" for _ in self.sums)} FROM (
                SELECT cvr, year
                FROM (SELECT cvr, min(year) AS first_year, max(year) AS last_year FROM named GROUP BY cvr)
                JOIN (SELECT DISTINCT year FROM named) ON year BETWEEN first_year AND last_year
                WHERE is_complete({literal(table)})
                    AND year NOT IN (SELECT year FROM unnamed WHERE applicant_id IS NULL)
                EXCEPT SELECT cvr, year FROM named
                EXCEPT SELECT cvr, unnamed.year FROM named JOIN unnamed USING (applicant_id)
            );"""


def columns(all_totals: Iterable[Totals]) -> tuple[Column, ...]:
    """Return the columns for each sum's total and lower bound."""
    return tuple(column for totals in all_totals for each in totals.sums for column in with_bound(each.column))


def steps(all_totals: Iterable[Totals]) -> tuple[Sql, ...]:
    """Return the steps that create the temporary tables."""
    return WHOLE_SUM, DOUBT_MACROS, Sql("".join(totals.sql for totals in all_totals))


def gates(all_totals: Iterable[Totals]) -> tuple[Agrees, ...]:
    """Return gates that joining the tables lost no sum and repeated none."""
    return tuple(
        sum_gate(f"{each.column.name}_at_least", f"part_{number}", f"{totals.name}_parts", tolerance=1)
        for totals in all_totals
        for number, each in enumerate(totals.sums)
    )
