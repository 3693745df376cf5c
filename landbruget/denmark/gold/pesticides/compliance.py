from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import one_of
from landbruget.schema.columns import Code, Date, Flag
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

OUTCOMES = {
    "after_deadline": "the product's last day of use was before the plan year began",
    "cannot_tell": "see `reason`",
    "no_breach_found": "the register's dates allow it throughout the year",
    "no_use": "the row only says that no pesticides were used",
}
REASONS = {
    "unknown_product": "the number is not in the register",
    "deadline_inside_year": "journals have no dates",
    "doubtful": "the deadline had passed, but the row cannot be true as it stands",
    "use_not_certain": "the row has no quantity above 0, or also says that none was used",
    "register_contradicts_itself": "the product is listed as approved, or was approved after its deadline",
    "possible_wrong_number": "a product of the same name may have been allowed",
    "withdrawn_without_date": "the product is not listed as approved, and the register does not say since when",
    "approved_later": "the date of approval, which may be a renewal, is after the year began",
}

MODEL = Model(
    Table(
        "gold.pesticide_compliance",
        "Each journal row against the dates in the product register. It is a lead and not a legal finding: "
        "the register lists no emergency permits, and a journal can be wrong. Doses and crops are not checked.",
        columns=(
            *columns.ROW,
            Code("product_name", doc="The register's name for it.", form=REGISTERED),
            columns.REPORTED_QUANTITY,
            columns.UNIT,
            Code("outcome", doc=one_of(OUTCOMES), form=OWN),
            Code("reason", doc=f"Why it cannot be told. {one_of(REASONS)}", form=OWN),
            Date("use_deadline", doc="The last day of use and possession."),
            Date("approved_on", doc="The register's date of approval."),
            Code(
                "status_today",
                doc="The register's latest status, which never makes a breach.",
                form=forms.PRODUCT_STATUS,
            ),
            Code(
                "possible_product_id",
                doc="The product of the same name that may have been meant.",
                form=REGISTERED,
            ),
            Flag("register_is_extract", doc="A product of the same name may then have been missed."),
        ),
        key=columns.ROW_KEY,
        partition="plan_year",
        expect=(
            columns.EVERY_ROW,
            Holds("(outcome = 'cannot_tell') = (reason IS NOT NULL)", "what cannot be told has a reason"),
            Holds(
                "outcome <> 'after_deadline' OR (use_deadline < make_date(plan_year, 8, 1) AND quantity > 0) IS TRUE",
                "a breach has a quantity, and a deadline before the year",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.spray_journals", "gold.pesticide_use", "silver.pesticide_products"),
    uses={
        "silver.spray_journals": "false",
        "gold.pesticide_use": columns.SAME_ROW,
        "silver.pesticide_products": "that.product_id IN (this.product_id, this.possible_product_id)",
    },
)
