-- From staging to the public tables, in one transaction.

CREATE OR REPLACE FUNCTION landbruget_private.describe(name text, layout jsonb, added jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    col text;
BEGIN
    EXECUTE format('COMMENT ON TABLE public.%I IS %L', name, layout->'comments'->>'');
    FOR col IN SELECT jsonb_array_elements_text(layout->'columns') LOOP
        EXECUTE format('COMMENT ON COLUMN public.%I.%I IS %L', name, col, layout->'comments'->>col);
        IF added ? col AND layout->'types'->>col LIKE 'geometry%' THEN
            EXECUTE format('CREATE INDEX ON public.%I USING gist (%I)', name, col);
        ELSIF added ? col AND col = 'cvr' AND layout->'key'->>0 <> 'cvr' THEN
            EXECUTE format('CREATE INDEX ON public.%I (cvr)', name);
        END IF;
    END LOOP;
END $$;

-- A staging table becomes a new public one. Indexes are built much faster over rows that are there.
CREATE OR REPLACE FUNCTION landbruget_private.adopt(name text, layout jsonb, sent text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    target text := format('public.%I', name);
    roles text;
BEGIN
    EXECUTE format('ALTER TABLE %s SET SCHEMA public', sent);
    EXECUTE format('ALTER TABLE public.%s RENAME TO %I', split_part(sent, '.', 2), name);
    EXECUTE format('ALTER TABLE %s ADD PRIMARY KEY (%s), ENABLE ROW LEVEL SECURITY',
        target, landbruget_private.listed(layout->'key'));
    EXECUTE format('CREATE POLICY public_read ON %s FOR SELECT USING (true)', target);
    roles := landbruget_private.close(target);
    IF roles IS NOT NULL THEN
        EXECUTE format('GRANT SELECT ON %s TO %s', target, roles);
    END IF;
    PERFORM landbruget_private.describe(name, layout, layout->'columns');
END $$;

-- In place, so that views, grants and policies stay.
CREATE OR REPLACE FUNCTION landbruget_private.reshape(there landbruget_private.standing, layout jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    target text := format('public.%I', there.name);
    added jsonb := (SELECT jsonb_agg(c) FROM jsonb_array_elements_text(layout->'columns') c WHERE NOT there.types ? c);
    changes text[] := array(
        SELECT format('DROP COLUMN %I', c) FROM jsonb_object_keys(there.types) c WHERE NOT layout->'types' ? c
    ) || array(
        SELECT format(CASE WHEN added ? c THEN 'ADD COLUMN %I %s' ELSE 'ALTER COLUMN %I TYPE %s USING NULL' END,
            c, landbruget_private.type(layout->'types'->>c))
        FROM jsonb_array_elements_text(layout->'columns') c WHERE there.types->c IS DISTINCT FROM layout->'types'->c);
BEGIN
    IF there.key <> layout->'key' OR EXISTS (
        SELECT FROM jsonb_array_elements_text(there.key) c WHERE there.types->c <> layout->'types'->c
    ) THEN
        EXECUTE format('DELETE FROM %s WHERE true', target);
        changes := array(
            SELECT format('DROP CONSTRAINT %I', conname) FROM pg_constraint
            WHERE conrelid = target::regclass AND contype = 'p'
        ) || changes || array(
            SELECT format('ALTER COLUMN %I DROP NOT NULL', c) FROM jsonb_array_elements_text(there.key) c
            WHERE layout->'types' ? c
        ) || format('ADD PRIMARY KEY (%s)', landbruget_private.listed(layout->'key'));
    END IF;
    IF changes <> '{}' THEN
        EXECUTE format('ALTER TABLE %s %s', target, array_to_string(changes, ', '));
    END IF;
    IF changes <> '{}' OR there.layout <> layout THEN
        PERFORM landbruget_private.describe(there.name, layout, added);
    END IF;
END $$;

-- Runs a statement that writes to `t`, and counts its rows by partition.
CREATE OR REPLACE FUNCTION landbruget_private.counted(layout jsonb, statement text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    result jsonb;
BEGIN
    EXECUTE format('WITH done AS (%s RETURNING %s::text AS part) '
        'SELECT jsonb_object_agg(part, n) FROM (SELECT part, count(*) AS n FROM done GROUP BY 1) p',
        statement, landbruget_private.partition(layout)) INTO result;
    RETURN coalesce(result, '{}');
END $$;

-- Of a partition in `kept` only the changes are staged. If `sweep` is set, the others are staged whole, or are to go.
-- Gives the rows written and deleted, and tallies of the rows concerned, before and after.
CREATE OR REPLACE FUNCTION landbruget_private.level(name text, step jsonb, sent text, gone text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    layout jsonb := step->'layout';
    target text := format('public.%I', name);
    key text := landbruget_private.listed(layout->'key');
    same_key text := format('(%s) = (%s)',
        landbruget_private.listed(layout->'key', 't.%I'), landbruget_private.listed(layout->'key', 's.%I'));
    kept text := format('%s::text = ANY (%L::text[])',
        landbruget_private.partition(layout), array(SELECT jsonb_array_elements_text(step->'kept')));
    swept text := format('%L AND NOT %s', (step->>'sweep')::boolean, kept);
    -- The LIMIT makes it one look-up a key, however old the planner's statistics are.
    touched text := format('(SELECT %1$s FROM %2$s t WHERE %6$s UNION ALL TABLE %3$s) s, '
        'LATERAL (SELECT * FROM %4$s t WHERE %5$s LIMIT 1) t', key, sent, gone, target, same_key, kept);
    before jsonb := landbruget_private.tally(layout, touched);
    deleted jsonb;
    written jsonb;
BEGIN
    EXECUTE format('ANALYZE %s (%s), %s', sent, key, gone);
    deleted := landbruget_private.counted(layout, format('DELETE FROM %s t USING %s s WHERE %s', target, gone, same_key))
        || landbruget_private.counted(layout, format(
            'DELETE FROM %s t WHERE %s AND NOT EXISTS (SELECT FROM %s s WHERE %s)', target, swept, sent, same_key));
    written := landbruget_private.counted(layout, format(
        'INSERT INTO %1$s AS t (%2$s) SELECT * FROM %3$s s WHERE NOT EXISTS ('
        '    SELECT FROM %1$s t WHERE %4$s AND ROW(%5$s)::record *= ROW(s.*)::record LIMIT 1 OFFSET 0) '
        'ON CONFLICT (%6$s) DO UPDATE SET (%2$s) = ROW(%7$s)',
        target, landbruget_private.listed(layout->'columns'), sent, same_key,
        landbruget_private.listed(layout->'columns', 't.%I'), key,
        landbruget_private.listed(layout->'columns', 'excluded.%I')));
    RETURN jsonb_build_object('written', written, 'deleted', deleted, 'before', before, 'after',
        landbruget_private.tally(layout, touched) || landbruget_private.tally(layout, target || ' t WHERE ' || swept));
END $$;

-- The step's partitions with their checksums, once their counts are the lake's.
CREATE OR REPLACE FUNCTION landbruget_private.settle(name text, step jsonb, recorded jsonb, done jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    part record;
    parts jsonb := '{}';
BEGIN
    FOR part IN
        SELECT p.key, p.value, coalesce(t.rows, 0) AS rows, coalesce(t.checksum, 0) AS checksum
        FROM jsonb_each(step->'parts') p, LATERAL (
            SELECT sum(sign * (tally->>'rows')::bigint) AS rows, sum(sign * (tally->>'checksum')::bigint) AS checksum
            FROM (VALUES (1, CASE WHEN step->'kept' ? p.key THEN recorded->p.key END),
                (-1, done->'before'->p.key), (1, done->'after'->p.key)) terms(sign, tally)) t
    LOOP
        IF part.rows IS DISTINCT FROM (part.value->>'rows')::bigint THEN
            RAISE 'Expected % to hold % rows, but counted %. Look for a trigger on it or another writer, or drop it '
                'to have it made anew.', trim('public.' || name || ' ' || part.key), part.value->>'rows', part.rows;
        END IF;
        parts := parts || jsonb_build_object(part.key, part.value || jsonb_build_object('checksum', part.checksum));
    END LOOP;
    RETURN parts;
END $$;

-- Waiting to alter a table holds up every later reader of it, so that wait is short.
CREATE OR REPLACE FUNCTION landbruget_private.apply(request jsonb) RETURNS jsonb LANGUAGE plpgsql
SET lock_timeout = '30s' SET random_page_cost = 1.1 SET maintenance_work_mem = '128MB' AS $$
DECLARE
    ours landbruget_private.pending := landbruget_private.resume(request);
    there landbruget_private.standing;
    step record;
    sent text;
    staged jsonb;
    done jsonb;
    results jsonb := '{}';
BEGIN
    FOR step IN SELECT key AS name, value, value->'layout' AS layout FROM jsonb_each(ours.plan->'steps') LOOP
        sent := landbruget_private.staging(ours.dataset, step.name, 'sent');
        staged := landbruget_private.tally(step.layout, sent || ' t');
        IF (SELECT coalesce(sum((value->>'rows')::bigint), 0) FROM jsonb_each(staged))
            IS DISTINCT FROM (request->'sent'->>step.name)::bigint THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = format('rows for %s were lost on the way', step.name);
        END IF;
        SELECT * INTO there FROM landbruget_private.standing WHERE name = step.name;
        IF FOUND THEN
            PERFORM landbruget_private.reshape(there, step.layout);
            done := landbruget_private.level(
                step.name, step.value, sent, landbruget_private.staging(ours.dataset, step.name, 'gone'));
        ELSE
            PERFORM landbruget_private.adopt(step.name, step.layout, sent);
            done := jsonb_build_object('deleted', '{}'::jsonb, 'after', staged, 'written',
                (SELECT coalesce(jsonb_object_agg(key, value->'rows'), '{}') FROM jsonb_each(staged)));
        END IF;
        DELETE FROM landbruget_private.uploads WHERE name = step.name;
        INSERT INTO landbruget_private.uploads VALUES (step.name, format('public.%I', step.name)::regclass,
            ours.plan->'origin', step.layout, landbruget_private.settle(step.name, step.value, there.parts, done));
        IF done->'after' <> staged THEN
            RAISE 'The checksum of the rows written to public.% is not that of the rows sent. Look for a trigger on it '
                'or another writer, or drop it to have it made anew.', step.name;
        END IF;
        results := results || jsonb_build_object(step.name, done - 'before' - 'after');
    END LOOP;
    FOR there IN
        SELECT * FROM landbruget_private.standing WHERE ours.plan->'withdrawn' ? name AND origin->>'dataset' = ours.dataset
    LOOP
        EXECUTE format('DROP TABLE public.%I', there.name);
        DELETE FROM landbruget_private.uploads WHERE name = there.name;
    END LOOP;
    PERFORM landbruget_private.discard(ours.dataset);
    NOTIFY pgrst, 'reload schema';
    RETURN results;
END $$;

DO $$ BEGIN
    PERFORM landbruget_private.close(thing || ' landbruget_private')
    FROM unnest(ARRAY['SCHEMA', 'ALL TABLES IN SCHEMA', 'ALL FUNCTIONS IN SCHEMA']) thing;
END $$;
