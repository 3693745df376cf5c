"""A story: a question that journalists often ask, with the queries that answer it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Story:
    """A prepared answer to a journalist's question, for `landbruget story`.

    The queries see only the public columns of the tables in `reads`, any `details`, and `getvariable('year')`.
    """

    question: str
    reads: tuple[str, ...]
    """Public gold tables. The first must be built, and any other that is not has no rows."""
    sources: tuple[str, ...]
    """The sources to credit, of which those that are loaded are named."""
    years: str
    """A query for the years that it can be answered for. The first is the default."""
    answer: str
    """A query whose column names are titles with units. Amounts are rounded doubles, and counts are integers."""
    about: str
    """A query for one row of text: `title`, `period`, `coverage`, and then any further notes.

    It may also give `unused_sources`, a list of those that this answer does not rest on, and must not credit.
    """
    subject: str = ""
    """The place that the user must give, if any. `getvariable('subject')` has its `name`, `x` and `y`."""
    details: tuple[str, ...] = ()
    """Further tables to read, which stay in the lake only for their size. They must hold nothing personal."""
