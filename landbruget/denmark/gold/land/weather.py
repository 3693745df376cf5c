from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import Code, Column, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Holds, Table

CELLS = Sql("""
    CREATE TEMP TABLE cells AS
    SELECT cell_id, ST_MakeEnvelope(west_m, south_m, west_m + 10000, south_m + 10000) AS geometry
    FROM (SELECT DISTINCT cell_id, west_m, south_m FROM silver.climate)""")

MODEL = Model(
    Table(
        "gold.weather_by_municipality",
        "Each month's rain, evaporation and temperature, as the mean over a municipality's area. A figure is null "
        "unless every day of the month has values for at least 90% of the area.",
        columns=(
            Integer("year", doc="The calendar year."),
            Integer("month", doc="From 1 to 12."),
            Code("municipality_code", doc="The municipality.", form=OWN),
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            Number("precipitation_mm", doc="Rain and snow.", unit="mm"),
            Number("evaporation_mm", doc="Potential evaporation, by Makkink's formula.", unit="mm"),
            Number("water_balance_mm", doc="The first less the second. A dry month is below 0.", unit="mm"),
            Number("mean_temperature_c", doc="The mean of the days.", unit="°C"),
            zones.share("share_in_grid", "The share of the municipality that lies in the grid's cells."),
            Column("_cells", "VARCHAR[]", "The `cell_id` of each of those cells."),
        ),
        key=("year", "month", "municipality_code"),
        expect=(Holds("share_in_grid <= 1.000001", "no land is in two cells"),),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.climate", "silver.dagi"),
    steps=(CELLS, Overlay(Zones("cells", "cell_id"), (Areas("inside", zones.MUNICIPALITIES),))),
    uses={
        "silver.climate": "that.year = this.year AND month(that.day) = this.month "
        "AND that.parameter <> 'mean_radiation' AND list_contains(this._cells, that.cell_id)",
        "silver.dagi": zones.SAME_MUNICIPALITY,
    },
)
