"""The identifier columns that tables share. Their rules are the macros in `identifiers.sql`."""

from dataclasses import replace

from landbruget.schema.columns import Column, Flag, Kind
from landbruget.schema.forms import OWN

CVR = Column(
    "cvr",
    "VARCHAR",
    "Company number, 8 digits. Join on it only where `cvr_valid` is true.",
    parse="read_cvr({})",
    lenient=True,
    form=OWN,
)
PUBLIC_CVR = replace(
    CVR,
    doc="Company number, 8 digits. Null if it is not valid, as it may be a telephone number.",
    public_if="cvr_valid",
)
CVR_VALID = Flag.derived("cvr_valid", "is_valid_cvr(cvr)", doc="The check digit holds and the first digit is not 0.")
CHR = Column(
    "chr", "VARCHAR", "Livestock site number, padded to 6 digits.", parse="read_chr({})", lenient=True, form=OWN
)
BFE = Column("bfe", "BIGINT", "Property number.", parse="read_bfe({})")
MUNICIPALITY_CODE = Column(
    "municipality_code", "VARCHAR", "Municipality code, padded to 4 digits.", parse="pad_digits({}, 4)", form=OWN
)
CropCode = Kind("BIGINT", "CASE WHEN read_integer({}) BETWEEN 0 AND 9999 THEN read_integer({}) END")
"""A longer number is no crop code, and may be a telephone or CPR number."""
