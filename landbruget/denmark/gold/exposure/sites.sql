WITH parcels AS (
    -- A property may have parts far from the school.
    SELECT base AS building_id, bfe, unnest(ST_Dump(geometry), recursive := true)
    FROM holders
    JOIN silver.cadastre ON bfe = other
),
grounds AS (
    SELECT building_id, bfe, concat_ws('/', bfe, coalesce(path[1], 1)) AS parcel_id, geom AS parcel
    FROM parcels
    JOIN for_children USING (building_id)
    WHERE ST_Area(geom) <= 50000 AND ST_Distance(geom, geometry) = 0
    QUALIFY row_number() OVER (PARTITION BY building_id ORDER BY ST_Area(geom), bfe, path) = 1
),
sites AS (
    SELECT
        coalesce(parcel_id, building_id) AS site_id,
        min(CASE WHEN bfe IS NOT NULL THEN 'grounds' WHEN geometry IS NULL THEN 'unlocated' ELSE 'point' END) AS basis,
        count(*) FILTER (use_group = 'school') AS school_buildings,
        count(*) FILTER (use_group = 'day_care') AS day_care_buildings,
        min(bfe) AS bfe,
        list_sort(list(building_id)) AS _buildings,
        any_value(coalesce(parcel, geometry)) AS geometry
    FROM for_children
    LEFT JOIN grounds USING (building_id)
    GROUP BY site_id
),
played AS (
    SELECT facility_id, any_value(facility.geometry) AS point, coalesce(min(site_id), facility_id) AS site_id
    FROM silver.outdoor_facilities AS facility
    LEFT JOIN (FROM sites WHERE basis = 'grounds') AS site ON ST_Intersects(site.geometry, facility.geometry)
    WHERE is_playground
    GROUP BY facility_id
)
SELECT
    site_id, bfe, _buildings, _playgrounds,
    coalesce(basis, 'point') AS basis,
    coalesce(COLUMNS('._buildings$'), 0),
    coalesce(len(_playgrounds), CASE WHEN is_complete('silver.outdoor_facilities') THEN 0 END) AS playgrounds,
    coalesce(geometry, point) AS geometry
FROM sites
FULL JOIN (
    SELECT site_id, list_sort(list(facility_id)) AS _playgrounds, any_value(point) AS point FROM played GROUP BY site_id
) USING (site_id)
