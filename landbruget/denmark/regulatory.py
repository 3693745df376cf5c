"""Helpers for the sources that agencies send as files, in answer to freedom of information requests."""

from collections.abc import Sequence
from typing import Any

from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Column, Flag, Integer, Kind, Text
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.layouts import file_columns
from landbruget.schema.sources import DRIVE, UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Table

FOOD_AGENCY = "Fødevarestyrelsen"

Year = Kind("INTEGER", "CASE WHEN read_integer({}) BETWEEN 1990 AND 2099 THEN read_integer({}) END")

COMPANY = (CVR.read_from("CVR", "CVR nummer", "CVR nr.", "CompanyRegistrationNumber"), CVR_VALID)
APPLICANT_ID = Text("applicant_id", "CapNumber", doc="The agency's number for the applicant. Not a CVR.", personal=True)
NO_MARKETING = Column(
    "no_marketing",
    "BOOLEAN",
    "True if the holder may not be contacted for marketing.",
    ("Reklamebeskyttelse",),
    "coalesce(read_flag({}), lower({}) = 'reklamebeskyttelse')",
)
HERD_NUMBER = Column(
    "herd_number",
    "BIGINT",
    "The herd in the livestock register.",
    ("Besætningsnummer", "besaetningnr"),
    "pad_digits({}, 8)",
)
POOLED = Flag.derived("pooled", "cvr IS NULL", doc="The row names no company, and may pool several. It is not a firm.")


def count_columns(name: str, doc: str) -> tuple[Column, ...]:
    """Return the columns for a count that the agency withholds when it is small, as in `<5`.

    The cell's text is kept in `stated`, and the other columns give the count or its bounds.
    """
    below = r"try_cast(regexp_extract(stated, '^<(\d+)$', 1) AS BIGINT)"
    return (
        Column(
            "stated",
            "VARCHAR",
            "The count as the agency gives it, such as `7` or `<5`.",
            ("Antal",),
            r"coalesce(regexp_extract(read_integer({})::VARCHAR, '^\d{1,5}$').nullif(''), "
            r"'<' || regexp_extract({}, '^< ?(\d\d?)$', 1).nullif(''))",
            required=True,
        ),
        Flag.derived("withheld", "starts_with(stated, '<')", doc="Only a range is known."),
        Integer.derived(name, "try_cast(stated AS BIGINT)", doc=f"{doc} Null where it is withheld."),
        Integer.derived(f"{name}_min", f"coalesce({name}, 1)", doc="The least that it can be."),
        Integer.derived(f"{name}_max", f"coalesce({name}, {below} - 1)", doc="The most that it can be."),
    )


def file_table(name: str, doc: str, columns: Sequence[Column], known_by: Sequence[str], **options: Any) -> Table:
    """Declare a silver table whose rows are keyed by their file and by the columns in `known_by`."""
    columns = file_columns(*columns, known_by=known_by)
    return Table(f"silver.{name}", doc, columns, key=("file_id", "row_id"), number_repeats=True, **options)


def file_source(feed: Spreadsheets, title: str, publisher: str, evidence: Evidence, unconfirmed: str = "") -> Source:
    """Declare a source that is loaded from the operator's folder and has the feed's one table."""
    name, tables = feed.table.short_name, (feed.table,)
    return Source(
        name,
        title,
        publisher,
        UNKNOWN_LICENCE,
        evidence,
        Cadence.STATIC,
        feed,
        tables,
        pipeline=DRIVE,
        unconfirmed=unconfirmed,
    )
