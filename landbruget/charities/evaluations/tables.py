"""The silver tables that are made from the charities' records."""

from landbruget.charities.tables import merged, renewed
from landbruget.schema.columns import Code, Flag, Integer, Number, Timestamp

EVALUATIONS = merged(
    "evaluations",
    "Each listed charity, where it stands, and its newest evaluation, published or not.",
    Code("name", doc="As reconciled, or else as listed."),
    Code("listed_website", doc="From the list."),
    Code("state", doc="One of the ten states."),
    Code("rejection", doc="Why it was rejected."),
    Flag("is_flagged", doc="New data has come since it was approved or rejected."),
    Integer("score", doc="Of the newest evaluation. Null while parts of it are unknown."),
    Code("score_range", doc="Where it is null, such as `48 to 71 out of 100`."),
    Flag("awaits_review", doc="Its facts, its new data or a model's text wait for a person."),
    Number("data_confidence", doc="From 0 to 1. Show it wherever the score is shown."),
    Code("document", doc="The published evaluation as it is exported, in JSON."),
    Code("record", doc="All that is remembered of it, in JSON."),
)
FACTS = renewed(
    merged(
        "facts",
        "The facts of each newest evaluation, with their sources. What is unknown has no row.",
        Code("field", doc="Items of a list are numbered: `programs.1`."),
        Code("value", doc="As text."),
        Code("source_url", doc="Where it was read."),
        Code("period", doc="The end of the financial year, or the year, that it is about."),
        Code("quote", doc="A website's own words."),
        Code("derived_from", doc="A JSON list of the facts that it was computed from."),
        Code("bronze", doc="The run that holds the bytes."),
        Code("source_name", doc="Who said it."),
        key=("field",),
    )
)
CONFLICTS = renewed(
    merged(
        "conflicts",
        "Where the sources of a newest evaluation disagree, or a value was set aside.",
        Code("field_name", doc="The fact."),
        Code("source_values", doc="A JSON object of what each source says."),
        Code("selected_source", doc="The one that was followed, if any."),
        Code("selection_reason", doc="Why."),
        key=("field_name",),
    )
)
DECISIONS = merged(
    "decisions",
    "Everything that was decided about a charity, by a stage or a reviewer.",
    Integer("number", doc="From 1, for each charity."),
    Timestamp("at", doc="When."),
    Code("phase", doc="`list`, `crawl`, `process`, `baseline`, `rich` or `review`."),
    Code("state", doc="After the decision."),
    Code("reason", doc="Why."),
    Flag("forced", doc="It took `--force`."),
    Code("input_hash", doc="Of the evaluation that it was about."),
    Code("stored_hash", doc="Of the one that the decision before was about."),
    key=("number",),
)
