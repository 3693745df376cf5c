"""The table of statements from websites."""

from landbruget.charities.tables import SOURCE_URL, merged, renewed
from landbruget.schema.columns import Code

HTML = "html"
"""The format, in bronze, of the pages that statements are read from."""

CLAIMS = renewed(
    merged(
        "website_claims",
        "Statements found on each charity's website, by rule. They are its own words, and nobody has checked them.",
        Code("kind", doc="Such as `mission`, `program`, `beneficiaries`, `zakat` or `zakat_denied`."),
        Code("value", doc="What is stated."),
        SOURCE_URL,
        Code("quote", doc="The words that it was read from."),
        key=("kind", "value", "source_url"),
    )
)
