"""The columns and conditions that the company tables share."""

from landbruget.schema.columns import Code, Column, Flag
from landbruget.schema.forms import OWN

FIRM = Code(
    "cvr", doc="Company number, 8 digits and valid. `gold.companies` says if it is `advertising_protected`.", form=OWN
)
CALENDAR_YEAR = Column("year", "INTEGER", "The calendar year.")
GROUP = Code("group_cvr", doc="The head of the group: the highest firm that is known to control the others.", form=OWN)
GROUP_YEAR = Column("year", "INTEGER", "The year of the profiles. Ownership is that of 1 June.")
PROTECTED = Flag(
    "advertising_protected",
    doc="The firm must not be used for marketing, and those who receive its data must be told so. Null if unknown.",
)
SAME_FIRM = "that.cvr = this.cvr"
SAME_FIRM_AND_YEAR = "that.cvr = this.cvr AND that.year = this.year"
# The condition for `trace`. A firm that the register lacks is left out, or it would lead to its source rows of every
# year.
REGISTERED_FIRM = "that.cvr = this.cvr AND that.in_register"
