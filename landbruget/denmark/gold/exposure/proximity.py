from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.exposure import receptors
from landbruget.denmark.gold.exposure.receptors import LAYERS, RADIUS_M
from landbruget.schema.columns import YEAR, Column, Integer, Number
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Agrees, Holds, Table

NOUNS = {
    "home": "residential buildings, holiday homes included",
    "school": "buildings of primary schools (BBR 420 and 421)",
    "day_care": "buildings for day care (BBR 440 and 441)",
    "other_education": "other buildings for teaching and research (BBR 422 and 429)",
    "lake": "lakes of the river basin plans",
    "stream": "streams of those plans",
    "coast": "coastal waters of those plans",
}


def _columns(kind: str) -> tuple[Column, Column]:
    return (
        Integer(f"{kind}_count", doc=f"The {NOUNS[kind]} within {RADIUS_M} m. Null if that was not computed."),
        Number(f"{kind}_nearest_m", doc="From the field's edge to the nearest of them, if there is one.", unit="m"),
    )


_COMPUTED = " OR ".join(f"(kind = '{kind}' AND is_known_at('{table}', gaps))" for kind, table in LAYERS.items())
GAPS = Sql(f"CREATE TEMP TABLE field_gaps AS FROM gaps_near('silver.fields', 'field_id', metres := {RADIUS_M})")
COVERAGE = (*receptors.MODEL.optional, "silver.dagi")

MODEL = Model(
    Table(
        "gold.field_proximity",
        f"What lies within {RADIUS_M} m of each field. A count of 0 means none. A null count means not computed, "
        "because the lake lacks the layer or has only an extract of it, or because a rejected row may lie that near. "
        "Where a building without a place may lie, a count of its kind is a lower bound, and null in place of 0.",
        columns=(YEAR, *zones.FIELD, PUBLIC_CVR, CVR_VALID, *(column for kind in LAYERS for column in _columns(kind))),
        key=("year", "field_id"),
        partition="year",
        expect=(
            zones.EVERY_FIELD,
            Agrees(
                f"SELECT {' + '.join(f'coalesce(sum({kind}_count), 0)' for kind in LAYERS)} FROM this",
                f"SELECT count(*) FROM gold.field_receptors LEFT JOIN field_gaps USING (field_id) WHERE {_COMPUTED}",
                "the counts add up to the pairs",
            ),
            Holds(
                " AND ".join(f"(coalesce({kind}_count, 0) > 0) = ({kind}_nearest_m IS NOT NULL)" for kind in LAYERS),
                "there is a nearest one exactly where there are some",
            ),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields", "gold.field_receptors"),
    optional=COVERAGE,
    steps=(GAPS, receptors.LOCATED),
    uses={
        "silver.fields": zones.SAME_FIELD,
        "gold.field_receptors": zones.SAME_FIELD,
        # These are read only to learn where they are incomplete. Their rows come through `gold.field_receptors`.
        **dict.fromkeys(COVERAGE, "false"),
    },
)
