from pathlib import Path

from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR
from landbruget.denmark.gold.companies.lists import LEFT_OUT, LISTS, RANKING, SOURCES, UNIT
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

MODEL = Model(
    Table(
        "gold.ranking_lists",
        "Every ranking in every year that has profiles: its title and coverage, or why there is no list.",
        columns=(
            RANKING,
            CALENDAR_YEAR,
            Text("section", doc="The part of a profile that it belongs to.", form=OWN),
            Text("title", doc="What is ranked.", form=OWN),
            UNIT,
            Text("period", doc="What the figures cover. Null if there are none.", form=OWN),
            Integer("firms_ranked", doc="The firms in `gold.rankings`."),
            Integer("firms_at_most_zero", doc="Those left out for a value of zero or less."),
            Integer("firms_not_comparable", doc="Those left out for one of the next five reasons."),
            *(Integer(f"firms_{reason}", doc=f"Those left out {why}.") for reason, why in LEFT_OUT.items()),
            Integer("firms_part_year", doc="The ranked firms whose figure covers only part of the year."),
            Integer("firms_without_municipality", doc="The ranked firms that are in no municipal ranking."),
            Number("share_without_cvr", doc="The share of the source's rows that belong to no firm, from 0 to 1."),
            Text("incomplete_sources", doc="Its sources that are absent, or an extract in any year.", form=OWN),
            Text("absence", doc="Why no firm is ranked. Null if any is.", form=OWN),
        ),
        key=("ranking", "year"),
        expect=(
            sum_gate("firms_ranked", "1", "gold.rankings"),
            sum_gate(
                f"firms_ranked + firms_at_most_zero + {' + '.join(f'firms_{reason}' for reason in LEFT_OUT)}",
                "1",
                "candidates",
                says="each firm is ranked, or left out for a reason",
            ),
            Holds("(firms_ranked = 0) = (absence IS NOT NULL)", "an empty list says why"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.rankings", "gold.company_profiles"),
    optional=(*SOURCES, "gold.cvr_coverage"),
    steps=(LISTS,),
    uses={
        "gold.rankings": "that.ranking = this.ranking AND that.year = this.year",
        "gold.company_profiles": "that.year = this.year",
        "gold.cvr_coverage": "false",
        **dict.fromkeys(SOURCES, "false"),
    },
)
