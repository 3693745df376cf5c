"""The table of statements from websites."""

from landbruget.charities.tables import SOURCE_URL, merged, renewed
from landbruget.schema.columns import Code

HTML = "html"
"""The format, in bronze, of the pages that statements are read from."""
READING = "reading"
"""The format of the page that holds what a model found, and the kind of the row that says how much it read."""

CLAIMS = renewed(
    merged(
        "website_claims",
        "Statements found on each charity's website, by rule. They are its own words, and nobody has checked them.",
        Code("kind", doc="Such as `mission`, `program`, `beneficiaries`, `zakat` or `zakat_unclear`."),
        Code("value", doc="What is stated."),
        SOURCE_URL,
        Code("quote", doc="The words that it was read from."),
        key=("kind", "value", "source_url"),
    )
)
STATEMENTS = renewed(
    merged(
        "website_statements",
        "Statements that a model found on each charity's website. Each quote was found on its page, word for word.",
        Code("kind", doc="As in `silver.website_claims`, or `reading` for the row that says how much was understood."),
        Code("value", doc="What is stated. For a `reading`, `whole` or `partial`."),
        SOURCE_URL,
        Code("quote", doc="The whole sentences that it was read from."),
        Code("model", doc="The model that read it."),
        key=("kind", "value", "source_url"),
    )
)
