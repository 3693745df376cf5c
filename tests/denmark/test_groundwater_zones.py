from landbruget.demo.sources.groundwater_zones import catchments
from tests.support.lakes import query
from tests.support.maps import assert_as_generated, fetched


def test_layers_and_categories_stay_apart_with_their_holes_and_placeholders_are_null(tmp_path, world, replicas):
    lake = fetched(tmp_path, "groundwater_zones", replicas)
    assert_as_generated(lake, "silver.groundwater_action_areas", world.layer("groundwater_zones"))
    assert_as_generated(lake, "silver.groundwater_catchments", catchments(world))
    twins = """SELECT list(category ORDER BY category) AS kinds, count(register_id) AS ids
        FROM silver.groundwater_action_areas GROUP BY geometry HAVING count(*) > 1"""
    assert query(lake, twins) == [{"kinds": ["NFI", "SFI"], "ids": 0}]
