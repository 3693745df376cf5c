"""What holds by either route. They share one project, which each test finds empty."""

import json
import shutil
import threading
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

import httpx
import psycopg
import pytest
import shapely
from supabase import PostgrestAPIError

from cli.summary import summarise
from landbruget.lake import maintenance, run_status
from landbruget.lake.publish import publish
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime import progress
from landbruget.runtime.errors import DamagedFileError, LandbrugetError, UsageError
from landbruget.schema.columns import YEAR, Column, Date, Flag, Integer, Number, Text, Timestamp, geometry
from landbruget.schema.identifiers import CVR
from landbruget.schema.results import Outcome
from landbruget.schema.sources import UNKNOWN_LICENCE
from landbruget.schema.tables import Table
from landbruget.upload import postgres as direct
from landbruget.upload import project_url, rest
from landbruget.upload import sql as routines
from landbruget.upload.ledger import UploadRefusedError
from landbruget.upload.run import DatabaseUnavailableError
from tests.support.lakes import add, flip, new_lake, put
from tests.support.supabase import PUBLIC_KEY, SERVICE_KEY, serving
from tests.upload.farms import PLOTS, TOTALS, cover, dataset, plots

FIRMS = Table(
    "gold.firms",
    "Firms.",
    (YEAR, CVR, Text("name", doc=""), Number("load", doc=""), Text("owner", doc="", personal=True)),
    key=("year", "cvr"),
    partition="year",
    public=True,
)
SMALL = dataset(FIRMS, TOTALS)


@pytest.fixture(scope="module")
def shared(postgres):
    with postgres.copy() as database, serving(database) as project:
        database.sql(routines.MIGRATION, "operator")
        project.wait_for("rpc/landbruget_apply")
        yield project


@pytest.fixture
def project(shared):
    yield shared
    tables = shared.database.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    shared.database.sql("".join(f'DROP TABLE "{name}" CASCADE;' for (name,) in tables) + "NOTIFY pgrst")


@pytest.fixture
def sql(project):
    return project.database.sql


@pytest.fixture
def routes(project):
    return {
        "direct": lambda *given, **options: direct.upload(*given, project.database.url, **options),
        "api": lambda *given, **options: rest.upload(*given, project.url, SERVICE_KEY, **options),
    }


@pytest.fixture(params=["direct", "api"])
def upload(request, routes):
    return routes[request.param]


def only(route):
    """For what the database's own functions decide, which both routes call."""
    return pytest.mark.parametrize("upload", [route], indirect=True)


def firms(lake, count=4, name="Gård", table=FIRMS, **more):
    rows = [{"cvr": str(n), "name": name, "load": float(n), "owner": "private", **more} for n in range(count)]
    with LakeTransaction(lake) as transaction:
        add(transaction, table, rows, partition="2024")
        add(transaction, TOTALS, [{"cvr": "1", "area_ha": float(count)}])
        transaction.commit("test")


@pytest.fixture(scope="module")
def first_lake(tmp_path_factory):
    """What `lake` copies: five plots and four firms."""
    lake = new_lake(tmp_path_factory.mktemp("firms"))
    put(lake, PLOTS, plots(5), partition="2024")
    firms(lake)
    return lake


def counts(sql):
    return sql("SELECT (SELECT count(*) FROM firms), (SELECT area_ha FROM totals)", "anon")[0]


def outcomes(reports):
    return {report.outcome for report in reports}


def staging_tables(sql):
    return sql("SELECT relname FROM pg_class WHERE relname ~ '^(sent|gone)_'")


def copy_of(lake, folder):
    shutil.copytree(lake.home.path, (copy := new_lake(folder)).home.path)
    return copy


def test_a_copy_whose_history_has_parted_needs_replace(lake, upload, sql, tmp_path):
    upload(SMALL, lake)
    copy = copy_of(lake, tmp_path / "copy")
    firms(lake, 2)
    upload(SMALL, lake)
    for count in (3, 5):  # at the database's snapshot, and past it
        firms(copy, count)
        with pytest.raises(UploadRefusedError, match=r"parted.*--replace"):
            upload(SMALL, copy)
    maintenance.carry_out(copy, maintenance.plan(copy, copy.state().snapshot))
    with pytest.raises(UploadRefusedError, match="parted"):
        upload(SMALL, copy)
    assert counts(sql) == (2, 2)
    upload(SMALL, copy, replace=True)
    firms(lake, 6)
    with pytest.raises(UploadRefusedError, match="parted"):
        upload(SMALL, lake)
    assert counts(sql) == (5, 5)


@only("direct")
def test_a_copy_that_arrives_at_the_same_rows_takes_over(lake, upload, sql, tmp_path):
    copy = copy_of(lake, tmp_path / "copy")
    firms(lake, 2)
    upload(SMALL, lake)
    firms(copy, 3)
    for count in (2, 7):
        firms(copy, count)
        upload(SMALL, copy)
    assert counts(sql) == (7, 7)


@only("direct")
@pytest.mark.parametrize("lost", ["the note on the last upload", "the hashes of expired versions"])
def test_a_lake_knows_its_database_after_the_uploaded_snapshot_has_expired(lake, upload, sql, lost):
    upload(SMALL, lake)
    firms(lake, 2)
    maintenance.carry_out(lake, maintenance.plan(lake, lake.state().snapshot))
    if lost.startswith("the note"):
        (lake.path / run_status.UPLOADED).unlink()
    else:
        publish(lake, lambda con, _: con.execute("DROP TABLE catalog.landbruget_former"))
    upload(SMALL, lake)
    assert counts(sql) == (2, 2)


def test_a_damaged_file_is_neither_sent_nor_compared_with(lake, upload, sql):
    upload(SMALL, lake)
    flip(lake, *lake.state().of(FIRMS.name))
    firms(lake, 2)
    upload(SMALL, lake)
    firms(lake, 3)
    flip(lake, *lake.state().of(TOTALS.name))
    with pytest.raises(DamagedFileError, match=r"gold/totals/.*--replay"):
        upload(SMALL, lake)
    assert counts(sql) == (2, 2)


def test_an_upload_says_when_it_holds_data_of_unknown_licence(lake, upload):
    def cautions(licence):
        chosen = replace(SMALL, sources=(replace(SMALL.sources[0], licence=licence),))
        return [line for line in summarise({"upload": upload(chosen, lake)}, 80)[0] if "licence" in line]

    put(lake, "silver.fields", [{"field_id": "1"}], partition="2024")
    assert cautions(SMALL.sources[0].licence) == []
    (line,) = cautions(UNKNOWN_LICENCE)
    assert line.endswith(": fields.")


def test_every_type_arrives_exactly_and_null_stays_null(lake, upload, sql):
    values = {
        Flag("flag", doc=""): False,
        Number("number", doc=""): 0.1 + 0.2,
        Number("endless", doc=""): float("-inf"),
        Date("day", doc=""): date(1999, 12, 31),
        Timestamp("moment", doc=""): datetime.fromisoformat("2024-03-31 02:30:00.000001"),
        Column("amount", "DECIMAL(28,6)", ""): Decimal("-1234567890123456789012.000001"),
        Column("cell", "UBIGINT", ""): 0x8A1F05835A37FFF,
        Column("tiny", "UTINYINT", ""): 255,
        Column("single", "FLOAT", ""): 1.5,
        Column("names", "VARCHAR[]", ""): ["æ", None, "a,b", '"{', "NULL"],
        Column("nothing", "VARCHAR[]", ""): [],
        Column("years", "INTEGER[]", ""): [2024, None],
        Column("cells", "UBIGINT[]", ""): [2**62 + 1],
        Column("shares", "DOUBLE[]", ""): [1e-300],
        Column("pairs", "STRUCT(code VARCHAR, n INTEGER)[]", ""): [{"code": "a", "n": 1}],
    }
    kinds = (Integer("id", doc=""), *values, Column("detail", "JSON", ""), geometry("point"))
    table = Table("gold.kinds", "", kinds, key=("id",), public=True)
    first = {c.name: value for c, value in values.items()} | {"id": 2**62 + 1, "geometry": shapely.Point(5e5, 62e5)}
    put(lake, table, [{**first, "detail": r'{"a": [1, "\u0000", "\\u0000"]}'}, {"id": 0}])
    upload(dataset(table), lake)
    empty, full = sql("TABLE kinds ORDER BY id")
    assert empty == (0, *[None] * (len(kinds) - 1))
    assert full[:-1] == (2**62 + 1, *values.values(), {"a": [1, "\ufffd", r"\u0000"]})
    assert sql("SELECT ST_SRID(geometry), ST_X(ST_Centroid(geometry)) FROM kinds WHERE id > 0") == [
        (4326, pytest.approx(9))
    ]
    assert outcomes(upload(dataset(table), lake)) == {Outcome.UNCHANGED}


def test_the_public_key_reads_text_as_text_and_writes_nothing(lake, upload, project, sql):
    texts = ["'); DROP TABLE firms; --", "<script>", "=1+1", "\\N", "a\tb\n", "%s %1$I", "", "Søgård 🐖"]
    odd = 'odd "%s" name'
    table = replace(FIRMS, doc="'; --", columns=(*FIRMS.columns, Text(odd, doc="$$ %")))
    put(lake, table, [{"cvr": str(n), "name": text, odd: text} for n, text in enumerate(texts)], partition="2024")
    upload(dataset(table), lake)
    project.wait_for("firms")
    before, client = sql("TABLE firms"), project.client()
    assert [row["name"] for row in client.table("firms").select("name").order("cvr").execute().data] == texts
    assert [row[-1] for row in sorted(before)] == texts
    for attempt in (
        client.table("firms").insert({"year": 2024, "cvr": "new"}),
        client.table("firms").update({"name": "x"}).eq("year", 2024),
        client.table("firms").delete().eq("year", 2024),
        *(client.rpc(f"landbruget_{name}", {"request": "{}"}) for name in ("survey", "measure", "prepare", "stage")),
        client.rpc("landbruget_apply", {"request": "{}"}),
    ):
        with pytest.raises(PostgrestAPIError, match="permission denied"):
            attempt.execute()
    assert sql("TABLE firms") == before


@only("direct")
def test_rows_changed_in_the_database_are_repaired(lake, upload, sql):
    upload(SMALL, lake)
    before = sql("TABLE firms ORDER BY cvr")
    for damage in [
        "UPDATE firms SET name = 'edited' WHERE cvr = '1'",
        "UPDATE firms SET load = NULL WHERE load = 0",
        "UPDATE firms SET load = 3 - load",
        "UPDATE firms SET cvr = 'stray' WHERE cvr = '1'",
        "DELETE FROM firms WHERE cvr = '2'",
        "ALTER TABLE firms ALTER load TYPE integer",
        "ALTER TABLE firms DROP CONSTRAINT firms_pkey; INSERT INTO firms TABLE firms",
    ]:
        sql(damage)
        assert Outcome.PUBLISHED in outcomes(upload(SMALL, lake)), damage
        assert sql("TABLE firms ORDER BY cvr") == before, damage


@only("api")
def test_an_edit_is_repaired_in_a_week_when_other_rows_change(lake, upload, sql):
    upload(SMALL, lake)
    sql("UPDATE firms SET name = 'edited' WHERE cvr = '1'")
    firms(lake, 5)
    assert upload(SMALL, lake)[0].why == "2 rows written, 0 deleted; it had been changed in the database"
    assert sql("SELECT name, count(*) FROM firms GROUP BY 1") == [("Gård", 5)]


@only("api")
def test_rows_that_arrive_altered_undo_the_upload(lake, upload, sql):
    upload(SMALL, lake)
    sql("""
        CREATE OR REPLACE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN NEW.name = upper(NEW.name); RETURN NEW; END $$;
        CREATE TRIGGER shout BEFORE INSERT ON firms FOR EACH ROW EXECUTE FUNCTION shout()""")
    firms(lake, 6)
    with pytest.raises(LandbrugetError, match=r"checksum of the rows written to public\.firms"):
        upload(SMALL, lake)
    assert counts(sql) == (4, 4)


@only("api")
def test_a_column_is_added_in_place_and_views_grants_and_policies_survive(lake, upload, sql):
    upload(SMALL, lake)
    sql("""
        CREATE VIEW names AS SELECT cvr FROM firms; GRANT INSERT ON firms TO authenticated;
        CREATE POLICY theirs ON firms FOR INSERT WITH CHECK (true)""")
    wider = replace(FIRMS, columns=(Flag("organic", doc="New."), *FIRMS.columns))
    firms(lake, table=wider, organic=True)
    upload(dataset(wider, TOTALS), lake)
    assert sql("SELECT organic, name, count(*) FROM firms JOIN names USING (cvr) GROUP BY 1, 2") == [(True, "Gård", 4)]
    assert outcomes(upload(dataset(wider, TOTALS), lake)) == {Outcome.UNCHANGED}
    sql("INSERT INTO firms VALUES (2024, 'theirs')", "authenticated")


def test_a_polling_reader_sees_only_the_old_data_or_the_new(lake, upload, project, sql):
    firms(lake, 2000, "old")
    upload(SMALL, lake)
    firms(lake, 3000, "new")
    query = "SELECT count(*), min(name), max(name), (SELECT area_ha FROM totals) FROM firms"
    seen, finished = set(), threading.Event()

    def poll():
        with project.database.connect("anon") as pg:
            while not finished.wait(0.002):
                seen.add(pg.execute(query).fetchone())
            seen.add(pg.execute(query).fetchone())

    reader = threading.Thread(target=poll)
    reader.start()
    try:
        upload(SMALL, lake)
    finally:
        finished.set()
        reader.join()
    assert seen == {(2000, "old", "old", 2000), (3000, "new", "new", 3000)}


def test_the_routes_follow_each_other_and_send_only_changes(lake, routes, sql):
    routes["api"](SMALL, lake)
    for count, route in [(3, "direct"), (5, "api")]:
        firms(lake, count)
        report = routes[route](SMALL, lake)[0]
        assert counts(sql) == (count, count)
        assert outcomes(routes["api" if route == "direct" else "direct"](SMALL, lake)) == {Outcome.UNCHANGED}
    assert report.why == "2 rows written, 0 deleted"
    assert not staging_tables(sql)


def test_the_api_refuses_what_the_direct_route_does(lake, routes, sql, tmp_path):
    cover(lake, FIRMS, "2024", ["silver.fields 2024"])
    routes["direct"](SMALL, lake)
    other = new_lake(tmp_path / "other")
    firms(other, 2)
    put(lake, FIRMS, [], partition="2024", complete=False)
    for source, says in [(other, "another lake"), (lake, "extract")]:
        with pytest.raises(UploadRefusedError, match=says):
            routes["api"](SMALL, source)
    other.home.demo_file.write_text("{}")
    with pytest.raises(UploadRefusedError, match="synthetic"):
        routes["api"](SMALL, other, replace=True)
    sql("UPDATE landbruget_private.uploads SET origin = origin || '{\"snapshot\": 999}'")
    with pytest.raises(UploadRefusedError, match="this lake is older"):
        routes["api"](SMALL, lake)
    assert counts(sql) == (4, 4)


@only("api")
def test_two_datasets_leave_each_others_tables(lake, upload, sql, tmp_path):
    other = new_lake(tmp_path / "other")
    firms(other, 3)
    upload(dataset(FIRMS), lake)
    upload(dataset(TOTALS, name="charities"), other, replace=True)
    upload(dataset(FIRMS), lake, replace=True)
    assert counts(sql) == (4, 3)


def test_the_api_leaves_fields_to_the_direct_route_and_says_when_they_are_stale(lake, routes, sql, tmp_path):
    def notice(source=lake, **options):
        report = routes["api"](dataset(), source, **options)[-1]
        assert (report.subject, report.outcome) == ("upload plots", Outcome.SKIPPED)
        return report.why

    assert "--database-url" in notice()
    assert sql("SELECT to_regclass('plots'), count(*) FROM totals") == [(None, 1)]
    routes["direct"](dataset(), lake)
    assert "out of date" not in notice()
    put(lake, PLOTS, plots(2), partition="2024")
    assert "out of date" in notice()
    assert sql("SELECT count(*) FROM plots") == [(5,)]

    hidden = replace(PLOTS, columns=tuple(replace(c, personal=c.personal or c.name == "crop") for c in PLOTS.columns))
    with pytest.raises(UploadRefusedError, match="holds crop, which is no longer public"):
        routes["api"](dataset(hidden, TOTALS), lake)

    other = new_lake(tmp_path / "other")
    put(other, PLOTS, plots(1), partition="2024")
    notice(other, replace=True)
    assert sql("SELECT to_regclass('plots')") == [(None,)]


def test_a_table_too_large_for_the_api_is_refused_naming_the_direct_route(lake, routes, sql, monkeypatch):
    monkeypatch.setattr(rest, "MAX_ROWS", 3)
    with pytest.raises(UploadRefusedError, match=r"gold\.firms has 4 rows.*--database-url"):
        routes["api"](SMALL, lake)
    assert sql("SELECT to_regclass('totals')") == [(None,)]


@pytest.fixture
def requests(monkeypatch):
    """Calls `requests.meddle(routine, answer)` after the server has answered, and notes each request's size."""
    send = httpx.HTTPTransport.handle_request

    def handle(transport, request):
        handle.sizes.append(len(request.content))
        answer = send(transport, request)
        return handle.meddle(request.url.path.rpartition("_")[2], answer) or answer

    handle.sizes, handle.meddle = [], lambda *_: None
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", handle)
    return handle


def test_batches_are_bounded_and_one_whose_answer_is_lost_counts_once(lake, routes, sql, requests, monkeypatch):
    monkeypatch.setattr(rest, "BATCH_BYTES", 20_000)
    faults = [httpx.Response(502, text="<html>Bad gateway</html>"), None, httpx.Response(429, text="Slow down")]
    requests.meddle = lambda routine, _: routine == "stage" and faults and faults.pop()
    firms(lake, 1500)
    routes["api"](SMALL, lake)
    assert counts(sql) == (1500, 1500)
    assert not faults and 15_000 < max(requests.sizes) < 20_500


@pytest.mark.parametrize(("routine", "meanwhile"), [("prepare", 4), ("apply", 6)])
def test_an_interrupted_upload_is_all_or_nothing_and_the_next_clears_up(
    lake, routes, sql, requests, routine, meanwhile
):
    def drop(name, _):
        if name == routine:
            raise httpx.ReadError("reset")

    routes["api"](SMALL, lake)
    firms(lake, 6)
    requests.meddle = drop
    with pytest.raises(DatabaseUnavailableError, match="did not answer") as caught:
        routes["api"](SMALL, lake)
    assert caught.value.__context__ is None and counts(sql) == (meanwhile, meanwhile)
    requests.meddle = lambda *_: None
    firms(lake, 3)
    routes["api"](SMALL, lake)
    assert counts(sql) == (3, 3) and not staging_tables(sql)


def test_staged_rows_are_out_of_reach_and_an_overtaken_upload_applies_nothing(lake, routes, sql):
    def overtake():
        for (name,) in [*staging_tables(sql), ("pending",)]:
            for role in ("anon", "authenticated"):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    sql(f"TABLE landbruget_private.{name}", role)
        firms(lake, 9)
        routes["direct"](SMALL, lake)

    pending = [overtake]
    with (
        progress.listening(lambda _, doing, *__: doing == "sending totals" and pending and pending.pop()()),
        pytest.raises(DatabaseUnavailableError, match="overtook"),
    ):
        routes["api"](SMALL, lake)
    assert counts(sql) == (9, 9)


def test_the_functions_take_no_sql_and_touch_no_other_table(project, sql):
    sql("CREATE TABLE theirs AS SELECT 1 AS id", "operator")
    client = project.client(SERVICE_KEY)

    def call(routine, **request):
        return client.rpc(f"landbruget_{routine}", {"request": json.dumps(request)}).execute().data

    def prepare(kind, name):
        layout = {"columns": ["id"], "types": {"id": kind}, "key": ["id"], "comments": {}}
        steps = {name: {"layout": layout, "parts": {}}} if name else {}
        fingerprint = call("survey", names=[])["fingerprint"]
        call("prepare", upload="u", origin={"dataset": "d"}, fingerprint=fingerprint, steps=steps, withdrawn=["theirs"])

    with pytest.raises(PostgrestAPIError, match="cannot make a column of type"):
        prepare("integer DEFAULT 1", "new")
    prepare("integer", "theirs")
    with pytest.raises(PostgrestAPIError, match="already exists"):
        call("apply", upload="u", sent={"theirs": 0})
    prepare("integer", None)
    call("apply", upload="u", sent={})
    assert sql("TABLE theirs") == [(1,)]


def test_a_wrong_key_and_a_missing_or_old_migration_say_what_to_do(lake, project, sql, monkeypatch):
    with pytest.raises(LandbrugetError, match="secret or service_role key") as caught:
        rest.upload(dataset(), lake, project.url, "sb_secret_wrong-Kode")
    assert "Kode" not in str(caught.value) and not caught.value.retryable
    sql("DROP FUNCTION landbruget_survey; NOTIFY pgrst")
    with pytest.raises(LandbrugetError, match=r"lacks the upload's functions.*--print-migration"):
        rest.upload(dataset(), lake, project.url, SERVICE_KEY)
    sql(routines.MIGRATION, "operator")
    project.wait_for("rpc/landbruget_survey")
    monkeypatch.setattr(routines, "VERSION", "later")
    with pytest.raises(LandbrugetError, match=r"not those of this release.*--print-migration"):
        rest.upload(dataset(), lake, f"{project.url}/rest/v1/", SERVICE_KEY)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("http://project.example", SERVICE_KEY),
        ("postgresql://user:Kode@project.example/postgres", SERVICE_KEY),
        (SERVICE_KEY, "https://project.example"),
        ("https://project.example", PUBLIC_KEY),
        ("https://project.example", "two Kode"),
    ],
)
def test_a_key_goes_only_to_a_project_url_and_never_in_clear(url, key):
    with pytest.raises(UsageError) as caught:
        project_url.check_project(url, key)
    assert "Kode" not in str(caught.value)


def test_the_migration_is_the_one_that_released_databases_have():
    assert routines.VERSION == "74de5441f88c"
