from pathlib import Path

from landbruget.denmark.gold.areas import sums
from landbruget.denmark.gold.areas.field_cells import CELL, RESOLUTIONS
from landbruget.geometry.cells import Centres
from landbruget.schema.columns import YEAR, Number
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Table

PIECES = "gold.field_cells"
SHARDS = 8
"""DuckDB cannot spill list aggregates to disk, so the two million cells are summed in this many parts."""
_SHARD = f"""WITH pieces AS (
    SELECT ('0x' || h3_cell)::UBIGINT AS place, * FROM {PIECES} WHERE hash(h3_cell) % {SHARDS} = {{}}
) FROM summed(pieces)"""
IN_SHARDS = Sql(
    f"CREATE TEMP TABLE sums AS {_SHARD.format(0)};"
    + "".join(f"INSERT INTO sums {_SHARD.format(shard)};" for shard in range(1, SHARDS))
)

MODEL = Model(
    Table(
        "gold.land_by_cell",
        "Farmland, crops and estimated pesticide use in each H3 cell that has any farmland. A field's use is spread "
        "evenly over it. The cells of one resolution add up to the nation.",
        columns=(
            YEAR,
            *CELL,
            Number("latitude", doc="Of the cell's centre.", unit="degrees"),
            Number("longitude", doc="Of the cell's centre.", unit="degrees"),
            Number("cell_ha", doc="The cell's area on H3's sphere, about 0.5% less than on the map.", unit="ha"),
            *sums.COLUMNS,
        ),
        key=("year", "h3_cell"),
        partition="year",
        expect=sums.national_totals(f"SELECT unnest({list(RESOLUTIONS)}) AS level", "resolution"),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(PIECES, "silver.fields"),
    optional=(sums.PESTICIDES,),
    steps=(Centres("centres", PIECES), sums.SUM_UP, IN_SHARDS),
    years_later={sums.PESTICIDES: -1},
    uses={PIECES: "that.year = this.year AND that.h3_cell = this.h3_cell", **sums.USES},
)
