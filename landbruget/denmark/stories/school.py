"""The fields round one school. It names no firm, and lists the fields of unknown use too."""

from landbruget.schema.stories import Story

# In DuckDB 1.5.5, ST_Distance gives 0 between two polygons that have edges on one line.
FIELDS = """
    WITH asked AS (SELECT ST_Point(getvariable('subject').x, getvariable('subject').y) AS point),
    site AS MATERIALIZED (
        SELECT site_id, basis, coalesce(geometry, point) AS outline, round(ST_Distance(geometry, point)) AS away,
            CASE WHEN school_buildings > 0 THEN 'school' WHEN day_care_buildings > 0 THEN 'day care centre'
                WHEN site_id IS NOT NULL THEN 'playground' END AS kind
        FROM asked LEFT JOIN gold.childrens_sites ON ST_Distance(geometry, point) <= 150
        ORDER BY kind = 'playground', away, site_id LIMIT 1
    ),
    estimate AS (FROM gold.sprayed_fields WHERE plan_year = getvariable('year') - 1),
    labels AS MATERIALIZED (SELECT basis, placed_share_of_rows, is_extract FROM estimate LIMIT 1),
    mapped AS NOT MATERIALIZED (FROM gold.field_environment WHERE year = getvariable('year')),
    fields AS (
        SELECT field_key, crop_code, area_ha, 'estimated' AS use, COLUMNS('_at_least$'),
            ST_Distance_GEOS(geometry, outline) AS metres
        FROM estimate JOIN site ON ST_Intersects_Extent(geometry, ST_Expand(outline, 500))
        UNION ALL BY NAME
        SELECT field_id AS field_key, mapped.crop_code, area_m2 / 1e4 AS area_ha,
            if(status = 'reported_unsprayed', 'none reported', 'unknown') AS use,
            ST_Distance_GEOS(geometry, outline) AS metres
        FROM mapped JOIN site ON ST_Intersects_Extent(geometry, ST_Expand(outline, 500))
        JOIN gold.field_pesticides USING (year, field_id)
        WHERE status <> 'allocated' AND (SELECT basis FROM labels) = 'spray journals'
    )"""

STORY = Story(
    "What may have been sprayed near a given school?",
    reads=("gold.sprayed_fields", "gold.childrens_sites", "gold.field_environment", "gold.field_pesticides"),
    sources=(
        *("spray_journals", "pesticide_dataset", "pesticide_products", "fields"),
        *("buildings", "cadastre", "playgrounds"),
    ),
    years="SELECT DISTINCT plan_year + 1 AS year FROM gold.sprayed_fields ORDER BY year DESC",
    answer=f"""{FIELDS},
        crops AS (SELECT crop_code, arg_max(crop_name, year) AS crop FROM gold.field_environment GROUP BY crop_code),
        names AS (
            SELECT field_key, string_agg(DISTINCT product, '; ' ORDER BY product) AS product_names
            FROM (
                SELECT field_key, plan_year,
                    format('{{}} ({{}})', coalesce(product_name, 'unknown product'), coalesce(product_id, 'no number'))
                        AS product
                FROM gold.sprayed_field_products
            ) SEMI JOIN fields USING (field_key)
            WHERE plan_year = getvariable('year') - 1 GROUP BY field_key
        )
        SELECT
            round(metres)::INTEGER AS "Distance (m)",
            field_key AS "Field",
            coalesce(crop, 'crop ' || crop_code) AS "Crop",
            round(area_ha, 1) AS "Area (ha)",
            use AS "Pesticide use",
            round(estimated_product_kg_at_least, 2) AS "Solid products, at least (kg)",
            round(estimated_product_l_at_least, 2) AS "Liquid products, at least (l)",
            round(estimated_load_at_least, 2) AS "Pesticide load, at least (B)",
            product_names AS "Estimated products (registration number)"
        FROM fields LEFT JOIN crops USING (crop_code) LEFT JOIN names USING (field_key)
        WHERE metres <= 500 ORDER BY metres, field_key""",
    about=f"""{FIELDS},
        counts AS (
            SELECT count(*) FILTER (use = 'estimated') AS sprayed, count(*) FILTER (use = 'unknown') AS unknown
            FROM fields WHERE metres <= 500
        )
        SELECT
            format('Estimated spraying within 500 m of {{}}{{}}, {{}}', coalesce('the ' || kind || ' at ', ''),
                getvariable('subject').name, getvariable('year')) AS title,
            format('1 August {{}} to 31 July {{}}.', getvariable('year') - 1, getvariable('year')) AS period,
            concat(
                format('Fields with estimated use: {{:,}}. ', sprayed),
                if(labels.basis = 'spray journals', format('Fields of unknown use: {{:,}}. ', unknown),
                    'The estimate is ' || labels.basis || '''s, and must be credited. It omits all other fields. '),
                format('The estimate places {{:.0f}}% of all spray journals'' rows on fields. ',
                    100 * placed_share_of_rows),
                if(is_extract, 'It rests on an extract, so fields may be missing here. ', ''),
                'A field without an estimate may have been sprayed.'
            ) AS coverage,
            if(kind IS NULL, 'The lake has no school within 150 m of the place, so they run from the place itself.',
                format('They run from the {{}} of the {{}} {{}}, which is {{:.0f}} m from the place that was given.',
                    if(site.basis = 'grounds', 'edge of the grounds', 'point'), kind, site_id, away)) AS distances,
            'Journals name no field, so a firm''s total for a crop is spread over its fields. Amounts are for whole '
                || 'fields, and do not show that the nearest part was sprayed, or that anyone was exposed. '
                || 'The load is the quantity weighted by harm to health and the environment, in the product '
                || 'register''s unit B.' AS note,
            [
                if(labels.basis = 'spray journals', 'pesticide_dataset', 'spray_journals'),
                if(kind = 'playground', NULL, 'playgrounds')
            ] AS unused_sources
        FROM site, labels, counts""",
    subject="the school's address, or its LON,LAT",
    details=("gold.sprayed_field_products",),
)
