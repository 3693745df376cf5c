import httpx
import pytest
from lxml import etree

from landbruget.demo.sources.boreholes import waterworks_analyses, well_analyses
from tests.support.lakes import query
from tests.support.maps import assert_as_generated, empty_columns, fetched
from tests.support.pipeline import demo_lake, failures, run


@pytest.fixture(scope="module")
def jupiter(tmp_path_factory, _replicas):
    return fetched(tmp_path_factory.mktemp("jupiter"), "boreholes", _replicas)


def test_depths_are_numbers_zero_is_none_and_a_well_at_sea_stays(jupiter, world):
    assert_as_generated(jupiter, "silver.boreholes", world.layer("boreholes"))
    assert query(jupiter, "SELECT min(ST_X(geometry)) AS x FROM silver.boreholes") == [{"x": -45_855}]


def test_names_lose_their_numbers_and_sentinels_are_no_values(jupiter, world):
    assert_as_generated(
        jupiter, "silver.waterworks_analyses", waterworks_analyses(world), unserved=["municipality_code"]
    )
    assert_as_generated(jupiter, "silver.borehole_analyses", well_analyses(world))
    for table in ("boreholes", "waterworks_analyses", "borehole_analyses"):
        assert empty_columns(jupiter, f"silver.{table}") == set()


def test_every_analysis_joins_one_well_and_only_pesticides_count_as_such(jupiter, world):
    joined = "SELECT count(*) AS n FROM silver.borehole_analyses JOIN silver.boreholes USING (well_number)"
    assert query(jupiter, joined) == [{"n": len(well_analyses(world))}]
    counted = "SELECT DISTINCT substance_code, unit FROM silver.borehole_analyses WHERE pesticide_ug_l > 0 ORDER BY 1"
    assert query(jupiter, counted) == [{"substance_code": code, "unit": "µg/l"} for code in (438, 846, 1448)]


def test_the_server_tells_no_total_until_the_last_page(replicas, world):
    def page(**more):
        asked = {"request": "GetFeature", "typeNames": "jupiter_boringer_ws", **more}
        url = f"{replicas.url}/data.geus.dk/geusmap/ows/25832.jsp"
        return etree.XML(httpx.get(url, params=asked, trust_env=False).content)

    pages = [page(resultType="hits"), page(), page(startIndex=150), page(startIndex=900)]
    assert [each.get("numberMatched") for each in pages] == [
        "150",
        "unknown",
        str(len(world.layer("boreholes"))),
        "unknown",
    ]
    assert [etree.QName(element).localname for element in pages[1][0][0][:2]] == ["boundedBy", "msGeometry"]


def test_a_small_drift_between_pages_is_reported_and_a_large_one_refused(tmp_path, replicas, world):
    replicas.fault("shift", layer="ms:jupiter_boringer_ws")
    reports = run(demo_lake(tmp_path / "few"), "boreholes", replicas)
    assert [report.subject for report in reports if "may be missing" in " ".join(report.notes)] == ["silver.boreholes"]
    lake = demo_lake(tmp_path / "many", "[sources.boreholes.layers.boreholes]\npage_size = 15")
    assert "could not be proven complete" in failures(run(lake, "boreholes", replicas))
