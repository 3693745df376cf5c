-- UNION drops the rows that a file repeats, and those that recur in each state of a history.
WITH events (chr, event_on, until, kind, species_code, herd_number, subject, outcome) AS (
    SELECT
        chr, status_on, NULL::DATE, 'disease status', species_code, NULL::BIGINT, coalesce(disease, disease_code),
        nullif(concat_ws(', ', coalesce(status, status_code), coalesce(level, level_code)), '')
    FROM silver.veterinary_events
    UNION
    SELECT chr, valid_from::DATE, NULL, 'health status', 15, herd_number, 'SPF', health_status
    FROM silver.spf_health
    QUALIFY health_status IS DISTINCT FROM lag(health_status) OVER (PARTITION BY herd_number ORDER BY valid_from)
        AND (has_status OR lag(has_status) OVER (PARTITION BY herd_number ORDER BY valid_from))
    UNION
    SELECT chr, danish_certified_on, danish_expires_on, 'certificate', 15, herd_number, 'DANISH', NULL
    FROM silver.spf_health
    WHERE danish_certified_on IS NOT NULL
    UNION
    SELECT chr, inspected_on, NULL, 'tail docking inspection', 15, herd(herd_number), NULL, standard_result(result)
    FROM silver.tail_docking
    UNION
    SELECT chr, focus_from, focus_to, 'welfare focus', species(species_code), herd(herd_number), known_focus(focus_area), NULL
    FROM silver.welfare_focus_areas
    WHERE focus_area NOT ILIKE '%ikke defineret%'
)
SELECT *, left(md5(to_json(events)::VARCHAR), 16) AS event_id FROM events WHERE chr IS NOT NULL
