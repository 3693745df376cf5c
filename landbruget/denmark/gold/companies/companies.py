from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.companies.holdings import HOLDINGS
from landbruget.denmark.gold.companies.keys import FIRM, PROTECTED, SAME_FIRM
from landbruget.denmark.sources import SOURCES
from landbruget.schema.columns import Code, Date, Flag, Integer, Text
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.identifiers import CVR_VALID
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Agrees, Holds, Table

NAMING_FIRMS = tuple(table.name for source in SOURCES for table in source.tables if CVR_VALID in table.columns)
MET = " UNION ".join(
    f"SELECT cvr FROM {name} WHERE cvr_valid UNION SELECT cvr FROM {name.replace('silver.', 'lost.')} WHERE cvr <> ''"
    for name in NAMING_FIRMS
)
WITH_PROTECTION = f"{SAME_FIRM} AND (NOT this.in_register OR this._objected AND that.no_marketing)"

MODEL = Model(
    Table(
        "gold.companies",
        "Every valid CVR that any source names, as the company register last described it.",
        columns=(
            FIRM,
            Flag("in_register", doc="The register's entry has been fetched. If not, little but the number is known."),
            Flag("is_personal", doc="The legal form is personal or unknown, so the name and address are withheld."),
            PROTECTED,
            Text("name", doc="The newest name. Null where `is_personal`.", form=REGISTERED),
            Text("address", doc="The registered address in one line. Null where `is_personal`.", form=REGISTERED),
            Code(
                "municipality_code", doc="The municipality of registration, which need not be where it farms.", form=OWN
            ),
            Text("municipality", doc="Its name.", form=forms.MUNICIPALITY),
            Text("legal_form", doc="The legal form, in Danish.", form=REGISTERED),
            Code("industry_code", doc="The main industry, 6 digits.", form=OWN),
            Text("industry", doc="Its name, in Danish.", form=REGISTERED),
            Text("status", doc="The register's status, in Danish.", form=REGISTERED),
            Date("started_on", doc="The first day of its latest period of existence."),
            Date("ended_on", doc="The last day of that period; null while it lasts."),
            Integer(
                "legal_owners",
                doc="How many are now registered as holding 5% or more. Sole traders and partnerships register none.",
            ),
            Integer("personal_owners", doc="Those that are persons. `gold.company_owners` lists the Danish firms."),
            Flag("_objected", doc="It is protected by an agency's file, and not by the register."),
        ),
        key=("cvr",),
        expect=(
            Agrees("SELECT count(*) FROM this", "SELECT count(*) FROM met", "one row for each valid CVR"),
            Holds("NOT is_personal OR coalesce(name, address) IS NULL", "no person is named or located"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=NAMING_FIRMS,
    steps=(Sql(f"CREATE TEMP TABLE met AS {MET}"), HOLDINGS),
    uses={
        **dict.fromkeys(NAMING_FIRMS, f"{SAME_FIRM} AND NOT this.in_register"),
        "silver.companies": SAME_FIRM,
        "silver.catch_crops": WITH_PROTECTION,
        "silver.slaughter_premiums": WITH_PROTECTION,
    },
)
