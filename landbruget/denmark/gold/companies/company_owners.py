from pathlib import Path

from landbruget.denmark.gold.companies.holdings import HOLDINGS
from landbruget.denmark.gold.companies.keys import FIRM
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Code, Column, Date, Flag, Integer, Number, Text
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table


def band(name: str) -> tuple[Column, ...]:
    """Return the columns for a share that the register gives as a band."""
    return (
        Text(f"{name}_band", doc=f"Its share of the {name}, such as `66.67-89.99%`. Null if not stated.", form=OWN),
        Number(f"{name}_min", doc="The lower end of that band. Never quote it as the share.", unit="%"),
        Number(f"{name}_max", doc="Its upper end.", unit="%"),
    )


MODEL = Model(
    Table(
        "gold.company_owners",
        "The firms that directly own, or have owned, at least 5% of a company, with a row for each period in which "
        "the shares were unchanged. Persons are only counted, in `gold.companies`, and beneficial owners are left out.",
        columns=(
            FIRM,
            Code("owner_cvr", doc="The owning firm.", form=OWN),
            Integer("period_number", doc="Its periods as an owner of this firm, from 1 for the earliest."),
            Text("owner_name", doc="Its name. Null if it may be a person's, or was not fetched.", form=REGISTERED),
            Date("owned_from", doc="The first day. The register of owners began on 15 December 2014."),
            Date("owned_to", doc="The last day; null while it lasts."),
            *band("capital"),
            *band("votes"),
            Flag("has_majority", doc="It surely has most of the votes. Null for the band from 50%, which may be half."),
        ),
        key=("cvr", "owner_cvr", "period_number"),
        expect=(
            sum_gate("1", "1", "holdings WHERE owner_cvr IS NOT NULL", says="each holding of a firm is one row"),
            Holds("capital_min <= capital_max AND votes_min <= votes_max", "a share is a band"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.companies",),
    steps=(HOLDINGS,),
    uses={"silver.companies": "that.cvr = this.cvr"},
    order_by="cvr",
)
