SELECT used.*, crop_area_ha, reason, field_map_is_extract
FROM gold.pesticide_matches
JOIN gold.pesticide_use used USING (file_id, row_id)
WHERE rule IS NULL
