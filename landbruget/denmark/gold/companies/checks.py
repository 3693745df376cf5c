"""The rules that mark impossible rows as doubtful, for each source that is summed by firm.

The rules for spray journals are in `pesticides/doubts.sql`.
"""

from dataclasses import replace

from landbruget.denmark.gold.companies.totals import Checked, Doubt
from landbruget.denmark.gold.livestock.antibiotics import IMPOSSIBLE_USE
from landbruget.denmark.sources.area_subsidies import SCHEMES

APPLICATION = "(PARTITION BY cvr, journal_number)"
ACCOUNT = "area_ha, used_kg_n, manure_kg_n, mineral_kg_n, corrected_quota_kg_n"
NITROGEN = """greatest(
    abs(used_kg_n), abs(manure_kg_n), abs(mineral_kg_n), abs(other_organic_kg_n), abs(corrected_quota_kg_n))"""
GRANT = "greatest(abs(amount_dkk), abs(granted_dkk), abs(lapsed_dkk))"
ELIGIBLE = f"greatest({', '.join(f'{scheme.lower()}_eligible_ha' for scheme in SCHEMES)})"


def field_doubts(area: str) -> tuple[Doubt, ...]:
    """Return the checks for a row about one field. The largest field in the country has a little over 700 ha."""
    return (
        Doubt("area_above_any_field", "one field is over 1,000 ha", f"{area} > 1000", area, "ha"),
        Doubt(
            "area_far_above_fields",
            "one field is 20 times or more all the land that the firm declared",
            f"far_above({area}, land_ha)",
            area,
            "ha",
        ),
        Doubt("negative_area", "the area is below zero", f"{area} < 0", area, "ha"),
    )


def beyond_field(area: str, field: str) -> Doubt:
    """Return the check for an area that is derived from a field's area, and so cannot be far above it."""
    condition = f"far_above({area}, greatest(coalesce({field}, 1000), 0.1))"
    return Doubt("area_far_above_field", "the area that counts is 20 times or more the field's", condition, area, "ha")


TOO_MUCH_NITROGEN = Doubt(
    "nitrogen_far_above_usual",
    "it is 4,000 kg of nitrogen a hectare or more",
    f"far_above({NITROGEN}, 200 * coalesce(greatest(nullif(area_ha, 0), land_ha), 10000)) AND {NITROGEN} >= 4000",
    NITROGEN,
    "kg N",
)

CATCH_CROPS = Checked(
    "silver.catch_crops",
    (
        *field_doubts("coalesce(area_ha, precision_area_ha)"),
        beyond_field("converted_area_ha", "greatest(area_ha, precision_area_ha)"),
    ),
)
AREA_SUBSIDIES = Checked("silver.area_subsidies", (*field_doubts(ELIGIBLE), beyond_field(ELIGIBLE, "area_ha")))
FIELD_PLANS = Checked(
    "silver.field_plans",
    (
        *field_doubts("area_ha"),
        replace(
            TOO_MUCH_NITROGEN,
            condition="far_above(quota_kg_n, 200 * greatest(coalesce(area_ha, 1000), 1))",
            stated="quota_kg_n",
        ),
    ),
)
FERTILISER_ACCOUNTS = Checked(
    "silver.fertiliser_accounts",
    (
        TOO_MUCH_NITROGEN,
        Doubt(
            "second_account",
            "the firm has another account for the year, which this one may replace or add to",
            "cvr_valid AND account_number > 1",
            "used_kg_n",
            "kg N",
        ),
    ),
    # An account that is listed twice counts once. Of two that differ, the smaller is a lower bound either way.
    f"""*, dense_rank() OVER (PARTITION BY cvr, year ORDER BY used_kg_n, {ACCOUNT}) AS account_number,
        row_number() OVER (PARTITION BY cvr, year, {ACCOUNT}) > 1 AS is_repeat""",
)
SLAUGHTER_PREMIUMS = Checked(
    "silver.slaughter_premiums",
    (
        Doubt(
            "amount_far_above_usual",
            "the premium is 20,000 DKK an animal or more, where about 1,000 is usual",
            "far_above(abs(amount_dkk), 1000 * coalesce(nullif(abs(animals), 0), 10000))",
            "amount_dkk",
            "DKK",
        ),
        Doubt("animals_above_any_farm", "it is for over 100,000 animals", "animals > 100000", "animals", "head"),
    ),
)
DE_MINIMIS = Checked(
    "silver.de_minimis",
    (
        Doubt(
            "amount_far_above_ceiling",
            "one entry is 20 times or more the ceiling of about 150,000 DKK",
            "far_above(abs(amount_dkk), 150000)",
            "amount_dkk",
            "DKK",
        ),
    ),
    # An entry without a year belongs to the year of its application.
    f"""* REPLACE (coalesce(year, CASE
        WHEN journal_number IS NOT NULL AND min(year) OVER {APPLICATION} = max(year) OVER {APPLICATION}
        THEN min(year) OVER {APPLICATION} END) AS year)""",
)
ANTIBIOTICS = Checked(
    "silver.antibiotic_use",
    (
        Doubt(
            "doses_far_above_animals",
            "the doses would treat every animal twice on every day of the month",
            IMPOSSIBLE_USE,
            "animal_doses",
            "ADD",
        ),
    ),
    "*, chr AS file_id",
)
PROJECT_GRANTS = Checked(
    "silver.project_grants",
    (Doubt("amount_above_any_grant", "one grant is 500 million DKK or more", f"{GRANT} >= 5e8", GRANT, "DKK"),),
)
WORK_PERMITS = Checked(
    "silver.work_permits",
    (
        Doubt(
            "permits_above_any_farm",
            "it is 1,000 permits or more for one nationality",
            "permits >= 1000 AND pooled IS NOT TRUE",
            "permits",
            "permits",
        ),
    ),
)
OWNERS = "silver.production_unit_owners"
# The unit's owner on the day of a decision. On the day of a sale both firms may be listed.
OWNER = f"""(
    SELECT first(owner.cvr ORDER BY owned_from DESC, owner.cvr) FROM {OWNERS} AS owner
    WHERE owner.p_number = work_inspections.p_number AND owner.cvr_valid
        AND decided_on BETWEEN coalesce(owned_from, decided_on) AND coalesce(owned_to, decided_on))"""
WORK_DECISIONS = Checked(
    "silver.work_inspections",
    (
        Doubt(
            "decisions_far_above_usual",
            "it is 100 decisions or more on one problem in one day",
            "decisions >= 100",
            "decisions",
            "decisions",
        ),
    ),
    f"*, p_number AS file_id, year(decided_on) AS year, {OWNER} AS cvr, {OWNER} IS NOT NULL AS cvr_valid",
)
CHECKED = (
    *(CATCH_CROPS, AREA_SUBSIDIES, FIELD_PLANS, FERTILISER_ACCOUNTS, SLAUGHTER_PREMIUMS, DE_MINIMIS, PROJECT_GRANTS),
    *(ANTIBIOTICS, WORK_PERMITS, WORK_DECISIONS),
)
