CREATE TEMP MACRO far_above(value, usual) AS coalesce(value >= 20 * usual, false);

-- The hectares of each crop that a firm declared. They are a lower bound in an extract, or if a field was rejected.
CREATE TEMP VIEW declared_crops AS
SELECT
    year,
    cvr,
    crop_code,
    sum(try_cast(coalesce(declared_area_ha, area_ha) AS DECIMAL(15, 6)))::DOUBLE AS crop_ha,
    is_complete('silver.fields', year) AND NOT may_lack('silver.fields', 'cvr', cvr, in_year := year) AS is_whole_farm
FROM silver.fields
WHERE cvr_valid
GROUP BY year, cvr, crop_code
HAVING crop_ha > 0;

CREATE TEMP VIEW declared_land AS
SELECT year, cvr, is_whole_farm, sum(crop_ha::DECIMAL(18, 6))::DOUBLE AS land_ha FROM declared_crops GROUP BY ALL;
