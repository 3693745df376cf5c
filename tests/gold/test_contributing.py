"""The analysis that CONTRIBUTING.md shows, built as it is written there."""

from dataclasses import replace

from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from tests.support.lakes import put, values
from tests.support.manual import ROOT, blocks
from tests.support.models import strip

PAGE = ROOT / "CONTRIBUTING.md"


def test_the_example_analysis_sums_crops_and_leaves_an_extract_unknown(lake, tmp_path):
    module = {"__file__": str(tmp_path / "crop_areas.py")}
    exec(blocks(PAGE, "python")[0], module)
    (tmp_path / "crop_areas.sql").write_text(blocks(PAGE, "sql")[0])
    fields = [
        strip(100 * n, 100 * n + 100, field_id=str(n), crop_code=crop, area_ha=1.0)
        for n, crop in enumerate((11, 11, None))
    ]
    put(lake, "silver.fields", fields, partition="2023")
    put(lake, "silver.fields", fields[:1], partition="2024", complete=False)

    enrich(replace(DENMARK, models=(module["MODEL"],)), lake)

    assert values(lake, "FROM gold.crop_areas ORDER BY ALL") == [
        (2023, -1, 1, 1),
        (2023, 11, 2, 2),
        (2024, 11, 1, None),
    ]
