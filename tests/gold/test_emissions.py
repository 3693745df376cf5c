"""Greenhouse gases, against sums made by hand from the published factors for 2023."""

import openpyxl
import pytest

from cli.story import story
from landbruget.engine.enrich import enrich
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.errors import GateError
from landbruget.schema.areas import Area
from tests.commands.calling import call
from tests.support.companies import broken, model, models, numbered, of
from tests.support.lakes import add, new_lake, only, values
from tests.support.models import SOUTH, WEST, strip

YEAR = "2024"
MODELS = only(*models("emissions"), model("gold.company_declarations"))
N2O = 44 / 28 / 1000
FIELDS = {
    # Its firm and crop, its hectares of peat over and under 12% carbon, and its share in the west. Each is 10 ha.
    "barley": ("dairy", 1, 2, 1, 0.25),
    "grass": ("dairy", 252, 0, 4, 1),
    "bog": ("mixed", 907, 5, 0, 1),
    "dry": ("mixed", None, 0, 0, 1),
    "unmapped": ("pigs", 1, None, None, 0),
}
BARLEY = 3 * (27.57 + 1.63) + 265 * N2O * (2 * 13 + 6.5)
GRASS = 4 * (17.56 + 2.72) + 265 * N2O * 4 * 4.1
COW, HEIFER = (28 * (161.87 + 64.01) + 265 * 0.860) / 1000, (28 * (34.58 + 23.10) + 265 * 0.340) / 1000
CATTLE = ("Handyr", "Kvier", "Køer")
PIGS = ("Søer, gylte og orner", "Svin o. 30 kg undt. søer, gylte og orner", "Smågrise mellem 7 og")


def near(*expected):
    return tuple(each and pytest.approx(each, rel=1e-3) for each in expected)


def herd(cvr, species, labels, heads, usage="11", municipality="Bornholms Regionskommune"):
    groups = {f"group_{n}_name": label for n, label in zip((1, 2, 4), labels, strict=False)}
    groups |= {f"group_{n}_animals": count for n, count in zip((1, 2, 4), heads, strict=False)}
    return of(cvr, species_code=species, usage_code=usage, municipality=municipality, animals=sum(heads), **groups)


def built(folder, without_species=None, **extent):
    fields, pieces = [], []
    for name, (cvr, crop, over, under, west) in FIELDS.items():
        field = of(cvr, field_id=name, crop_code=crop, **strip(0, 1000))
        if over is not None:
            peat = {"m2": over + under, "over_12_m2": over, "6_to_12_m2": under, "other_m2": 0}
            field |= {f"wetland_{part}": ha * 1e4 for part, ha in peat.items()}
        fields.append(field)
        for code, share in (("0400", west), ("0480", 1 - west)):
            piece = of(cvr, field_id=name, municipality_code=code, share_of_field=share, area_m2=share * 1e5)
            pieces += [piece] * bool(share)
    herds = numbered(
        herd("dairy", 12, CATTLE, (5, 45, 100), usage="14", municipality="Nordfyns"),
        herd("mixed", 12, CATTLE, (0, 0, 10)),
        herd("mixed", 31, ["Høns"], [900]),
        herd("pigs", 15, PIGS, (6000, 0, 500)),
        *[herd(None, 15, PIGS, (99_000, 1, 0), municipality="Atlantis")] * 6,
    )
    herds = [each for each in herds if each["species_code"] != without_species]
    accounts = numbered(
        # Its empty box is 0, since the others add up.
        of("dairy", mineral_kg_n=1000, manure_kg_n=2000, manure_counted_kg_n=1500, used_kg_n=2500),
        of("mixed", mineral_kg_n=1000, used_kg_n=2500),
        of("pigs", mineral_kg_n=100, manure_kg_n=-50, other_organic_kg_n=0, used_kg_n=60),
        of("landless", mineral_kg_n=100, manure_kg_n=0, other_organic_kg_n=22, used_kg_n=110),
    )
    land = [{"municipality_code": "0400", "farmed_ha": 32.5}, {"municipality_code": "0480", "farmed_ha": 17.5}]
    borders = [strip(0, 1, code="0400", name="Bornholm"), strip(1, 2, code="0480", name="Nordfyn")]
    lake = new_lake(folder)
    with LakeTransaction(lake) as transaction:
        add(transaction, "silver.fields", fields, partition=YEAR, **extent)
        add(transaction, "silver.livestock_snapshots", herds, partition=YEAR, **extent)
        add(transaction, "silver.fertiliser_accounts", accounts, partition=YEAR)
        add(transaction, "silver.dagi", borders, partition="municipality")
        add(transaction, "gold.field_environment", fields, partition=YEAR)
        add(transaction, "gold.field_municipalities", pieces, partition=YEAR)
        add(transaction, "gold.land_by_municipality", land, partition=YEAR)
        transaction.commit("test")
    enrich(MODELS, lake)
    return lake


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return built(tmp_path_factory.mktemp("emissions"))


def by_first(lake, sql):
    return {name: tuple(rest) for name, *rest in values(lake, sql)}


def test_peat_has_its_land_uses_factor_and_nature_has_none(lake):
    assert by_first(lake, "SELECT field_id, factor_year, peat_co2_t, peat_co2e_t FROM gold.field_emissions") == {
        "barley": near(2023, 3 * 27.57, BARLEY),
        "grass": near(2023, 4 * 17.56, GRASS),
        "bog": (2023, None, None),
        "dry": (2023, 0, 0),
        "unmapped": (2023, None, None),
    }


FIRMS = "SELECT cvr, COLUMNS('co2e') FROM gold.company_emissions"
DAIRY_HERD = 100 * COW + 50 * HEIFER
# A hundredth of the register's sows, and all its weaners.
PIG_HERD = 607_099 / 100 + 426_094


def test_a_firms_source_is_null_if_a_part_has_no_estimate(lake):
    assert by_first(lake, FIRMS) == {
        "dairy": near(BARLEY + GRASS, BARLEY + GRASS, DAIRY_HERD, DAIRY_HERD, 3000 * 4.164e-3),
        "mixed": near(None, 0, None, 10 * HEIFER, None),
        "pigs": near(None, None, PIG_HERD, PIG_HERD, None),
        "landless": near(None, None, 0, 0, 122 * 4.164e-3),
    }


def test_municipalities_share_fields_and_nitrogen_by_land_and_herds_by_name(lake):
    columns = "municipality_code, COLUMNS('co2e'), peat_without_factor_ha, peat_known_share, fertiliser_known_share"
    assert by_first(lake, f"SELECT {columns} FROM gold.emissions_by_municipality") == {
        "0400": near(BARLEY / 4 + GRASS, PIG_HERD + 10 * HEIFER, 1875 * 4.164e-3, 5, 22.5 / 32.5, 12.5 / 32.5),
        "0480": near(BARLEY * 0.75, DAIRY_HERD, 1125 * 4.164e-3, 0, 7.5 / 17.5, 7.5 / 17.5),
        "unknown": near(None, 607_099 * 0.99 + 886_033, 122 * 4.164e-3, None, None, None),
    }


def test_the_nation_stands_beside_the_inventory(lake):
    columns = "source, inventory_co2e_t, activity_at_least, inventory_activity, activity_differs"
    assert by_first(lake, f"SELECT {columns} FROM gold.national_emissions") == {
        "peat": near(2_724_690 + 230_132, 7, 113_691, True),
        "livestock": near(28 * (141_926 + 113_000) + 265 * 1456.46, 100, 547_431, True),
        "fertiliser": near(386_718 * 4.164, 3122, 386_718_000, True),
    }


def test_an_area_gives_only_lower_bounds_and_shares_out_no_pigs_or_nitrogen(tmp_path):
    lake = built(tmp_path, areas=[Area("West", (WEST, SOUTH, WEST + 1000, SOUTH + 100))])
    firms = by_first(lake, FIRMS)
    assert firms["dairy"] == near(None, BARLEY + GRASS, None, DAIRY_HERD, 3000 * 4.164e-3)
    assert firms["pigs"][2:4] == firms["landless"][2:4] == (None, None)
    placed = "SELECT municipality_code FROM gold.emissions_by_municipality WHERE applied_kg_n_at_least NOTNULL"
    assert values(lake, placed) == [("unknown",)]


def test_a_list_of_herds_without_pigs_does_not_show_that_a_firm_has_no_animals(tmp_path):
    firms = by_first(built(tmp_path, without_species=15), FIRMS)
    assert firms["pigs"][2:4] == (None, None)
    assert firms["dairy"][2:4] == near(None, DAIRY_HERD)


def test_a_field_that_counts_in_full_in_two_municipalities_stops_gold(lake, tmp_path):
    with pytest.raises(GateError, match="peat_co2e_t_at_least adds up"):
        enrich(broken(tmp_path, "gold.emissions_by_municipality", " * share_of_field", ""), lake)


def test_the_story_lists_municipalities_by_name_with_its_coverage(lake, tmp_path):
    call(story, lake.home, "peat", "-o", tmp_path / "peat.xlsx")
    _, _, headers, first, second, *notes = openpyxl.load_workbook(tmp_path / "peat.xlsx")["peat"].values
    assert headers[6] == "CO2, CH4 and N2O, at least (t CO2e)"
    assert [(row[0], row[6]) for row in (first, second)] == [
        ("Bornholm", round(BARLEY / 4 + GRASS)),
        ("Nordfyn", round(BARLEY * 0.75)),
    ]
    assert "60.0% of the farmland. Of 12 ha of known peat, 5 ha have none" in str(notes)
