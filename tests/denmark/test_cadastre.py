"""The register of properties, from a server that will not sort it while it is being edited."""

import pytest

from landbruget.demo.service import BadRequestError, Response
from landbruget.demo.wfs import Datafordeler
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows


@pytest.mark.parametrize("too_slow", [False, True])
def test_a_server_that_cannot_sort_is_read_in_ranges_of_numbers(tmp_path, world, replicas, monkeypatch, too_slow):
    def answer(self, request, view, usual=Datafordeler.answer):
        if "sortby" in request.query and too_slow:
            return Response(b"", status=504)
        if "sortby" in request.query:
            raise BadRequestError("Sorting is not supported", "sortBy")
        return usual(self, request, view)

    monkeypatch.setattr(Datafordeler, "answer", answer)
    replicas.fault("shift", layer="mat:SamletFastEjendom_Gaeldende")
    run(lake := demo_lake(tmp_path), "cadastre", replicas, attempts=2)
    assert_same_rows(lake, "silver.cadastre", world.layer("cadastre"), {"bfe": "bfe"})
