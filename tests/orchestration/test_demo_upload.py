"""All of the demo's gold, by the API through the command and then directly."""

import re

import pyarrow.compute as pc
import pytest

from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.sources.companies import register
from landbruget.demo.virk import PERSON
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.schema.results import Outcome
from landbruget.upload.postgres import upload
from tests.support.commands import landbruget
from tests.support.lakes import query
from tests.support.supabase import SERVICE_KEY, serving

PUBLIC = [table for table in DENMARK.tables.values() if table.public]


@pytest.fixture(scope="module")
def uploaded(demo, postgres):
    home, _ = demo
    with postgres.copy() as database, serving(database) as project:
        database.sql(landbruget(home, "upload", "--print-migration").stdout, "operator")
        project.wait_for("rpc/landbruget_apply")
        printed = landbruget(home, "upload", "--project-url", project.url, SUPABASE_SERVICE_KEY=SERVICE_KEY)
        yield database, printed, upload(DENMARK, Lake(home), database.url)


def test_the_api_takes_companies_and_rankings_and_the_direct_route_the_rest(demo, uploaded):
    database, printed, reports = uploaded
    listed = printed.stdout.partition("This holds data of unknown licence")[0]
    by_api, left = (set(re.findall(r"\w+", part)) for part in listed.split("Not uploaded:"))
    assert {"companies", "company_profiles", "company_pesticides", "rankings"} <= by_api
    assert {"field_environment", "land_by_cell", "database"} <= left
    direct = {report.subject.removeprefix("upload ") for report in reports if report.outcome is Outcome.PUBLISHED}
    assert direct == left & {table.short_name for table in PUBLIC}
    for table in PUBLIC:
        [counted] = query(Lake(demo[0]), f"SELECT count(*) AS n FROM {table.name}")
        assert database.sql(f"SELECT count(*) FROM {table.short_name}", "anon") == [(counted["n"],)]
    stored = [path.read_bytes() for path in (demo[0].path / "prefect").glob("*.db*")]
    assert stored and SERVICE_KEY.encode() not in b"".join([*stored, f"{printed.stdout}{printed.stderr}".encode()])


def test_no_private_persons_name_or_address_is_uploaded(uploaded):
    database, world = uploaded[0], World(fields=400)
    companies = world.once(register)
    firms = companies.filter(pc.invert(companies["is_personal"]))
    private = set(world.farms["name"].to_pylist()) - set(firms["name"].to_pylist())
    rows = [row for table in PUBLIC for (row,) in database.sql(f"SELECT t::text FROM {table.short_name} t")]

    named = set(re.findall(r"Demo Landbrug \d+", "\n".join(rows)))
    assert private and named and not named & private
    assert not [row for row in rows if PERSON in row or CPR_SHAPED in row or "Demo Ansøger" in row]
    # Streets repeat, so a row may hold one only if it is about a firm that is no person, and is that firm's.
    streets = dict(zip(firms["cvr"].to_pylist(), firms["street"].to_pylist(), strict=True))
    for row in rows:
        allowed = {street for cvr, street in streets.items() if cvr in row}
        assert set(re.findall(r"Demovej \d+", row)) <= allowed, row
