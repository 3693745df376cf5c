"""Makes gold of national size by SQL, without the pipeline. Its figures are random, which costs a reader the same."""

from dataclasses import replace
from datetime import UTC, datetime

from landbruget.demo.replicas import prepare_home
from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies import ranking_lists, rankings
from landbruget.denmark.gold.companies.topics import FIGURES
from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from landbruget.runtime.home import Home
from tests.support.lakes import only

YEAR, YEARS, FILLED = 2026, 11, 0.25
WEST, SOUTH, WIDTH, HEIGHT = 450_000, 6_080_000, 175_000, 245_000
"""A box with the area of Denmark, which holds 7 by 14 municipalities."""
SYLLABLES = "['søn', 'der', 'gård', 'by', 'lund', 'bæk', 'høj', 'sted', 'rup', 'holm', 'vang', 'skov', 'mose', 'ager']"
WORD = " || ".join([f"{SYLLABLES}[1 + floor(random() * 14)::INT]"] * 3)
ANYWHERE = f"ST_Point({WEST} + random() * {WIDTH}, {SOUTH} + random() * {HEIGHT})"


def queries(fields: int, firms: int) -> dict[str, str]:
    """Return the SQL for each table. Every firm has a name, which is the worst case for the search."""
    numbers = f"(SELECT (99000000 + range)::VARCHAR AS cvr FROM range({firms}))"
    figures = ", ".join(f"if(random() < {FILLED}, round(random() * 1000, 4), NULL) AS {name}" for name in FIGURES)
    share = "area_m2 * if(random() < {}, random(), 0)"
    places = "(SELECT range AS n, format('{:04d}', range) AS municipality_code FROM range(98))"
    sites = "(SELECT range::VARCHAR AS site_id FROM range(8000))"
    corner = f"{WEST} + n % 7 * 25000, {SOUTH} + n // 7 * 17500"
    return {
        "fields": f"""SELECT {YEAR} AS year, '26-' || range AS field_id, (99000000 + range % {firms})::VARCHAR AS cvr,
            true AS cvr_valid, crop_code, 'Afgrøde ' || crop_code AS crop_name, geometry, ST_Area(geometry) AS area_m2,
            format('{{:04d}}', range % 98) AS municipality_code
            FROM (
                SELECT range, (300 * random() ** 4)::INT AS crop_code,
                    ST_Multi(ST_Buffer({ANYWHERE}, 40 + 140 * random(), 6)) AS geometry
                FROM range({fields}))""",
        "gold.field_environment": f"""SELECT *, {share.format(0.03)} AS bnbo_m2,
            {share.format(0.15)} AS wetland_m2 FROM fields""",
        "gold.field_municipalities": "SELECT year, field_id, municipality_code, cvr, cvr_valid, area_m2 FROM fields",
        "gold.field_pesticides": """SELECT year, field_id, year - 1 AS plan_year, 'allocated' AS status,
            if(random() < 0.7, 4 * random() * random(), NULL) AS estimated_load_per_ha FROM fields""",
        "gold.pesticide_applications": """SELECT year - 1 AS plan_year, field_id, 'l' AS unit, 9 * random() AS quantity,
            '1-' || (200 * random())::INT AS product_id FROM fields, range(3)""",
        "gold.municipality_outlines": f"""SELECT municipality_code, 'Demo ' || n AS municipality_name,
            ST_Multi(ST_MakeEnvelope({corner}, 25000 + {corner} + 17500)) AS geometry FROM {places}""",
        "gold.land_by_municipality": f"""SELECT {YEAR} AS year, municipality_code, 40000 * random() AS farmed_ha,
            random() AS farmed_share FROM {places}""",
        "gold.towns": f"""SELECT (1000 + range)::VARCHAR AS postcode, {WORD} AS name, {ANYWHERE} AS geometry
            FROM range(600)""",
        "gold.childrens_sites": f"SELECT site_id, 1 AS school_buildings, {ANYWHERE} AS geometry FROM {sites}",
        "gold.childrens_site_drift": f"""SELECT {YEAR - 1} AS plan_year, site_id, 500 * random() AS nearest_field_m
            FROM {sites}""",
        "gold.companies": f"""SELECT cvr, 'Demo ' || {WORD} || ' ' || {WORD} || ' ApS' AS name, true AS in_register,
            format('{{:04d}}', cvr::INT % 98) AS municipality_code, 'Demo ' || cvr::INT % 98 AS municipality
            FROM {numbers}""",
        "gold.company_profiles": f"""SELECT cvr, {YEAR} - range AS year, 'DKK' AS currency, {figures}
            FROM {numbers}, range({YEARS})""",
    }


def fill(home: Home, fields: int, firms: int) -> None:
    prepare_home(home, fields, 1)
    lake, tables = Lake(home), queries(fields, firms)
    with LakeTransaction(lake) as transaction, workspace(home) as (con, _):
        con.execute(f"CREATE TEMP TABLE fields AS {tables.pop('fields')}")
        for name, query in tables.items():
            table = DENMARK.tables[name]
            partition = {"year": str(YEAR), "plan_year": str(YEAR - 1)}.get(table.partition or "", "")
            version = transaction.write(con, table, partition, f"FROM {lake.rows(table, [])} UNION ALL BY NAME {query}")
            transaction.accept(replace(version, complete=True, as_of=datetime.now(UTC)))
        transaction.commit("benchmark")
    enrich(only(rankings.MODEL, ranking_lists.MODEL), lake)
