from pathlib import Path

from landbruget.denmark import forms
from landbruget.schema.columns import Code, Date, Integer, Text, in_form
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CHR
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Agrees, Table


def its_rows(kind: str, day: str) -> str:
    return f"that.chr = this.chr AND this.kind = '{kind}' AND that.{day} IS NOT DISTINCT FROM this.event_on"


USES = {
    "silver.veterinary_events": its_rows("disease status", "status_on"),
    "silver.tail_docking": its_rows("tail docking inspection", "inspected_on"),
    "silver.welfare_focus_areas": its_rows("welfare focus", "focus_from"),
    "silver.spf_health": "that.chr = this.chr AND that.herd_number = this.herd_number "
    "AND this.event_on = CASE this.kind "
    "WHEN 'health status' THEN that.valid_from::DATE WHEN 'certificate' THEN that.danish_certified_on END",
}
# Other text may be a vet's or an inspector's own. It goes before the row is hashed, so that the id does not hold it.
WITHOUT_FREE_TEXT = Sql(f"""
    CREATE TEMP MACRO known_focus(typed) AS {in_form("typed", forms.FOCUS_AREA)};
    CREATE TEMP MACRO standard_result(typed) AS {in_form("typed", forms.INSPECTION_RESULT)};
    CREATE TEMP MACRO herd(typed) AS {in_form("typed", forms.HERD_NUMBER)};
    CREATE TEMP MACRO species(typed) AS {in_form("typed", forms.SPECIES_CODE)}""")

MODEL = Model(
    Table(
        "gold.veterinary_timeline",
        "What has been recorded about the health and welfare of the animals at each site. Free text is left out. "
        "It names no firm, since today's holder need not be the one of that day.",
        columns=(
            CHR,
            Code("event_id", doc="A hash of the row.", form=OWN),
            Date("event_on", doc="The day. For a health status, the day on which it was first fetched."),
            Date("until", doc="When a focus ended or a certificate expires."),
            Code(
                "kind",
                doc="`disease status`, `health status`, `certificate`, `tail docking inspection` or `welfare focus`. "
                "A focus is part of an advisory agreement, not a violation.",
                form=OWN,
            ),
            Integer("species_code", doc="12 is cattle and 15 pigs."),
            Integer("herd_number", doc="The herd, unless it concerns the whole site."),
            Text(
                "subject",
                doc="The disease, scheme or focus area, in Danish. Null if a focus area is not a standard one.",
                form=OWN,
            ),
            Text("outcome", doc="The status or result, in Danish. Null if a result is not a standard one.", form=OWN),
        ),
        key=("chr", "event_id"),
        expect=(
            Agrees(
                "SELECT count(DISTINCT (chr, event_on)) FROM this WHERE kind = 'tail docking inspection'",
                "SELECT count(DISTINCT (chr, inspected_on)) FROM silver.tail_docking WHERE chr IS NOT NULL",
                "every inspection is listed",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=tuple(USES),
    steps=(WITHOUT_FREE_TEXT,),
    uses=USES,
)
