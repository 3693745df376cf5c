"""What the emission tables share: the factors, the steps that apply them, and the columns that result."""

from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold.livestock.herd_sizes import IMPOSSIBLE, UNCOUNTED
from landbruget.denmark.gold.lookups import Lookup
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Column, Integer, Number
from landbruget.schema.models import Sql
from landbruget.schema.tables import Agrees

HERE = Path(__file__).parent
FIELDS, HERDS, ACCOUNTS = "gold.field_emissions", "silver.livestock_snapshots", "gold.company_declarations"
PEAT_FACTORS = Lookup.read(HERE / "peat_factors.csv")
NATIONAL_LIVESTOCK = Lookup.read(HERE / "national_livestock.csv")
MACROS = Sql.read(HERE / "factors.sql")
ACTIVITY = (MACROS, NATIONAL_LIVESTOCK, UNCOUNTED, IMPOSSIBLE, Sql.read(HERE / "activity.sql"))
"""The steps that make `herd_emissions`, `account_emissions` and `whole_farms`."""

AVERAGES = (
    "These are national averages, not measurements. They show size and soil, and not how a farm is run, so do not "
    "rank by them."
)
FACTOR_YEAR = Integer("factor_year", doc="The year of the factors: 2023 for any later year, and null before 2015.")
PEAT = (
    Number("peat_ha", doc="Farmland on soil with 6% organic carbon or more.", unit="ha"),
    Number("peat_co2_t", doc="Carbon dioxide from that soil, if it is drained.", unit="t CO2"),
    Number("peat_ch4_t", doc="Methane from it.", unit="t CH4"),
    Number("peat_n2o_t", doc="Nitrous oxide from it.", unit="t N2O"),
    Number("peat_co2e_t", doc="The three gases together. Methane counts 28 times, and N2O 265.", unit="t CO2e"),
)
IN_PROJECT = Number("peat_in_project_ha", doc="The peat in a water project. Nothing is subtracted for it.", unit="ha")
LIVESTOCK = (
    Number("dairy_cows", doc="Cows in milk herds on 1 June.", unit="head"),
    Number("enteric_ch4_t", doc="Methane from the animals' digestion.", unit="t CH4"),
    Number("manure_ch4_t", doc="Methane from their manure.", unit="t CH4"),
    Number("manure_n2o_t", doc="Direct nitrous oxide from their manure, before it is spread.", unit="t N2O"),
    Number("livestock_co2e_t", doc="Those gases together, from cattle, pigs, horses, sheep and goats.", unit="t CO2e"),
)
FERTILISER = (
    Number("applied_kg_n", doc="Nitrogen in mineral and organic fertiliser, in the plan year to July.", unit="kg N"),
    Number("fertiliser_n2o_t", doc="Direct nitrous oxide from spreading it.", unit="t N2O"),
    Number("fertiliser_co2e_t", doc="The same as carbon dioxide.", unit="t CO2e"),
)


def at_least(column: Column) -> Column:
    """Return the column for the known part of a sum."""
    return replace(column, name=f"{column.name}_at_least", doc=f"{column.doc} The known part, or null if none is.")


def conserved(fields: str, herds: str = "true", fertiliser: str = "fertiliser_co2e_t_at_least") -> tuple[Agrees, ...]:
    """Return gates that each source's known emissions add up to those of the fields and herds that count."""
    return (
        sum_gate("peat_co2e_t_at_least", "peat_co2e_t", f"{FIELDS} WHERE {fields}", tolerance=1),
        sum_gate("livestock_co2e_t_at_least", "livestock_co2e_t", f"herd_emissions WHERE {herds}", tolerance=1),
        sum_gate(fertiliser, "fertiliser_co2e_t", "account_emissions", tolerance=1),
    )
