-- Rows wait in tables of their own: `sent` for new and changed rows, and `gone` for the keys of vanished ones.

CREATE OR REPLACE FUNCTION landbruget_private.staging(dataset text, name text, kind text) RETURNS text
LANGUAGE sql AS $$
    SELECT format('landbruget_private.%I', kind || '_' || md5(dataset || ' ' || name))
$$;

CREATE OR REPLACE FUNCTION landbruget_private.discard(whose text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    staged text;
BEGIN
    FOR staged IN
        SELECT landbruget_private.staging(dataset, name, kind)
        FROM landbruget_private.pending, jsonb_object_keys(plan->'steps') name, unnest('{sent,gone}'::text[]) kind
        WHERE dataset = whose
    LOOP
        IF to_regclass(staged) IS NOT NULL THEN
            EXECUTE 'DROP TABLE ' || staged;
        END IF;
    END LOOP;
    DELETE FROM landbruget_private.pending WHERE dataset = whose;
END $$;

-- Clears away what an interrupted upload left, and names the new staging tables.
CREATE OR REPLACE FUNCTION landbruget_private.prepare(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    whose text := request->'origin'->>'dataset';
    step record;
    shape text;
    names jsonb := '{}';
BEGIN
    PERFORM pg_advisory_xact_lock(@lock@);
    PERFORM landbruget_private.discard(whose);
    INSERT INTO landbruget_private.pending VALUES (whose, request->>'upload', request);
    FOR step IN
        SELECT name, kind, landbruget_private.staging(whose, name, kind) AS staged, value->'layout'->'types' AS types,
            value->'layout'->(CASE kind WHEN 'sent' THEN 'columns' ELSE 'key' END) AS columns,
            NOT EXISTS (SELECT FROM landbruget_private.standing s WHERE s.name = e.name) AS fresh
        FROM jsonb_each(request->'steps') e(name, value), unnest('{sent,gone}'::text[]) kind
    LOOP
        CONTINUE WHEN step.fresh AND step.kind = 'gone';
        -- The staging table of a new table becomes that table, so it must survive a crash.
        EXECUTE format('CREATE %s TABLE %s (%s)', CASE WHEN NOT step.fresh THEN 'UNLOGGED' END, step.staged, (
            SELECT string_agg(format('%I %s', name, landbruget_private.type(step.types->>name)), ', ')
            FROM jsonb_array_elements_text(step.columns) name));
        PERFORM landbruget_private.close(step.staged);
        -- Coordinates hardly compress, and trying is slow.
        FOR shape IN SELECT key FROM jsonb_each_text(step.types) WHERE value LIKE 'geometry%' AND step.columns ? key
        LOOP
            EXECUTE format('ALTER TABLE %s ALTER %I SET STORAGE EXTERNAL', step.staged, shape);
        END LOOP;
        names := names || jsonb_build_object(step.kind || ' ' || step.name, step.staged);
    END LOOP;
    RETURN names;
END $$;

CREATE OR REPLACE FUNCTION landbruget_private.resume(request jsonb) RETURNS landbruget_private.pending
LANGUAGE plpgsql AS $$
DECLARE
    ours landbruget_private.pending;
BEGIN
    PERFORM pg_advisory_xact_lock(@lock@);
    SELECT * INTO ours FROM landbruget_private.pending WHERE upload = request->>'upload';
    IF NOT FOUND OR ours.plan->>'fingerprint' IS DISTINCT FROM landbruget_private.fingerprint() THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'another upload overtook this one';
    END IF;
    RETURN ours;
END $$;

-- Batches are numbered from 1, so that one which is sent again after a lost answer counts once.
CREATE OR REPLACE FUNCTION landbruget_private.stage(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    ours landbruget_private.pending := landbruget_private.resume(request);
BEGIN
    IF (request->>'number')::integer > ours.batches THEN
        EXECUTE format('INSERT INTO %1$s SELECT * FROM jsonb_populate_recordset(NULL::%1$s, $1)',
            landbruget_private.staging(ours.dataset, request->>'name', request->>'kind'))
        USING request->'rows';
        UPDATE landbruget_private.pending SET batches = (request->>'number')::integer WHERE dataset = ours.dataset;
    END IF;
    RETURN '{}';
END $$;
