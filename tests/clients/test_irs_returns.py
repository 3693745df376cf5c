"""A charity whose newest filing is not its annual return."""

import pytest

from landbruget.charities import CHARITIES
from landbruget.charities.sources.feed import Ask, NothingThereError
from landbruget.charities.sources.irs990 import Mirror
from landbruget.engine import settings
from landbruget.runtime.errors import FetchError
from landbruget.runtime.home import Home

EIN = "070000001"
TAX, ANNUAL = "202400000000000009", "202300000000000002"
HEADER = "RETURN_ID,FILING_TYPE,EIN,TAX_PERIOD,SUB_DATE,TAXPAYER_NAME,RETURN_TYPE,DLN,OBJECT_ID"
LISTS = {
    "index_2023.csv": f"{HEADER}\r\n1,EFILE,70000001,202212,2023,AID, INC,990,1,{ANNUAL}\r\n",
    "index_2024.csv": f"""{HEADER},XML_BATCH_ID
,EFILE,{EIN},202312,2024,AID,990T,2,{TAX},B
,EFILE,{EIN},202112,2024,AN OLDER YEAR AMENDED,990,3,202400000000000003,B
,EFILE,170000001,202312,2024,ANOTHER,990,4,202400000000000004,B""",
}


def filed(form):
    return f"""<Return xmlns="http://www.irs.gov/efile" returnVersion="2022v5.0"><ReturnHeader>
        <ReturnTs>2023-11-01T10:00:00-05:00</ReturnTs><TaxPeriodEndDt>2022-12-31</TaxPeriodEndDt>
        <ReturnTypeCd>{form}</ReturnTypeCd><Filer><EIN>{EIN}</EIN></Filer></ReturnHeader>
        <ReturnData><IRS{form}/></ReturnData></Return>"""


@pytest.fixture
def ask(serve, session, tmp_path):
    def run(object_id, lists):
        files.update(lists)
        (page,) = mirror.ask(session, Ask(EIN, object_id, 0, None), {})
        return page.body.decode()

    files = {f"{TAX}_public.xml": filed("990T"), f"{ANNUAL}_public.xml": filed("990")}
    server = serve(lambda request: files.get(request.path.rpartition("/")[2], "").encode() or (404, b""))
    addresses = f'[sources.irs990]\nurl = "{server.url}"\nindex_url = "{server.url}"'
    (tmp_path / "settings.charities.toml").write_text(addresses)
    mirror = settings.load(Home(tmp_path), CHARITIES, "irs990").applied_to(Mirror())
    run.lists_read = lambda: sum(request.path.endswith(".csv") for request in server.seen)
    return run


def test_behind_a_990_t_the_return_of_the_latest_period_is_found_and_each_list_is_read_once(ask):
    assert (ask(ANNUAL, LISTS), ask.lists_read()) == (filed("990"), 0)
    assert [ask(TAX, LISTS), ask(TAX, LISTS), ask.lists_read()] == [filed("990"), filed("990"), 3]


def test_a_990_t_alone_is_not_a_return_that_was_found(ask):
    with pytest.raises(NothingThereError, match="990T, and the IRS lists no 990 since 2023"):
        ask(TAX, {"index_2024.csv": HEADER})


def test_a_web_page_is_not_taken_for_an_empty_list(ask):
    with pytest.raises(FetchError, match="an HTML page"):
        ask(TAX, {"index_2024.csv": "<html>Busy</html>"})
