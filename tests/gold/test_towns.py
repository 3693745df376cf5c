import shapely

from landbruget.denmark.gold import towns
from landbruget.engine.enrich import enrich
from tests.support.lakes import only, put, values

X, Y = 500_000, 6_200_000


def test_a_town_lies_among_its_homes_or_else_on_land(lake):
    def box(west, east):
        return shapely.box(X + west, Y, X + east, Y + 4000)

    postcodes = [("1000", "By", box(0, 2000)), ("1001", "By", box(2000, 4000)), ("2000", "Havby", box(4000, 90_000))]
    put(lake, "silver.dagi", [{"code": c, "name": n, "geometry": g} for c, n, g in postcodes], partition="postcode")
    put(lake, "silver.dagi", [{"code": "0101", "name": "Demo", "geometry": box(0, 6000)}], partition="municipality")
    homes = [shapely.Point(X + east, Y + 100) for east in (100, 3100, 3200)]
    rows = [{"building_id": p.wkt, "use_group": "home", "is_standing": True, "geometry": p} for p in homes]
    put(lake, "silver.buildings", rows)
    enrich(only(towns.MODEL), lake)
    assert values(lake, f"SELECT postcode, name, homes, ST_X(geometry) - {X} FROM gold.towns ORDER BY 1") == [
        ("1000", "By", 3, 3250),
        ("2000", "Havby", None, 5000),
    ]
