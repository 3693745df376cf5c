// Supabase's REST API over one database, on a free loopback port, which it prints.
import { serve } from "@hono/node-server";
import { App } from "@supabase/lite";
import { createPostgresConnection } from "@supabase/lite/postgres";

const [url, publishable_key, secret_key] = process.argv.slice(2);
const connection = createPostgresConnection({ url });
const auth = { enabled: true, jwt_secret: "only-for-tests", publishable_key, secret_key };
const app = new App({ connection, auth, options: { server: { admin: false } } });

// PostgREST reloads its schema cache on this channel. Lite would keep its own until restarted.
await connection.driver.listen("pgrst", () => connection.clearSchemaCache());
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(port));
process.stdin.on("end", () => process.exit()).resume();
