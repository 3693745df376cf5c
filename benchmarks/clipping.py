"""An `Overlay` step in plain DuckDB spatial SQL, which is the peer of `field_tables.py`.

Each layer is clipped to the fields once, and all tables share the clips. Nothing is clipped that is contained, nothing
is united that is alone, and a field that lies on one property is not cut again.
"""

from typing import Any

from landbruget.geometry.overlay import MACROS, TOUCH_M2, Areas, Coverage, Overlay, Zones

CUT = "ST_CollectionExtract(ST_Intersection({0}, {1}), 3)"


def united(rows: str, by: str) -> str:
    counted = f"(SELECT *, count(*) OVER (PARTITION BY {by}) AS members FROM {rows})"
    return f"""(WITH counted AS MATERIALIZED {counted}
        SELECT {by}, shape FROM counted WHERE members = 1
        UNION ALL SELECT {by}, ST_Union_Agg(shape) FROM counted WHERE members > 1 GROUP BY ALL)"""


class Clipper:
    def __init__(self, con: Any) -> None:
        self.con = con
        self.tables: dict[str, str] = {}
        con.execute(MACROS)

    def table(self, query: str) -> str:
        if query not in self.tables:
            self.tables[query] = f"step_{len(self.tables)}"
            self.con.execute(f"CREATE TEMP TABLE {self.tables[query]} AS {query}")
        return self.tables[query]

    def run(self, step: Overlay) -> None:
        for measure in step.measures:
            query = self.areas(measure) if isinstance(measure, Areas) else self.coverage(measure)
            self.con.execute(f"CREATE OR REPLACE TEMP TABLE {measure.name} AS {query}")

    def touching(self, zones: Zones) -> str:
        """`whole` marks a clip that is its field."""
        clips = self.table(f"""SELECT *, ST_Area(shape) AS m2 FROM (
            SELECT base, key, whole, CASE WHEN whole THEN f ELSE {CUT.format("f", "z")} END AS shape FROM (
                SELECT field_id AS base, key, f.geometry AS f, z, ST_Within(f.geometry, z) AS whole FROM silver.fields f
                JOIN (SELECT {zones.key} AS key, geometry AS z FROM {zones.table} WHERE {zones.where})
                ON ST_Intersects(f.geometry, z)))""")
        classes = f"SELECT {zones.key} AS key, {zones.by or 'true'} AS class FROM {zones.table} WHERE {zones.where}"
        return f"(FROM {clips} JOIN ({classes}) USING (key))"

    def clips(self, zones: Zones, split: Zones | None) -> str:
        own = f"(SELECT *, 0 AS piece FROM {self.touching(zones)} WHERE m2 > {TOUCH_M2})"
        if not split:
            return own
        cut = f"CASE WHEN p.whole THEN z.shape WHEN z.whole THEN p.shape ELSE {CUT.format('p.shape', 'z.shape')} END"
        return self.table(f"""FROM (SELECT *, ST_Area(shape) AS m2 FROM (
            SELECT base, p.key AS piece, z.key, z.class, {cut} AS shape
            FROM {own} z JOIN {self.clips(split, None)} p USING (base) WHERE ST_Intersects_Extent(p.shape, z.shape)
            OFFSET 0)) WHERE m2 > 0""")

    def areas(self, measure: Areas) -> str:
        """With precedence, a class gets what it adds to the union of those before it."""
        zones, scope = measure.zones, "base, piece"
        clips = self.clips(zones, measure.split)
        place = f"coalesce(list_position({list(zones.precedence or ())}::VARCHAR[], class::VARCHAR), 99)"
        rank = f"struct_pack(place := {place}, class)"
        lists = f"list_sort(list(key) FILTER (m2 > {TOUCH_M2})) AS zones"
        classes = self.table(f"SELECT {scope}, class, {rank} AS rank, {lists} FROM {clips} GROUP BY ALL")
        members, before = f"(SELECT *, {rank} AS rank FROM {clips})", "0"
        if zones.precedence is not None:
            members = f"""(SELECT {scope}, c.rank, shape
                FROM {classes} c JOIN {members} z USING ({scope}) WHERE z.rank <= c.rank)"""
            before = f"lag({{}}, 1, 0) OVER (PARTITION BY {scope} ORDER BY rank)"
        unions, sizes = f"{united(members, f'{scope}, rank')} u", {"area_m2": "ST_Area(u.shape)"}
        if measure.within:
            inner = self.table(f"FROM {united(self.clips(measure.within, measure.split), scope)}")
            unions += f" LEFT JOIN {inner} w USING ({scope})"
            sizes["within_m2"] = "coalesce(ST_Area(ST_Intersection(u.shape, w.shape)), 0)"
        totals = ", ".join(f"{size} AS {name}" for name, size in sizes.items())
        own = ", ".join(f"({name} - {before.format(name)})::DECIMAL(18, 4) AS {name}" for name in sizes)
        return f"""FROM (SELECT {scope if measure.split else "base"}, class, coalesce(zones, []) AS zones, {own}
            FROM (SELECT {scope}, rank, {totals} FROM {unions}) JOIN {classes} USING ({scope}, rank))
            WHERE len(zones) > 0 OR area_m2 > {TOUCH_M2}"""

    def coverage(self, measure: Coverage) -> str:
        clips = self.touching(measure.zones)
        return f"""SELECT field_id AS base, coalesce(dropped, 0)::DECIMAL(18, 4) AS dropped_m2,
                (ST_Area(geometry) - coalesce(covered, 0))::DECIMAL(18, 4) AS uncovered_m2,
                coalesce(total - covered, 0)::DECIMAL(18, 4) AS repeated_m2
            FROM silver.fields
            LEFT JOIN (SELECT base AS field_id, ST_Area(shape) AS covered FROM {united(clips, "base")}) USING (field_id)
            LEFT JOIN (SELECT base AS field_id, sum(m2) AS total, sum(m2) FILTER (m2 <= {TOUCH_M2}) AS dropped
                FROM {clips} GROUP BY base) USING (field_id)"""
