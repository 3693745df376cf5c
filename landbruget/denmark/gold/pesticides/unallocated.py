from pathlib import Path

from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import SAME_ROW
from landbruget.denmark.gold.pesticides.matches import CROP_AREA, REASON
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

PRODUCTS_THAT_DIFFER = """SELECT count(*) FROM (
    SELECT 1 FROM (
        SELECT product_id, unit, quantity FROM gold.pesticide_applications
        UNION ALL SELECT product_id, unit, quantity FROM this
        UNION ALL SELECT used.product_id, journal.unit, -journal.quantity
        FROM silver.spray_journals journal
        LEFT JOIN gold.pesticide_use used ON _source_row = journal.file_id || ',' || journal.row_id)
    GROUP BY product_id, unit HAVING abs(fsum(quantity)) > 1e-12 * fsum(abs(quantity)))"""
ROWS_THAT_DIFFER = """SELECT count(*) FROM (
    SELECT 1 FROM (
        SELECT DISTINCT file_id, row_id, 1 AS counted FROM gold.pesticide_applications
        UNION ALL SELECT file_id, row_id, 1 FROM this
        UNION ALL SELECT file_id, row_id, -1 FROM gold.pesticide_use)
    GROUP BY file_id, row_id HAVING sum(counted) <> 0)"""

MODEL = Model(
    Table(
        "gold.pesticide_unallocated",
        "The journal rows that fit no fields, each with its reason. "
        "With `gold.pesticide_applications` they add up to what was reported.",
        columns=(
            *columns.ROW,
            columns.REPORTED_QUANTITY,
            columns.UNIT,
            columns.REPORTED_AREA,
            CROP_AREA,
            REASON,
            columns.DOUBT_REASON,
            EXTRACT,
            *columns.TOTALS,
        ),
        key=columns.ROW_KEY,
        partition="plan_year",
        expect=(
            Holds("reason IS NOT NULL", "each leftover row has a reason"),
            Agrees(PRODUCTS_THAT_DIFFER, "0", "allocated plus unallocated equals reported, by product and unit"),
            Agrees(ROWS_THAT_DIFFER, "0", "each journal row is either allocated or left over"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    # The last three are what the gates compare it with.
    requires=("gold.pesticide_matches", "gold.pesticide_use", "gold.pesticide_applications", "silver.spray_journals"),
    uses={
        "gold.pesticide_matches": SAME_ROW,
        "gold.pesticide_use": SAME_ROW,
        "gold.pesticide_applications": "false",
        "silver.spray_journals": "false",
    },
)
