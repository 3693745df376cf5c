"""The figures of a profile, in the order in which they are shown."""

from dataclasses import replace

from landbruget.denmark.gold.companies.company_animals import MODEL as ANIMALS
from landbruget.denmark.gold.companies.company_crops import MODEL as CROPS
from landbruget.denmark.gold.companies.company_declarations import MODEL as DECLARED
from landbruget.denmark.gold.companies.company_land import MODEL as LAND
from landbruget.denmark.gold.companies.company_records import MODEL as RECORDS
from landbruget.denmark.gold.companies.company_workers import MODEL as WORKERS
from landbruget.denmark.gold.companies.figures import PROFILES, Figure, Topic, in_hectares, number, select_figures
from landbruget.denmark.gold.companies.money_topics import MONEY_TOPICS
from landbruget.denmark.gold.company_environment import MODEL as ENVIRONMENT
from landbruget.denmark.gold.pesticides.companies import MODEL as PESTICIDES
from landbruget.schema.columns import Integer

FIELDS = "silver.fields"
CROP = "coalesce(crop_name, 'Crop ' || crop)"
IN_ZONES = "format('{} fields, latest zones', year)"
PLAN_YEAR = "format('{}-08-01 to {}-07-31', year - 1, year)"
ESTIMATED = "format('{}, estimated from average yields', year)"
SNAPSHOTS, REGISTER = ("silver.livestock_snapshots",), ("silver.herds",)


def journal_rows(**labels: str) -> tuple[Figure, ...]:
    """Return figures that count a firm's rows in the spray journals."""
    counts = select_figures(PESTICIDES, "pesticide_", **labels)
    return tuple(replace(figure, column=replace(figure.column, unit="journal rows")) for figure in counts)


def of_species(prefix: str, animals: str, movements: str) -> tuple[Topic, ...]:
    """Return the topics for pigs or cattle: animals, antibiotics and movements."""
    return (
        Topic(
            "Animals", SNAPSHOTS, select_figures(ANIMALS, prefix, animals=animals), "animals_period", otherwise=REGISTER
        ),
        Topic(
            "Animals",
            ("silver.antibiotic_use",),
            select_figures(
                ANIMALS,
                prefix,
                animal_doses=f"{animals}: antibiotic doses",
                add_per_100_animal_days=f"{animals}: antibiotics, in months with use",
                antibiotic_sites=f"{animals}: sites with known use",
            ),
            is_part_year=f"{prefix}antibiotics_part_year",
            is_doubted=f"{prefix}doubtful_rows > 0",
        ),
        Topic(
            "Animals",
            (movements,),
            select_figures(ANIMALS, prefix, animals_sent=f"{animals} sent alive, also to its own sites"),
            is_part_year=f"{prefix}sent_part_year",
        ),
    )


TOPICS = (
    Topic("Land", (FIELDS,), select_figures(LAND, area_ha="Farmed area", fields="Fields")),
    Topic("Land", (FIELDS, "silver.dagi"), select_figures(LAND, municipalities="Municipalities farmed in")),
    Topic(
        "Land",
        (FIELDS, "silver.cadastre"),
        select_figures(LAND, properties="Properties farmed"),
        "format('{} fields, latest cadastre', year)",
    ),
    Topic(
        "Land",
        (FIELDS, "silver.organic_areas"),
        (
            *in_hectares(ENVIRONMENT, organic_ha="Organic area"),
            number("organic_percent", "%", "Organic share", "`organic_ha` as a percentage of `area_ha`."),
        ),
    ),
    Topic("Land use", (FIELDS,), select_figures(CROPS, crop_area_ha="area"), table=CROPS.table.name, subject=CROP),
    Topic(
        "Production",
        (FIELDS, "silver.statistics"),
        (
            number("estimated_area_ha", "ha", "Area with an estimate", "The crops whose production is estimated."),
            number("cereals_t", "t", "All cereal grain", "An estimate, without straw. Null if a cereal has none."),
        ),
        ESTIMATED,
    ),
    Topic(
        "Production",
        (FIELDS, "silver.statistics"),
        select_figures(CROPS, production_t="harvest", straw_t="straw"),
        ESTIMATED,
        table=CROPS.table.name,
        subject=CROP,
    ),
    Topic(
        "Environment",
        (FIELDS, "silver.bnbo"),
        in_hectares(
            ENVIRONMENT,
            bnbo_ha="In well protection zones (BNBO)",
            bnbo_action_required_ha="In BNBO, action required",
            bnbo_not_reviewed_ha="In BNBO, not yet reviewed",
            bnbo_unknown_status_ha="In BNBO, status unknown",
            bnbo_completed_ha="In BNBO, action completed",
        ),
        IN_ZONES,
    ),
    Topic(
        "Environment", (FIELDS, "silver.wetlands"), in_hectares(ENVIRONMENT, wetland_ha="On carbon-rich soil"), IN_ZONES
    ),
    Topic(
        "Environment",
        (FIELDS, "silver.wetlands", "silver.water_projects"),
        (
            *in_hectares(ENVIRONMENT, wetland_in_project_ha="On carbon-rich soil, in a water project"),
            number(
                "wetland_outside_project_ha",
                "ha",
                "On carbon-rich soil, in no water project",
                "`wetland_ha` less `wetland_in_project_ha`. Null unless the projects of the whole country are known.",
            ),
        ),
        IN_ZONES,
    ),
    Topic(
        "Environment",
        (FIELDS, "silver.groundwater_action_areas", "silver.groundwater_catchments"),
        in_hectares(
            ENVIRONMENT,
            groundwater_action_ha="In groundwater action areas",
            groundwater_catchment_ha="In catchments of waterworks",
        ),
        IN_ZONES,
    ),
    Topic(
        "Environment",
        ("silver.environmental_sites",),
        select_figures(
            RECORDS,
            supervised_sites="Sites under environmental supervision",
            environmental_inspections="Environmental inspections",
            environmental_enforcements="Acts of enforcement",
            environmental_decisions="Permits and other decisions",
        ),
        "'all that is listed'",
        table=RECORDS.table.name,
    ),
    Topic(
        "Environment",
        ("silver.water_projects",),
        select_figures(RECORDS, water_projects="Water projects and studies that name it"),
        "'all that is listed'",
        table=RECORDS.table.name,
    ),
    Topic(
        "Environment", ("silver.small_biotopes",), select_figures(DECLARED, small_biotope_ha="Small biotopes declared")
    ),
    Topic(
        "Fertiliser",
        ("silver.fertiliser_accounts",),
        (
            *select_figures(
                DECLARED,
                nitrogen_used_kg_n="Nitrogen used",
                nitrogen_quota_kg_n="Nitrogen quota",
                manure_kg_n="Nitrogen in manure used",
                mineral_kg_n="Nitrogen in mineral fertiliser",
                account_area_ha="Area in the account",
            ),
            number("nitrogen_kg_n_per_ha", "kg N/ha", "Nitrogen used per hectare", "Of `account_area_ha`."),
        ),
        "format('the account of {}', year)",
    ),
    Topic(
        "Fertiliser",
        ("silver.field_plans",),
        select_figures(
            DECLARED, planned_area_ha="Area in the fertiliser plan", planned_quota_kg_n="Nitrogen quota of its fields"
        ),
        "format('the plan for {}', year)",
    ),
    Topic(
        "Fertiliser",
        ("silver.catch_crops",),
        select_figures(
            DECLARED,
            catch_crop_declared_ha="Area in its catch crop declaration",
            catch_crop_ha="Declared as catch crops",
            catch_crop_converted_ha="All of it, converted to catch crops",
        ),
    ),
    Topic(
        "Pesticides",
        ("silver.spray_journals",),
        select_figures(
            PESTICIDES,
            "pesticide_",
            treated_area_ha="Treated area",
            product_kg="Products used, by mass",
            product_l="Products used, by volume",
        )
        + journal_rows(doubtful_rows="Doubtful journal rows, left out"),
        PLAN_YEAR,
    ),
    Topic(
        "Pesticides",
        ("silver.spray_journals", "silver.pesticide_products"),
        (
            *select_figures(
                PESTICIDES,
                "pesticide_",
                active_ingredient_kg="Active substances",
                pfas_kg="Active substances on the PFAS list",
                glyphosate_kg="Glyphosate",
                diquat_kg="Diquat",
                load="Pesticide load",
                load_per_ha="Pesticide load per treated hectare",
            ),
            *(
                number(
                    f"pesticide_{kind.lower()}_load_per_ha",
                    "B/ha",
                    f"Load of {kind} products per treated hectare",
                    f"The load of products with {kind}, divided by `pesticide_treated_area_ha`.",
                )
                for kind in ("PFAS", "glyphosate", "diquat")
            ),
            *journal_rows(
                rows_after_deadline="Uses reported after a deadline (unverified)",
                rows_cannot_tell="Uses that the register's dates cannot settle",
            ),
        ),
        PLAN_YEAR,
        is_doubted="pesticide_doubtful_rows > 0",
    ),
    Topic(
        "Animals",
        SNAPSHOTS,
        (
            Figure(
                Integer("livestock_sites", doc="The sites (CHR) where it has a herd.", unit="sites"),
                "Livestock sites",
                "livestock_sites_at_least",
            ),
        ),
        "animals_period",
        otherwise=REGISTER,
    ),
    Topic(
        "Animals",
        SNAPSHOTS,
        select_figures(ANIMALS, animals="animals"),
        "animals_period",
        otherwise=REGISTER,
        table=ANIMALS.table.name,
        subject="coalesce(species, 'Species ' || species_code)",
        where="species_code NOT IN (12, 15)",
    ),
    *of_species("pig_", "Pigs", "silver.svineflytning"),
    *of_species("cattle_", "Cattle", "silver.cattle_stays"),
    *MONEY_TOPICS,
    Topic(
        "Workers",
        ("silver.company_employees",),
        select_figures(WORKERS, employees="Employees", full_time_equivalents="Full-time equivalents"),
        "employees_period",
    ),
    Topic("Workers", ("silver.work_permits",), select_figures(WORKERS, work_permits="Work permits")),
    Topic("Workers", ("silver.worker_injuries",), select_figures(WORKERS, injuries="Reported injuries")),
    Topic(
        "Workers",
        ("silver.work_inspections",),
        select_figures(
            WORKERS,
            work_decisions="Workplace inspection decisions",
            immediate_orders="Immediate orders",
            work_decisions_appealed="Decisions appealed",
        ),
        "work_decisions_from || ' to ' || work_decisions_to",
        "work_decisions_from > make_date(year, 1, 1) OR work_decisions_to < make_date(year, 12, 31)",
    ),
)
TOPIC_OF = {figure.name: topic for topic in TOPICS if topic.table == PROFILES for figure in topic.figures}
FIGURES = {figure.name: figure for topic in TOPIC_OF.values() for figure in topic.figures}
"""Those that are columns of `gold.company_profiles`."""
