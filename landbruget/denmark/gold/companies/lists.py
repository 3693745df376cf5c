"""Declares the rankings, and builds the views `lists` and `candidates` that the ranking models read."""

from dataclasses import dataclass

from landbruget.denmark.gold.companies.topics import FIELDS, FIGURES, TOPIC_OF
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Sql

LEFT_OUT = {
    "too_small": "for being below the minimum size in the title",
    "doubtful": "for a doubtful row, which leaves the figure unknown",
    "unknown": "since the figure is unknown, or only a part of it is known",
    "in_range": "since only a range is known: a withheld count, or a band",
    "other_currency": "for accounts in another currency than DKK",
}
"""Why a firm cannot be compared."""


@dataclass(frozen=True)
class Ranking:
    """A list of firms by one figure of their profiles. To add a ranking, add one to `RANKINGS`."""

    figure: str
    only: str = "true"
    """SQL over a profile that is true if the firm can be compared."""
    rule: str = ""
    """The same in words, for the title."""
    otherwise: str = "too_small"
    """Why the other firms are left out."""
    among: str = ""
    """SQL that is true if the firm should have the figure. By default: if it has another from the same source."""

    @property
    def description(self) -> str:
        """SQL for its row in the view `lists`."""
        figure, topic = FIGURES[self.figure], TOPIC_OF[self.figure]
        unit = "DKK" if figure.column.unit == "currency" else str(figure.column.unit)
        texts = map(literal, (self.figure, topic.section, f"{figure.label}{self.rule}", unit))
        sources = ", ".join(map(literal, topic.sources + topic.otherwise))
        return f"({', '.join(texts)}, [{sources}], [{', '.join(map(literal, topic.naming_firms))}])"

    @property
    def candidates(self) -> str:
        """SQL for its rows in the view `candidates`: each firm has a `value`, or a reason in `left_out`."""
        figure, topic = FIGURES[self.figure], TOPIC_OF[self.figure]
        alike = (each for name, each in FIGURES.items() if TOPIC_OF[name].sources[0] == topic.sources[0])
        return f"""SELECT {literal(self.figure)} AS ranking, cvr, year, ({topic.period}) AS period,
            ({topic.is_part_year}) AS is_part_year,
            {FIELDS in topic.sources} AND field_map_is_extract AS field_map_is_extract,
            {figure.is_known} AS is_known,
            CASE
                WHEN {self.figure} IS NULL AND {topic.is_doubted} THEN 'doubtful'
                WHEN {self.figure} IS NULL THEN if({figure.at_most or "NULL"} IS NULL, 'unknown', 'in_range')
                WHEN ({self.only}) IS NOT TRUE THEN {literal(self.otherwise)}
            END AS left_out,
            CASE WHEN left_out IS NULL THEN round({self.figure}::DOUBLE, 6) END AS value
            FROM gold.company_profiles
            WHERE {figure.is_known} OR {self.among or " OR ".join(each.is_known for each in alike)}"""


RANKINGS = (
    *(Ranking(name, "currency = 'DKK'", " (accounts in DKK)", "other_currency") for name in ("profit", "assets")),
    Ranking("area_ha"),
    Ranking("fields"),
    Ranking("organic_ha"),
    Ranking("organic_percent", "area_ha > 50", " (farms over 50 ha)"),
    *(
        Ranking(rate, f"pesticide_treated_area_ha >= 5 OR {rate} = 0", " (at least 5 ha treated)")
        for rate in (f"pesticide_{kind}load_per_ha" for kind in ("", "pfas_", "glyphosate_", "diquat_"))
    ),
    Ranking("pesticide_active_ingredient_kg"),
    Ranking("nitrogen_kg_n_per_ha", "account_area_ha >= 10", " (accounts for at least 10 ha)"),
    Ranking("catch_crop_ha"),
    Ranking("bnbo_completed_ha"),
    Ranking("bnbo_action_required_ha"),
    Ranking("wetland_in_project_ha"),
    Ranking("wetland_outside_project_ha"),
    Ranking("livestock_sites"),
    *(
        Ranking(f"{species}_{figure}", among=f"{species}_animals_at_least > 0")
        for figure in ("animals", "animal_doses", "animals_sent")
        for species in ("pig", "cattle")
    ),
    Ranking("support_dkk"),
    Ranking("slaughter_premium_dkk"),
    Ranking("employees"),
    Ranking("work_permits"),
    Ranking("injuries"),
    Ranking("work_decisions"),
    Ranking("immediate_orders"),
)
_TOPICS = [TOPIC_OF[ranking.figure] for ranking in RANKINGS]
SOURCES = tuple(sorted({name for topic in _TOPICS for name in topic.sources + topic.otherwise}))
"""The silver tables behind the rankings. The ranking models read them only for how much they cover."""
LISTS = Sql(
    f"""CREATE TEMP VIEW lists (ranking, section, title, unit, sources, naming_firms) AS
        VALUES {", ".join(ranking.description for ranking in RANKINGS)};
    CREATE TEMP VIEW candidates AS {" UNION ALL ".join(ranking.candidates for ranking in RANKINGS)}"""
)
RANKING = Code("ranking", doc="The column of `gold.company_profiles` that is ranked.", form=OWN)
UNIT = Text("unit", doc="The unit of the values.", form=OWN)
