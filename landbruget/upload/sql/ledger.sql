-- What an upload does inside the database, by either route. No API role can reach this schema.
-- Every DELETE has a WHERE, since Supabase refuses one without in a request.

CREATE SCHEMA IF NOT EXISTS landbruget_private;

CREATE TABLE IF NOT EXISTS landbruget_private.uploads (
    name text PRIMARY KEY,
    -- The table's identity, not its name, and yet it survives a dump and restore.
    relation regclass NOT NULL,
    origin jsonb NOT NULL,
    layout jsonb NOT NULL,
    parts jsonb NOT NULL,
    uploaded_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE IF NOT EXISTS landbruget_private.pending (
    dataset text PRIMARY KEY,
    upload text NOT NULL,
    plan jsonb NOT NULL,
    batches integer NOT NULL DEFAULT 0
);

CREATE OR REPLACE FUNCTION landbruget_private.version() RETURNS text LANGUAGE sql AS $$ SELECT '@version@' $$;

-- Takes back what default privileges give the API's roles, and names those that exist.
CREATE OR REPLACE FUNCTION landbruget_private.close(thing text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    roles text := (
        SELECT string_agg(rolname, ', ') FROM pg_roles WHERE rolname IN ('anon', 'authenticated', 'service_role'));
BEGIN
    EXECUTE format('REVOKE ALL ON %s FROM %s', thing, concat_ws(', ', 'PUBLIC', roles));
    RETURN roles;
END $$;

CREATE OR REPLACE FUNCTION landbruget_private.listed(names jsonb, pattern text = '%I') RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(format(pattern, name), ', ') FROM jsonb_array_elements_text(names) name
$$;

-- Types are the only words from a caller that go unquoted into a statement, so they come from this list.
CREATE OR REPLACE FUNCTION landbruget_private.type(kind text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF kind ~ '^(@types@)(\[\])?$' THEN
        RETURN kind;
    ELSIF (kind ~ '^geometry\((MultiPolygon|MultiLineString|Geometry),4326\)$') IS NOT TRUE THEN
        RAISE 'An upload cannot make a column of type %.', quote_nullable(kind);
    END IF;
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'postgis') THEN
        BEGIN
            EXECUTE 'CREATE EXTENSION postgis SCHEMA ' || coalesce(to_regnamespace('extensions')::text, 'public');
        EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file THEN
            RAISE 'The database has no PostGIS, and this user could not add it. In Supabase, enable postgis under '
                'Database > Extensions. Elsewhere, install it and run `CREATE EXTENSION postgis` as a superuser.';
        END;
    END IF;
    RETURN (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis') || '.' || kind;
END $$;

-- The tables that are still the very ones that an upload made, with the columns and key that they have now.
CREATE OR REPLACE VIEW landbruget_private.standing AS
SELECT name, origin, layout, parts,
    coalesce((
        SELECT jsonb_object_agg(attname, regexp_replace(format_type(atttypid, atttypmod), '^.*\.', ''))
        FROM pg_attribute WHERE attrelid = relation AND NOT attisdropped AND layout->'types' ? attname
    ), '{}') AS types,
    coalesce((
        SELECT jsonb_agg(attname ORDER BY array_position(conkey, attnum))
        FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
        WHERE conrelid = relation AND contype = 'p'
    ), '[]') AS key
FROM landbruget_private.uploads
WHERE relation = to_regclass(format('public.%I', name));

CREATE OR REPLACE FUNCTION landbruget_private.fingerprint() RETURNS text LANGUAGE sql AS $$
    SELECT md5(coalesce(string_agg(s::text, '' ORDER BY name), '')) FROM landbruget_private.standing s
$$;

CREATE OR REPLACE FUNCTION landbruget_private.survey(request jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'version', landbruget_private.version(),
        'fingerprint', landbruget_private.fingerprint(),
        'tables', (SELECT coalesce(jsonb_object_agg(name, s), '{}') FROM landbruget_private.standing s),
        'taken', array(
            SELECT name FROM jsonb_array_elements_text(request->'names') name
            WHERE to_regclass(format('public.%I', name)) IS NOT NULL))
$$;

CREATE OR REPLACE FUNCTION landbruget_private.partition(layout jsonb) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce('t.' || quote_ident(layout->>'partition'), $e$''::text$e$)
$$;

-- The count and checksum of `source`, a FROM clause that gives `t`, by partition.
-- A record's hash is linear in its values, so it is hashed again lest two rows could swap one unnoticed.
-- A float's zero hashes as null does, so each comes with a flag.
CREATE OR REPLACE FUNCTION landbruget_private.tally(layout jsonb, source text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    hashed text := (
        SELECT string_agg(format(CASE WHEN layout->'types'->>name IN ('real', 'double precision')
            THEN 't.%1$I, t.%1$I IS NULL' ELSE 't.%I' END, name), ', ')
        FROM jsonb_array_elements_text(layout->'columns') name);
    result jsonb;
BEGIN
    EXECUTE format($q$
        SELECT coalesce(jsonb_object_agg(part::text, jsonb_build_object('rows', n, 'checksum', total)), '{}')
        FROM (SELECT %s AS part, count(*) AS n, sum(hashint4(hash_record(ROW(%s)))) AS total FROM %s GROUP BY 1) p$q$,
        landbruget_private.partition(layout), hashed, source) INTO result;
    RETURN result;
END $$;

CREATE OR REPLACE FUNCTION landbruget_private.measure(request jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT landbruget_private.tally(layout, format('public.%I t', name))
    FROM landbruget_private.standing WHERE name = request->>'name'
$$;
