-- The upload's entrances from the API, for the service key alone. They run as the role that applies this migration,
-- which so owns the tables. A function's statement timeout replaces the API's eight seconds, up to Supabase's sixty.
-- A request is JSON in a string, so that nothing on the way rounds a number.

DO $do$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{survey,measure,prepare,stage,apply}'::text[] LOOP
        EXECUTE format($f$
            CREATE OR REPLACE FUNCTION public.landbruget_%1$s(request text) RETURNS jsonb
            LANGUAGE sql SECURITY DEFINER
            SET search_path = pg_catalog, pg_temp SET statement_timeout = '60s' SET jit = off
            AS $$ SELECT landbruget_private.%1$s(request::jsonb) $$$f$, name);
        PERFORM landbruget_private.close(format('FUNCTION public.landbruget_%s', name));
        EXECUTE format('GRANT EXECUTE ON FUNCTION public.landbruget_%s TO service_role', name);
    END LOOP;
END $do$;

NOTIFY pgrst, 'reload schema';
