"""The table that holds the cells of all four StatBank tables."""

from dataclasses import replace

from landbruget.schema.columns import LAYER, Code, Flag, Integer, Number, Timestamp
from landbruget.schema.tables import Agrees, Table

AREA_LEVEL = """CASE
    WHEN try_cast(area_code AS INTEGER) = 0 OR area = 'Hele landet' THEN 'country'
    WHEN try_cast(area_code AS INTEGER) BETWEEN 81 AND 85 OR area LIKE 'Region %' THEN 'region'
    WHEN try_cast(area_code AS INTEGER) = 15 OR area LIKE 'Landsdelene %' THEN 'provinces'
    WHEN try_cast(area_code AS INTEGER) BETWEEN 1 AND 11 OR area LIKE 'Landsdel %' THEN 'province'
    WHEN try_cast(area_code AS INTEGER) BETWEEN 101 AND 860 THEN 'municipality'
END"""
IS_TOTAL = r"""coalesce(crop_code IN ('H90', 'H95', 'H100', 'H200', 'H300') OR straw_use_code = '1010', false)
    OR coalesce(layer = 'fro' AND crop_code IN ('1100', '1105'), false)
    OR regexp_matches(concat_ws(' / ', crop, straw_use, category), '(?i)\bi alt\b|\btotal\b|^alle afgrøder')"""

STATISTICS = Table(
    "silver.statistics",
    "Regional harvest statistics, a row for each cell. Areas overlap and totals stand among their parts, so "
    "before any sum choose one `layer`, one `measure` and one `area_level`, and leave out `is_total`.",
    columns=(
        replace(LAYER, doc="The table: `hst77` harvest, `gartn1` fruit and vegetables, `fro` seeds, `halm1` straw."),
        Code("cell_id", "cell", doc="The cell's codes, or from a CSV file its labels.", required=True),
        Code("period", "period", doc="The period as published.", required=True),
        Integer.derived("year", "try_cast(left(period, 4) AS INTEGER)", doc="The year in which the period starts."),
        Code("area_code", "area_code", doc="Statistics Denmark's code for the area. A CSV file has no codes."),
        Code("area", "area", doc="The area. Null in a table that is national only."),
        Code.derived(
            "area_level",
            AREA_LEVEL,
            doc="`country`, `region`, `province`, `provinces` (several together) or `municipality`. Each level "
            "lies within those before it, and the provinces given do not cover the country.",
        ),
        Code("crop_code", "crop_code", doc="Statistics Denmark's code, which is not the field map's crop code."),
        Code("crop", "crop", doc="The crop or group of crops."),
        Code("straw_use_code", "use_code", doc="The code of the use."),
        Code("straw_use", "use", doc="What the straw was used for."),
        Code("category_code", "category_code", doc="The codes of any other variables."),
        Code("category", "category", doc="The labels of any other variables."),
        Flag.derived("is_total", IS_TOTAL, doc="The crop, use or category is a total of other rows."),
        Code("measure_code", "measure_code", doc="The code of the measure."),
        Code("measure", "measure", doc="What `value` is, with its unit. Yields are averages, and never add up."),
        Number("value", "value", doc="The figure. Null if it is missing or withheld."),
        Code("unit", "unit", doc="The unit, in a table that has only one."),
        Code("status", "status", doc="`..` if the figure is missing or withheld."),
        Timestamp("updated_at", "updated", doc="When the table was last revised."),
    ),
    key=("layer", "cell_id"),
    ignore=("period_code",),
    partition="layer",
    expect=(
        Agrees(
            "SELECT count(DISTINCT coalesce(area_code, crop_code, measure_code, category_code) IS NULL) FROM this",
            "SELECT 1",
            "a table is given as CSV or as JSON-stat, not both",
        ),
    ),
)
