import shapely

from tests.support.lakes import values
from tests.support.pipeline import demo_lake, run


def test_the_playgrounds_are_the_facilities_of_those_kinds_that_are_in_force(tmp_path, world, replicas):
    lake = demo_lake(tmp_path)
    run(lake, "playgrounds", replicas)
    expected = {
        (row["facility_id"], *shapely.from_wkb(row["geometry"]).coords[0])
        for row in world.layer("playgrounds").to_pylist()
        if row["status_code"] == 3 and row["type_name"].lower().endswith("legeplads")
    }
    query = "SELECT facility_id, ST_X(geometry), ST_Y(geometry) FROM silver.outdoor_facilities WHERE is_playground"
    assert set(values(lake, query)) == expected != set()
