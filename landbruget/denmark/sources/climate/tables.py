"""The table of daily weather for each grid cell."""

from dataclasses import replace

from landbruget.schema.columns import YEAR, Code, Date, Integer, Number, Timestamp
from landbruget.schema.tables import Filled, Holds, Merge, Table

UNITS = {"acc_precip": "mm", "pot_evaporation_makkink": "mm", "mean_temp": "°C", "mean_radiation": "MJ/m²"}
UNIT = f"CASE parameter {' '.join(f'WHEN {name!r} THEN {unit!r}' for name, unit in UNITS.items())} END"
CORNER = "try_cast(split_part(cell_id, '_', {}) AS BIGINT) * 10000"
# In UTC, a Danish midnight falls on the day before.
AS_WRITTEN = replace(Date, parse="try_cast(left({}, 10) AS DATE)")

CLIMATE = Table(
    "silver.climate",
    "Daily weather on a 10 km grid. A point in EPSG:25832 lies in the cell `10km_<y // 10000>_<x // 10000>`.",
    columns=(
        replace(YEAR, doc="The year of the day."),
        Code("cell_id", "cellId", doc="The cell, named after its south-west corner.", required=True),
        AS_WRITTEN("day", "from", doc="The Danish calendar day.", required=True),
        Code(
            "parameter",
            "parameterId",
            doc="`acc_precip` precipitation, `pot_evaporation_makkink` potential evaporation, `mean_temp` mean "
            "temperature, or `mean_radiation`, which has no rows for 2012 and 2013.",
            required=True,
        ),
        Number("value", "value", doc="The day's value in `unit`. Null if it is missing."),
        Code.derived("unit", UNIT, doc="`mm`, `°C` or `MJ/m²`."),
        Integer.derived("west_m", CORNER.format(3), doc="The cell's western edge in EPSG:25832.", unit="m"),
        Integer.derived("south_m", CORNER.format(2), doc="The cell's southern edge in EPSG:25832.", unit="m"),
        Code("quality_control", "qcStatus", doc="The control that the value has had, such as `manual`."),
        Timestamp("calculated_at", "calculatedAt", doc="When DMI calculated the value."),
        Timestamp("created_at", "created", doc="When DMI published the value."),
    ),
    key=("cell_id", "day", "parameter"),
    partition="year",
    write=Merge(),
    ignore=("to", "timeResolution"),
    expect=(
        Filled("value", 0.9),
        Holds(
            "coalesce(west_m BETWEEN 400000 AND 950000 AND south_m BETWEEN 6000000 AND 6450000, false)",
            "each cell's id places it in Denmark",
        ),
    ),
    national_rows=890_000,
)
