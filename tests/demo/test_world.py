"""The synthetic Denmark against the real one's figures."""

from collections import Counter

import numpy as np
import pyogrio
import pytest
import shapely

from landbruget.demo import sources
from landbruget.demo.farms import CPR_SHAPED, CVR_RANGE
from landbruget.demo.land import MARGIN, land
from landbruget.demo.world import World
from landbruget.runtime.errors import UsageError

MAPS = ["fields", "cadastre", "wetlands", "soil_types", "bnbo", "water_projects", "dagi"]


@pytest.fixture(scope="module")
def large():
    return World(20_000, seed=2)


def outlines(table, **where):
    chosen = np.ones(len(table), bool)
    for column, value in where.items():
        chosen &= table[column].to_numpy() == value
    return shapely.from_wkb(table["geometry"].to_numpy()[chosen])


def pairs(shapes):
    shapes = shapely.make_valid(shapes)
    left, right = shapely.STRtree(shapes).query(shapes, "intersects")
    return shapes[left[left < right]], shapes[right[left < right]]


def overlapping(shapes):
    return int(np.count_nonzero(~shapely.touches(*pairs(shapes))))


def union(shapes):
    return shapely.union_all(shapely.make_valid(shapes))


def passes_check_digit(cvr):
    return cvr[0] != "0" and sum(int(d) * w for d, w in zip(cvr, (2, 7, 6, 5, 4, 3, 2, 1), strict=True)) % 11 == 0


def test_the_same_seed_gives_the_same_rows_in_any_order_of_asking():
    first, again, other = World(300, 5), World(300, 5), World(300, 6)
    backwards = {name: again.layer(name) for name in reversed(sources.names())}
    for name in sources.names():
        assert first.layer(name).equals(backwards[name])
        assert not first.layer(name).equals(other.layer(name))


@pytest.mark.parametrize(("fields", "seed"), [(20, 0), (20, 1), (21, 2), (57, 3), (333, 4)])
def test_small_worlds_have_rows_in_every_layer(fields, seed):
    world = World(fields, seed)
    assert all(len(world.layer(name)) for name in sources.names())
    assert {len(world.layer("fields", year)) for year in (2008, *world.years)} == {fields}


@pytest.mark.parametrize("fields", [20, 90, 300])
def test_in_any_small_world_enough_rows_have_a_cvr_to_pass_the_gates(fields):
    for seed in range(12):
        world = World(fields, seed)
        for name in ("de_minimis", "slaughter_premiums"):
            cvr = world.layer(name)["cvr"]
            assert cvr.null_count <= len(cvr) / 2, (name, seed)
        farms = world.farms.to_pylist()
        assert sum(farm["fields"] for farm in farms if farm["cvr"] is None) <= fields / 5, seed


@pytest.mark.parametrize("asked", [("roads",), ("fields", 2007), ("bnbo", 2024)])
def test_an_unknown_layer_or_year_is_refused(world, asked):
    with pytest.raises(UsageError):
        world.layer(*asked)


def test_fields_have_the_national_figures(large):
    table = large.layer("fields")
    shapes = outlines(table)
    hectares = shapely.area(shapes) / 10_000
    assert np.percentile(hectares, [25, 50, 75]) == pytest.approx([0.78, 2.19, 5.64], rel=0.3)
    assert (np.median(hectares), hectares.mean()) == pytest.approx((2.3, 4.52), rel=0.1)
    assert table["area_ha"].to_numpy() == pytest.approx(shapely.area(shapely.make_valid(shapes)) / 10_000)
    assert table["stated_cvr"].null_count / len(table) == pytest.approx(18_266 / 615_700, abs=0.005)
    assert len(table) / len(table["farm"].unique()) == pytest.approx(617_785 / 27_784, rel=0.05)
    assert 0 < np.mean(~shapely.is_valid(shapes)) < np.mean(shapely.get_num_geometries(shapes) > 1) < 0.01


def test_fields_are_drawn_like_real_ones(large, real_data):
    def figures(shapes):
        vertices = shapely.get_num_coordinates(shapes)
        holed = np.mean(shapely.get_num_interior_rings(shapes) > 0)
        return np.median(vertices), vertices.mean(), np.percentile(vertices, 99), holed

    real = pyogrio.read_dataframe(real_data / "fields" / "Marker_2024.zip").geometry.to_numpy()
    assert figures(outlines(large.layer("fields"))) == pytest.approx(figures(real), rel=0.15)


def test_layers_are_in_national_proportion(large):
    national = {
        "cadastre": 2_159_449,
        "wetlands": 1_702_479,
        "soil_types": 13_520,
        "bnbo": 5_394,
        "water_projects": 3_967,
    }
    assert {name: len(large.layer(name)) * 618 / 20 for name in national} == pytest.approx(national, rel=0.1)


def test_the_largest_world_lies_in_denmark():
    ground = World(1_000_000).once(land)
    assert (ground.corner - MARGIN - 1500 > [441_000, 6_048_000]).all()
    assert (ground.corner + ground.size + MARGIN + 1500 < [895_000, 6_404_000]).all()


@pytest.mark.parametrize("name", ["fields", "cadastre", "wetlands", "soil_types"])
def test_neighbours_adjoin_without_overlapping(world, name):
    shapes = outlines(world.layer(name))
    assert len(pairs(shapes)[0]) > len(shapes) / 4
    assert overlapping(shapes) == 0


@pytest.mark.parametrize("name", MAPS[1:])
def test_other_layers_are_valid_but_for_cells_that_meet_at_a_corner(large, name):
    shapes = outlines(large.layer(name))
    invalid = shapes[~shapely.is_valid(shapes)]
    assert set(shapely.area(invalid)) == ({200} if name == "wetlands" else set())


def test_years_differ_in_crops_tenants_and_some_outlines(world):
    old, new = (world.layer("fields", year).to_pylist() for year in world.years[-2:])
    for column, low, high in (("geometry", 0.01, 0.1), ("farm", 0.01, 0.1), ("crop_code", 0.5, 1)):
        assert low < np.mean([a[column] != b[column] for a, b in zip(old, new, strict=True)]) < high


def test_identifiers_have_the_real_flaws(world):
    rows = world.layer("fields").to_pylist()
    assert all(row["cvr_valid"] == (row["cvr"] is not None and passes_check_digit(row["cvr"])) for row in rows)
    assert all(int(row["cvr"]) in CVR_RANGE for row in rows if row["cvr_valid"])
    flawed = {row["stated_cvr"]: row["cvr"] for row in rows if not row["cvr_valid"]}
    assert flawed == {None: None, CPR_SHAPED: None, "99000001": "99000001", "9900002": "09900002"}
    keys = Counter((row["journal_number"], row["field_number"]) for row in rows)
    assert 0 < len(rows) - len(keys) < 20


def test_a_farms_fields_lie_together(large):
    table = large.layer("fields")
    x, farm = shapely.bounds(outlines(table))[:, 0], table["farm"].to_numpy()
    assert np.median([x[farm == each].std() for each in range(100)]) < 1000


def test_properties_follow_some_fields_cut_others_and_leave_roads(world):
    fields, properties = (shapely.make_valid(outlines(world.layer(name))) for name in ("fields", "cadastre"))
    field, owner = shapely.STRtree(properties).query(fields, "intersects")
    owners = np.bincount(field[~shapely.touches(fields[field], properties[owner])], minlength=len(fields))
    assert owners.min() == 1
    assert 0.1 < np.mean(owners > 1) < 0.5
    assert 0.1 < len(set(field[shapely.equals(fields[field], properties[owner])])) / len(fields) < 0.5
    covered = union(properties)
    assert 0.9 < covered.area / covered.buffer(6, quad_segs=1).area < 0.99


def test_wetlands_are_staircases_with_rich_cores_inside_poorer_rings(world):
    table = world.layer("wetlands")
    assert not (shapely.get_coordinates(outlines(table)) % 10).any()
    rings = shapely.polygons(shapely.get_exterior_ring(outlines(table, peat_class="6-12")))
    cores = outlines(table, peat_class=">12")
    assert len(set(shapely.STRtree(cores).query(rings, "contains")[1])) > len(cores) / 2


def test_soil_and_each_kind_of_boundary_cover_all_fields(world):
    corners = shapely.get_coordinates(outlines(world.layer("fields")))
    dagi = world.layer("dagi")
    kinds = [outlines(dagi, kind=kind) for kind in ("municipality", "province", "region", "postcode")]
    for shapes in (outlines(world.layer("soil_types")), *kinds):
        assert overlapping(shapes) == 0
        assert shapely.contains_xy(union(shapes), corners).all()
    assert shapely.total_bounds(kinds[-1])[0] < 400_000


def test_a_municipality_lies_in_its_region(world):
    dagi = world.layer("dagi")
    for row in dagi.to_pylist():
        if row["outside_municipalities"] is False:
            assert outlines(dagi, code=row["region_code"])[0].covers(shapely.from_wkb(row["geometry"]))


def test_zones_and_projects_overlap_each_other_on_fields(world):
    zones, projects = world.layer("bnbo"), world.layer("water_projects")
    assert (len(zones["status"].unique()), len(zones["legal_status"].unique())) == (6, 4)
    assert len(projects["layer"].unique()) == 17
    assert min(overlapping(outlines(zones)), overlapping(outlines(projects))) >= 10
    farmed = union(outlines(projects)) & union(outlines(world.layer("fields")))
    assert (farmed & union(outlines(zones))).area > 50_000
    assert (farmed & union(outlines(world.layer("wetlands")))).area > 500_000
