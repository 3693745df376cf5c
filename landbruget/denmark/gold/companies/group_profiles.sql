WITH members AS (
    SELECT
        group_cvr,
        year,
        cvr,
        profile.cvr IS NOT NULL AS has_profile,
        coalesce(fields_at_least > 0, false) AS has_land,
        field_map_is_extract,
        profile.area_ha, pig_animals, cattle_animals, pesticide_load, pesticide_active_ingredient_kg,
        area_ha_at_least, pig_animals_at_least, cattle_animals_at_least, pesticide_load_at_least,
        pesticide_active_ingredient_kg_at_least,
        paid.support_dkk,
        paid.support_dkk_at_least
    FROM gold.company_groups
    LEFT JOIN gold.company_profiles AS profile USING (cvr, year)
    LEFT JOIN support_by_year AS paid USING (cvr, year)
),
-- A firm that a source does not name adds nothing, as a holding company has no fields. But one with land may have
-- sprayed or been paid without being named, and one with any figure may have animals unless its profile says 0.
totals AS (
    SELECT
        group_cvr,
        year,
        count(*) AS firms,
        count(*) FILTER (has_land) AS firms_with_land,
        list(cvr ORDER BY cvr) AS _members,
        bool_or(field_map_is_extract) AS field_map_is_extract,
        sum(COLUMNS('_at_least$')::DECIMAL(28, 8)),
        is_complete('gold.company_groups') AS has_all_firms,
        bool_and(area_ha NOTNULL) FILTER (area_ha_at_least NOTNULL) AS has_area,
        bool_and(pig_animals NOTNULL) FILTER (has_profile) AS has_pigs,
        bool_and(cattle_animals NOTNULL) FILTER (has_profile) AS has_cattle,
        bool_and(pesticide_load NOTNULL) FILTER (has_land OR pesticide_load_at_least NOTNULL) AS has_load,
        bool_and(pesticide_active_ingredient_kg NOTNULL)
            FILTER (has_land OR pesticide_active_ingredient_kg_at_least NOTNULL) AS has_substances,
        bool_and(support_dkk NOTNULL) FILTER (has_land OR support_dkk_at_least NOTNULL) AS has_support
    FROM members
    GROUP BY group_cvr, year
)
SELECT
    totals.*,
    name,
    advertising_protected,
    if(has_all_firms AND has_area, area_ha_at_least, NULL) AS area_ha,
    if(has_all_firms AND has_pigs, pig_animals_at_least, NULL) AS pig_animals,
    if(has_all_firms AND has_cattle, cattle_animals_at_least, NULL) AS cattle_animals,
    if(has_all_firms AND has_load, pesticide_load_at_least, NULL) AS pesticide_load,
    if(has_all_firms AND has_substances, pesticide_active_ingredient_kg_at_least, NULL) AS pesticide_active_ingredient_kg,
    if(has_all_firms AND has_support, support_dkk_at_least, NULL) AS support_dkk
FROM totals
LEFT JOIN gold.companies ON cvr = group_cvr
