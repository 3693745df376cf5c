-- The identifier rules. Each takes text as publishers and spreadsheets write it.

-- Excel escapes a character as _xHHHH_, and a numeric cell comes as 12345674.0 or 1.2345674E7.
CREATE MACRO unescaped(value) AS
    regexp_replace(regexp_replace(value, '_x003(\d)_', '\1', 'g'), '_x0020_|[\s\x{a0}]', '', 'g');

CREATE MACRO digits(value) AS CASE
    WHEN regexp_full_match(value, '\d+') THEN value
    WHEN regexp_full_match(value, '\d\.\d+[eE]\+?0?\d') THEN
        -- A spreadsheet's 1.23457E+07 has lost digits, and would name another firm.
        CASE WHEN strpos(lower(value), 'e') - 3 = try_cast(value[-1] AS INTEGER)
            THEN try_cast(try_cast(value AS DOUBLE) AS BIGINT)::VARCHAR END
    ELSE nullif(regexp_extract(unescaped(value), '^(\d+)(?:[.,]0+)?$', 1), '')
END;

CREATE MACRO padded(number, width) AS
    CASE WHEN length(number) <= width AND ltrim(number, '0') <> '' THEN lpad(number, width, '0') END;

CREATE MACRO pad_digits(value, width) AS padded(digits(value), width);

-- Anything longer than eight digits may be a CPR number, so it becomes null and is never shown.
CREATE MACRO read_cvr(value) AS pad_digits(regexp_replace(value, '^[dD][kK][- ]?', ''), 8);

CREATE MACRO is_valid_cvr(cvr) AS coalesce(
    regexp_full_match(cvr, '[1-9]\d{7}')
    AND (
        2 * ascii(cvr[1]) + 7 * ascii(cvr[2]) + 6 * ascii(cvr[3]) + 5 * ascii(cvr[4]) + 4 * ascii(cvr[5])
        + 3 * ascii(cvr[6]) + 2 * ascii(cvr[7]) + ascii(cvr[8]) - 30 * ascii('0')
    ) % 11 = 0,
    false
);

CREATE MACRO read_chr(value) AS pad_digits(value, 6);

CREATE MACRO read_bfe(value) AS nullif(try_cast(digits(value) AS BIGINT), 0);

-- A date and four digits, as people type them; a numeric cell drops the leading zero. There is no checksum.
CREATE MACRO mask_cpr_once(value) AS regexp_replace(
    value,
    '(^|\D)(?:'
        || '[1-9](?:0[1-9]|1[0-2])\d\d[- ]?'
        || '|(?:0[1-9]|[12]\d|3[01])(?:0[1-9]|1[0-2])\d\d[\p{Pd}\p{Zs}./]{0,3}'
        || '|(?:0[1-9]|[12]\d|3[01])[-./ ]?(?:0[1-9]|1[0-2])[-./ ]?(?:19|20)?\d\d\p{Zs}?\p{Pd}\p{Zs}?'
        || ')\d{4}($|\D)',
    '\1[CPR]\2',
    'g'
);

-- Twice, because neighbours share the character between them. The first test is a quick way out for most text.
CREATE MACRO mask_cpr(value) AS CASE
    WHEN regexp_matches(value, '\d\D?\d\d\D?\d\d(?:\d\d)?\D{0,3}\d{4}(?:$|\D)') THEN mask_cpr_once(mask_cpr_once(value))
    ELSE value
END;
