from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold.companies import support
from landbruget.denmark.gold.companies.company_profiles import COLUMNS
from landbruget.denmark.gold.companies.keys import GROUP, GROUP_YEAR, PROTECTED
from landbruget.denmark.gold.sums import sum_gate, with_bound
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.columns import Column, Integer, Text
from landbruget.schema.forms import REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

SUMMED = {
    "area_ha": "The area of its firms' fields.",
    "pig_animals": "Its firms' pigs.",
    "cattle_animals": "Its firms' cattle.",
    "pesticide_load": "The pesticide load that its firms reported for the plan year that ended in this year.",
    "pesticide_active_ingredient_kg": "The active substances in the same reports.",
}
OF_MEMBERS = "{} SEMI JOIN gold.company_groups USING (cvr, year)"

MODEL = Model(
    Table(
        "gold.group_profiles",
        "Each group's land, animals, support and pesticides in a year. Its firms count in full, whatever share the "
        "group owns. A total is null if one firm's part is unknown, or if the company register is an extract.",
        columns=(
            GROUP,
            GROUP_YEAR,
            Text("name", doc="The head's name. Null if it may be a person's, or was not fetched.", form=REGISTERED),
            PROTECTED,
            Integer("firms", doc="Its firms that the lake knows, with the head. It may have others.", unit="firms"),
            Integer("firms_with_land", doc="Those that have fields in the lake.", unit="firms"),
            EXTRACT,
            *(column for name, doc in SUMMED.items() for column in with_bound(replace(COLUMNS[name], doc=doc))),
            *with_bound(support.TOTAL),
            Column("_members", "VARCHAR[]", "The CVR numbers of its firms, for `trace`."),
        ),
        key=("group_cvr", "year"),
        expect=(
            sum_gate("firms", "1", "gold.company_groups"),
            *(sum_gate(f"{n}_at_least", f"{n}_at_least", OF_MEMBERS.format("gold.company_profiles")) for n in SUMMED),
            sum_gate(
                "support_dkk_at_least", "paid_dkk_at_least", OF_MEMBERS.format("gold.company_support"), tolerance=1
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.company_groups",),
    optional=("gold.company_profiles", "gold.company_support", "gold.companies"),
    steps=(support.SUPPORT_BY_YEAR,),
    uses={
        "gold.company_groups": "that.group_cvr = this.group_cvr AND that.year = this.year",
        "gold.companies": "that.cvr = this.group_cvr AND that.in_register",
        **dict.fromkeys(
            ("gold.company_profiles", "gold.company_support"),
            "that.year = this.year AND list_contains(this._members, that.cvr)",
        ),
    },
    order_by="group_cvr",
)
