"""The figures that firms are ranked by, as the views `lists` and `candidates`."""

from dataclasses import dataclass

from landbruget.denmark.gold.companies.topics import FIELDS, FIGURES, TOPIC_OF
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Text
from landbruget.schema.models import Sql


@dataclass(frozen=True)
class Ranking:
    figure: str
    only: str = "true"
    """SQL over a profile that is true if the firm can be compared."""
    rule: str = ""

    @property
    def description(self) -> str:
        figure, topic = FIGURES[self.figure], TOPIC_OF[self.figure]
        unit = "DKK" if figure.column.unit == "currency" else str(figure.column.unit)
        texts = map(literal, (self.figure, topic.section, f"{figure.label}{self.rule}", unit))
        return f"({', '.join(texts)}, [{', '.join(map(literal, topic.sources + topic.otherwise))}])"

    @property
    def candidates(self) -> str:
        """The firms that have the figure or a range for it. `value` is null for those that cannot be compared."""
        topic = TOPIC_OF[self.figure]
        return f"""SELECT {literal(self.figure)} AS ranking, cvr, year, ({topic.period}) AS period,
            ({topic.is_part_year}) AS is_part_year,
            {FIELDS in topic.sources} AND field_map_is_extract AS field_map_is_extract,
            CASE WHEN {self.only} THEN round({self.figure}::DOUBLE, 6) END AS value
            FROM gold.company_profiles WHERE {FIGURES[self.figure].is_known}"""


RANKINGS = (
    *(Ranking(name, "currency = 'DKK'", " (accounts in DKK)") for name in ("profit", "assets")),
    Ranking("area_ha"),
    Ranking("fields"),
    Ranking("organic_ha"),
    Ranking("organic_percent", "area_ha > 50", " (farms over 50 ha)"),
    *(Ranking(f"pesticide_{kind}load_per_ha") for kind in ("", "pfas_", "glyphosate_", "diquat_")),
    Ranking("bnbo_completed_ha"),
    Ranking("bnbo_action_required_ha"),
    Ranking("wetland_in_project_ha"),
    Ranking("wetland_outside_project_ha"),
    Ranking("livestock_sites"),
    *(
        Ranking(f"{species}_{figure}")
        for figure in ("animals", "animal_doses", "animals_sent")
        for species in ("pig", "cattle")
    ),
    Ranking("employees"),
    Ranking("work_permits"),
    Ranking("injuries"),
    Ranking("work_decisions"),
    Ranking("immediate_orders"),
)
LISTS = Sql(
    f"""CREATE TEMP VIEW lists (ranking, section, title, unit, sources) AS
        VALUES {", ".join(ranking.description for ranking in RANKINGS)};
    CREATE TEMP VIEW candidates AS {" UNION ALL ".join(ranking.candidates for ranking in RANKINGS)}"""
)
RANKING = Code("ranking", doc="The column of `gold.company_profiles` that is ranked.")
UNIT = Text("unit", doc="The unit of the values.")
