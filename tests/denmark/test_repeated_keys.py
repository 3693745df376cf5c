"""A few repeated keys never stop a map."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.runtime.errors import GateError
from tests.support.lakes import values
from tests.support.models import strip
from tests.support.pipeline import import_features

NEEDED, DONE = "Gennemgået, indsats nødvendig", "Indsats gennemført"


def squares(*rows):
    return [strip(200 * number, 200 * number + 100, **row) for number, row in enumerate(rows)]


def zone(name, status, **more):
    return {"objekt_id": name, "status_bnbo": status, "status": "Gældende / Vedtaget", **more}


def soil(number, kind):
    return {"KODE": number, "JORDHT": kind, "JORD_TEKST": "Lerjord"}


@pytest.mark.parametrize(
    ("source", "rows", "kept"),
    [
        ("soil_types", [soil(1, 1), soil(1, 2), soil(2, 1)], 2),
        ("bnbo", [zone("a", NEEDED), zone("a", DONE), zone("b", DONE)], "b"),
        ("cadastre", [{"BFEnummer": 1, "udskiltVej": flag} for flag in (True, False)] + [{"BFEnummer": 2}], 2),
    ],
)
def test_rows_that_contradict_each_other_are_lost_and_the_rest_loads(lake, source, rows, kept):
    import_features(lake, source, squares(*rows))
    (key,) = DENMARK.tables[f"silver.{source}"].key
    assert values(lake, f"SELECT {key} FROM silver.{source}") == [(kept,)]
    assert values(lake, f"SELECT is_lost, west FROM rejects.{source} ORDER BY 2") == [(True, 500_000), (True, 500_200)]


def test_a_zones_later_revision_wins_wherever_it_stands(lake):
    revisions = zone("a", DONE, systid_fra="2025-01-01T00:00:00Z"), zone("a", NEEDED, systid_fra="2024-01-01T00:00:00Z")
    import_features(lake, "bnbo", squares(*revisions))
    assert values(lake, "SELECT status FROM silver.bnbo") == [(DONE,)]
    assert values(lake, "SELECT is_lost FROM rejects.bnbo") == [(False,)]


def test_a_postcode_in_two_pieces_is_one(lake):
    pieces = ({"postnummer": code, "navn": "Havet", "id.lokalId": n} for n, code in enumerate((9999, 9999, 9990), 1))
    import_features(lake, "dagi", squares(*pieces))
    found = values(lake, "SELECT code, register_id, area_ha FROM silver.dagi ORDER BY 1")
    assert found == [("9990", "3", 1), ("9999", "1", 2)]


def test_several_repeats_in_a_small_map_load_but_a_map_of_them_is_refused(lake):
    repeats = [soil(number, 2) for number in range(20)]
    with pytest.raises(GateError, match="40 with the same key"):
        import_features(lake, "soil_types", squares(*(soil(number, 1) for number in range(30)), *repeats))
    import_features(lake, "soil_types", squares(*(soil(number, 1) for number in range(30)), *repeats[:4]))
    assert values(lake, "SELECT count(*) FROM silver.soil_types") == [(26,)]
