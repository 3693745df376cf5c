from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.livestock.register import AS_IT_STOOD, HERDS
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Code, Flag, Integer, Text
from landbruget.schema.forms import OWN, joined
from landbruget.schema.identifiers import CHR, MUNICIPALITY_CODE
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

CURRENT = "that.valid_to IS NULL"

MODEL = Model(
    Table(
        "gold.livestock_sites",
        "The sites that have an active herd now, without their addresses. `gold.herd_sizes` has their animals.",
        columns=(
            CHR,
            MUNICIPALITY_CODE,
            Text("municipality", doc="The municipality that it lies in.", form=forms.MUNICIPALITY),
            Code("cvr", doc="The firm that keeps, or else owns, all its herds. Null if no one firm does.", form=OWN),
            Integer("firms", doc="The firms that keep, or else own, a herd there. Null if the holders are unknown."),
            Integer("herds", doc="Its active herds."),
            Text("species", doc="Their species in Danish, joined by `; `.", form=joined(forms.SPECIES)),
            Flag("has_veterinary_problems", doc="It has a disease status that is not free."),
            HERDS,
        ),
        key=("chr",),
        expect=(sum_gate("herds", "1", "silver.herds WHERE valid_to IS NULL AND chr IS NOT NULL"),),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.herds",),
    optional=("silver.herd_holders", "silver.livestock_sites"),
    steps=(AS_IT_STOOD,),
    uses={
        "silver.herds": f"that.chr = this.chr AND {CURRENT}",
        "silver.herd_holders": f"list_contains(this._herds, that.herd_number) AND {CURRENT}",
        "silver.livestock_sites": f"that.chr = this.chr AND {CURRENT}",
    },
)
