from dataclasses import replace
from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import YEAR, Code, Column, Flag, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

BLOCKS = Zones("silver.field_blocks", "block_id")

MODEL = Model(
    Table(
        "gold.field_blocks_by_municipality",
        "The land in field blocks in each municipality, whether or not anyone declared it that year, and how much of "
        "it is eligible for basic payment. The rows add up to the nation.",
        columns=(
            YEAR,
            Code("municipality_code", doc="The municipality, or `unknown` for land within no loaded border.", form=OWN),
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            Integer("blocks", doc="The blocks with land here. One that crosses a border counts on both sides."),
            Number("block_ha", doc="Their area within the border.", unit="ha"),
            Number("eligible_ha", doc="The eligible part, of the blocks that state it. Null if none does.", unit="ha"),
            Number("unstated_ha", doc="The part of `block_ha` in blocks that do not state it.", unit="ha"),
            Flag("may_lack_blocks", doc="The map is not fully known here, so the figures are lower bounds."),
            Column("_blocks", "VARCHAR[]", "The `block_id` of each block."),
        ),
        key=("year", "municipality_code"),
        partition="year",
        expect=tuple(
            Agrees(
                f"SELECT coalesce(sum({total}), 0) FROM this",
                f"SELECT coalesce(sum({stated}), 0) FROM {BLOCKS.table}",
                f"{total} adds up to the map's",
                tolerance=0.1,
            )
            for total, stated in (("block_ha", "ST_Area(geometry) / 1e4"), ("eligible_ha", "eligible_area_ha"))
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(BLOCKS.table, "silver.dagi"),
    steps=(Overlay(BLOCKS, (Areas("inside", replace(zones.MUNICIPALITIES, precedence=())),)),),
    uses={
        BLOCKS.table: "that.year = this.year AND list_contains(this._blocks, that.block_id)",
        "silver.dagi": zones.SAME_MUNICIPALITY,
    },
)
