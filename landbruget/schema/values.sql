-- Wire text to typed values. What cannot be read becomes null, and the clean step counts it.

CREATE MACRO finite(number) AS CASE WHEN isfinite(number) THEN number END;

-- A lone comma is the Danish decimal mark. Where both marks occur, the last one is.
CREATE MACRO read_number(value) AS finite(try_cast(CASE
    WHEN NOT contains(value, ',') THEN value
    WHEN regexp_full_match(value, '-?(\d+|\d{1,3}([. ]\d{3})+),\d+')
        THEN replace(regexp_replace(value, '[. ]', '', 'g'), ',', '.')
    WHEN regexp_full_match(value, '-?\d{1,3}(,\d{3})+\.\d+') THEN replace(value, ',', '')
END AS DOUBLE));

CREATE MACRO read_integer(value) AS CASE
    WHEN regexp_full_match(value, '-?\d+') THEN try_cast(value AS BIGINT)
    WHEN read_number(value) % 1 = 0 THEN try_cast(read_number(value) AS BIGINT)
END;

CREATE MACRO read_flag(value) AS CASE
    WHEN lower(value) IN ('true', 't', '1', '1.0', 'ja', 'j', 'yes', 'y', 'sand') THEN true
    WHEN lower(value) IN ('false', 'f', '0', '0.0', 'nej', 'n', 'no', 'falsk') THEN false
END;

CREATE MACRO is_epoch_ms(value) AS regexp_full_match(value, '-?\d{9,14}');

CREATE MACRO has_zone(value) AS regexp_matches(value, ':\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?)$');

-- Danish publishers write the day first.
CREATE MACRO read_timestamp(value) AS CASE
    WHEN regexp_matches(value, '^\d{4}[-/]\d') THEN CASE
        WHEN ends_with(value, 'Z') THEN try_cast(rtrim(value, 'Z') AS TIMESTAMP)
        WHEN has_zone(value) THEN make_timestamp(epoch_us(try_cast(value AS TIMESTAMPTZ)))
        ELSE try_cast(value AS TIMESTAMP)
    END
    WHEN is_epoch_ms(value) THEN epoch_ms(try_cast(value AS BIGINT))
    WHEN regexp_full_match(value, '\d{8}') THEN try_strptime(value, '%Y%m%d')
    WHEN regexp_matches(value, '^\d\d?[-./]\d\d?[-./]\d{4}') THEN try_strptime(
        regexp_replace(value, '[./]', '-', 'g'), ['%d-%m-%Y', '%d-%m-%Y %H:%M:%S', '%d-%m-%Y %H:%M']
    )
END;

-- An instant is a day in Denmark: 23:00 UTC in winter is midnight on the next day.
CREATE MACRO read_date(value) AS CASE
    WHEN has_zone(value) OR is_epoch_ms(value)
        THEN timezone('Europe/Copenhagen', timezone('UTC', read_timestamp(value)))
    ELSE read_timestamp(value)
END::DATE;
