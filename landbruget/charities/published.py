"""The evaluations that have passed: the one table that leaves the lake."""

from pathlib import Path

from landbruget.charities.evaluations.tables import EVALUATIONS
from landbruget.charities.tables import EIN, dollars
from landbruget.schema.columns import Code, Date, Flag, Integer, Number
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

DETAILS = "$.amalEvaluation.score_details"

TABLE = Table(
    "gold.charities",
    "Each charity's published evaluation. The score is an opinion under a rubric; show its data confidence beside it.",
    columns=(
        EIN,
        Code("name", doc="The charity.", form=REGISTERED),
        Code("status", doc="Its state. While a newer version is under way, this one stands.", form=OWN),
        Code("tier", doc="`rich`, `baseline`, or `hidden` for one that is kept off curated lists.", form=OWN),
        Integer("score", doc="From 0 to 100: impact plus alignment plus risk. Null while parts are unknown."),
        Integer("score_low", doc="The least that the score can be. Of a complete score, the score."),
        Integer("score_high", doc="The most that it can be. Show both where `score` is null, and rank by neither."),
        Integer("impact", doc="From 0 to 50, of what is known."),
        Integer("alignment", doc="From 0 to 50, of what is known."),
        Integer("risk", doc="From -10 to 0."),
        Number(
            "data_confidence", doc="From 0 to 1. A low score with low confidence may only mean that little is known."
        ),
        Code(
            "wallet_tag", doc="`ZAKAT-ELIGIBLE` records the charity's own claim, and is no religious ruling.", form=OWN
        ),
        Code("cause", doc="Its cause area.", form=OWN),
        dollars("revenue", "In the newest financial year."),
        Date("period_end", doc="The last day of that year."),
        Number("program_ratio", doc="Programme expenses as a share of the expenses in the same return."),
        Flag("is_hidden", doc="Kept off curated lists."),
        Code("headline", doc="One sentence.", form=OWN),
        Code("written_by", doc="The model that wrote the baseline narrative, or `template`.", form=OWN),
        Code("rubric_version", doc="Such as `4.0.0`.", form=OWN),
        Date("as_of", doc="The date that ages were counted to."),
        Code("document", doc="The whole evaluation as JSON, with narratives and the source of each fact.", form=OWN),
    ),
    key=("ein",),
    expect=(
        Holds(r"regexp_full_match(ein, '\d{9}') AND name IS NOT NULL AND headline IS NOT NULL", "EIN, name, headline"),
        Holds("impact BETWEEN 0 AND 50 AND alignment BETWEEN 0 AND 50 AND risk BETWEEN -10 AND 0", "within bounds"),
        Holds(
            "coalesce(greatest(0, impact + alignment + risk) BETWEEN score_low AND score_high, false) "
            "AND score IS NOT DISTINCT FROM if(score_low = score_high, score_low, NULL)",
            "the parts add up to the score, or lie within its range",
        ),
        Holds(
            f"impact = list_sum(json_extract(document, '{DETAILS}.impact.components[*].scored')::INT[]) AND "
            f"alignment = list_sum(json_extract(document, '{DETAILS}.alignment.components[*].scored')::INT[])",
            "the components add up to the parts",
        ),
        Holds("coalesce(data_confidence BETWEEN 0 AND 1, false)", "every score has its data confidence"),
        Holds(
            "(wallet_tag = 'ZAKAT-ELIGIBLE') = "
            "coalesce((document ->> '$.sourceAttribution.claims_zakat.value')::BOOLEAN, false)",
            "the tag matches a claim that has a source",
        ),
        Holds(
            "len(json_extract(document, '$.amalEvaluation.*.generated_by')) = "
            "list_count(json_extract_string(document, '$.amalEvaluation.*.cleared_by'))",
            "every narrative is the template or has been cleared",
        ),
    ),
    may_be_empty=True,
    public=True,
)

MODEL = Model(
    TABLE,
    Path(__file__).with_suffix(".sql"),
    requires=(EVALUATIONS.name,),
    uses={EVALUATIONS.name: "that.ein = this.ein"},
)
