from pathlib import Path

from landbruget.denmark.gold.companies.keys import FIRM, GROUP, GROUP_YEAR
from landbruget.schema.columns import Code, Integer
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

# Read only for their years.
YEARLY = ("gold.company_profiles", "gold.company_support")

MODEL = Model(
    Table(
        "gold.company_groups",
        "The firms of each group in each year. A firm belongs to the group of the firm that surely has most of its "
        "votes. Firms that share only a person as their owner are not joined, and a firm in no group has no row.",
        columns=(
            FIRM,
            GROUP_YEAR,
            GROUP,
            Code("parent_cvr", doc="The firm that has most of its votes. Null for the head of the group.", form=OWN),
            Integer("level", doc="The steps up to the head: 0 for the head, and 1 for the firms that it owns."),
        ),
        key=("cvr", "year"),
        expect=(
            Holds("(level = 0) = (cvr = group_cvr) AND (level = 0) = (parent_cvr IS NULL)", "a group has one head"),
            Agrees(
                "SELECT count(parent_cvr) FROM this",
                "SELECT count(*) FROM this AS firm JOIN this AS parent USING (year, group_cvr) "
                "WHERE parent.cvr = firm.parent_cvr",
                "each firm is in the group of its parent",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.company_owners",),
    optional=YEARLY,
    uses={
        "gold.company_owners": "that.cvr = this.cvr AND that.owner_cvr = this.parent_cvr",
        **dict.fromkeys(YEARLY, "false"),
    },
)
