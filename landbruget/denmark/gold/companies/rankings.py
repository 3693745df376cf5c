from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, PROTECTED, REGISTERED_FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.companies.lists import LISTS, RANKING, SOURCES, UNIT
from landbruget.schema.columns import Code, Flag, Integer, Number, Text
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

MODEL = Model(
    Table(
        "gold.rankings",
        "Every firm with a value above zero, ranked from the highest within one year. Equal values share a rank, "
        "so a top 50 may be longer. `gold.ranking_lists` has each list's title and coverage, or why it is absent.",
        columns=(
            RANKING,
            CALENDAR_YEAR,
            FIRM,
            Text("name", doc="Null where it may be a person's.", form=REGISTERED),
            PROTECTED,
            Number("value", doc="The figure, to six decimals.", unit="unit"),
            UNIT,
            Text("period", doc="What the firm's figure covers.", form=OWN),
            Flag("is_part_year", doc="The source reaches only part of the year."),
            Flag("field_map_is_extract", doc="The figure is from an extract, so the ranks hold only within that."),
            Integer("national_rank", doc="One more than the number of firms with a higher value."),
            Integer("national_ties", doc="The other firms with the same value."),
            Integer("national_firms", doc="The firms ranked."),
            Code(
                "municipality_code",
                doc="Where the firm is registered now, not where its land or animals are.",
                form=OWN,
            ),
            Text("municipality", doc="Its name.", form=forms.MUNICIPALITY),
            Integer("municipal_rank", doc="The rank among the firms registered there. Null if that is unknown."),
            Integer("municipal_ties", doc="The other firms there with the same value."),
            Integer("municipal_firms", doc="The firms ranked there."),
            Text(
                "limited_to",
                doc="The areas that one of its maps was fetched for. The figure and the ranks then cover only those.",
                form=OWN,
            ),
        ),
        key=("ranking", "year", "cvr"),
        expect=(
            Agrees("SELECT count(*) FROM this", "SELECT count(*) FROM candidates WHERE value > 0", "one row a firm"),
            Holds("national_rank + national_ties <= national_firms", "no rank is beyond the firms ranked"),
            Holds("municipal_rank <= national_rank", "no firm ranks lower at home than in the nation"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.company_profiles", "gold.companies"),
    optional=SOURCES,
    steps=(LISTS,),
    uses={
        "gold.company_profiles": SAME_FIRM_AND_YEAR,
        "gold.companies": REGISTERED_FIRM,
        **dict.fromkeys(SOURCES, "false"),
    },
    order_by="cvr",
)
