WITH postcodes AS (SELECT code, name, area_ha, geometry FROM silver.dagi WHERE layer = 'postcode'),
squares AS (
    SELECT floor(ST_X(geometry) / 500) * 500 + 250 AS x, floor(ST_Y(geometry) / 500) * 500 + 250 AS y, count(*) AS homes
    FROM (SELECT * REPLACE (ST_Centroid(geometry) AS geometry) FROM silver.buildings)
    WHERE is_standing AND use_group = 'home' AND geometry IS NOT NULL
    GROUP BY ALL
),
settled AS (
    SELECT name, sum(homes) AS homes, first(ST_Point(x, y) ORDER BY homes DESC, x, y) AS centre
    FROM squares
    JOIN postcodes ON ST_Intersects(geometry, ST_Point(x, y))
    GROUP BY name
),
named AS (
    SELECT name, min(code) AS postcode, first(geometry ORDER BY area_ha DESC, code) AS outline FROM postcodes GROUP BY name
),
-- Postcodes reach far out to sea.
ashore AS (
    SELECT name, ST_PointOnSurface(first(land ORDER BY ST_Area(land) DESC, code)) AS inland
    FROM (
        SELECT unsettled.name, code, ST_Intersection(outline, geometry) AS land
        FROM (FROM named ANTI JOIN settled USING (name)) unsettled
        JOIN (FROM silver.dagi WHERE layer = 'municipality') ON ST_Intersects(outline, geometry)
    )
    WHERE ST_Area(land) > 0
    GROUP BY name
)
SELECT postcode, name, homes, coalesce(centre, inland, ST_PointOnSurface(outline)) AS geometry
FROM named
LEFT JOIN settled USING (name)
LEFT JOIN ashore USING (name)
