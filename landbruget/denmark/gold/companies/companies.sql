WITH objecting AS (
    SELECT cvr FROM silver.catch_crops WHERE no_marketing
    UNION SELECT cvr FROM silver.slaughter_premiums WHERE no_marketing
),
owned AS (
    SELECT cvr, count(*) AS owners, count(*) FILTER (is_person) AS persons FROM holdings WHERE owned_to IS NULL GROUP BY cvr
)
SELECT
    met.cvr,
    entry.cvr IS NOT NULL AS in_register,
    entry.is_personal IS NOT FALSE AS is_personal,
    objecting.cvr IS NOT NULL OR entry.advertising_protected AS advertising_protected,
    CASE WHEN NOT entry.is_personal THEN entry.name END AS name,
    CASE WHEN NOT entry.is_personal THEN nullif(concat_ws(
        ', ',
        nullif(concat_ws(' ', street, nullif(concat(house_number, house_letter), '')), ''),
        nullif(concat_ws(' ', postcode, post_town), '')
    ), '') END AS address,
    municipality_code,
    municipality,
    coalesce(legal_form_name, entry.legal_form) AS legal_form,
    industry_code,
    industry,
    status,
    started_on,
    ended_on,
    if(entry.legal_owners IS NULL, NULL, coalesce(owners, 0)) AS legal_owners,
    if(entry.legal_owners IS NULL, NULL, coalesce(persons, 0)) AS personal_owners,
    objecting.cvr IS NOT NULL AND entry.advertising_protected IS NOT TRUE AS _objected
FROM met
LEFT JOIN silver.companies AS entry ON entry.cvr = met.cvr
LEFT JOIN owned ON owned.cvr = met.cvr
LEFT JOIN objecting ON objecting.cvr = met.cvr
