"""Buildings in the towns and in farmyards at the edge of woods, through Datafordeler's GraphQL."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import API_KEY, shapes
from landbruget.demo.land import TOWN, WOOD, land
from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service, wire
from landbruget.demo.store import Filter, View
from landbruget.demo.values import Array, constant, draw, moments, padded, runs, some, text
from landbruget.demo.world import World

SHED = 930
IN_TOWN = {120: 800, 131: 80, 140: 50, 160: 5, 190: 5, 510: 40, 421: 4, 429: 1, 441: 5, 321: 10}
YARD = (110, 211, 212, 214, 215, 216, 218, 219)
GROUPS = {
    **dict.fromkeys([110, 120, 131, 140, 160, 190, 510], "home"),
    **dict.fromkeys(YARD[1:], "farm"),
    **{421: "school", 429: "school", 441: "day_care"},
}
BUILT, DEMOLISHED = 6, 10
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def build(world: World) -> pa.Table:
    """Return every building in the register, as its centre point. Shops and sheds have no `use_group`."""
    random, ground = world.random("buildings"), world.once(land)
    towns, woods = np.flatnonzero(ground.use == TOWN), np.flatnonzero(ground.use == WOOD)
    town, plot = runs(ground.cells[towns].prod(1))
    block = towns[town]
    houses = (
        ground.origin[block] + (np.column_stack(np.divmod(plot, ground.cells[block, 1])) + 0.5) * ground.cell[block]
    )
    yard, place = runs(np.full(len(woods), len(YARD)))
    yards = ground.origin[woods[yard]] + 12 + 20 * np.column_stack(np.divmod(place, 2))
    sheds = houses[::3] + 9
    use = np.r_[
        np.array(list(IN_TOWN))[draw(random, list(IN_TOWN.values()), len(houses))],
        np.array(YARD)[place],
        np.full(len(sheds), SHED),
    ]
    centres, count = ground.bend(np.vstack([houses, yards, sheds])).round(2), len(use)
    points = shapes.in_batches(centres, lambda batch: pa.table({"geometry": shapes.wkb(shapely.points(batch))}))
    return pa.table(
        {
            "building_id": text("de000000-0000-4000-8000-", padded(np.arange(count), 12)),
            "use_code": use,
            "use_group": pa.array(list(GROUPS.values())).take(pc.index_in(use, pa.array(list(GROUPS)))),
            "status_code": np.where(some(random, use == 120, 0.01), DEMOLISHED, BUILT),
            "effective_at": moments(random, "2018-01-01", "2026-01-01", count),
            "easting": centres[:, 0],
            "northing": centres[:, 1],
            "geometry": pc.if_else(some(random, use == 120, 0.005), None, points["geometry"]),
        }
    )


def footprints(world: World) -> pa.Table:
    """Return a footprint for each standing building. Some name no building, and some name their neighbour."""
    random, truth = world.random("footprints"), world.layer("buildings")
    standing = np.flatnonzero(truth["status_code"].to_numpy() == BUILT)
    centres = np.column_stack([truth["easting"], truth["northing"]])
    is_shed = truth["use_code"].to_numpy() == SHED

    def outlines(batch: Array) -> pa.Table:
        half = random.uniform(4, 6.5, (len(batch), 1, 2)) / np.where(is_shed[batch], 3, 1)[:, None, None]
        return pa.table({"geometry": shapes.wkb(shapely.polygons((centres[batch, None] + CORNERS * half).round(2)))})

    named = standing - some(random, is_shed[standing], 0.01)
    return pa.table(
        {
            "footprint_id": text(standing + 1_000_000_000),
            "building_id": truth["building_id"].take(pa.array(named, mask=some(random, is_shed[standing], 0.1))),
            "effective_at": truth["effective_at"].take(standing),
            "geometry": shapes.in_batches(standing, outlines)["geometry"],
        }
    )


def _uses_served(world: World) -> pa.Table:
    """Return the served buildings. Two also appear in an older version, one listed first and one last."""
    truth = world.layer("buildings")
    names = {
        "id_lokalId": "building_id",
        "byg021BygningensAnvendelse": text(truth["use_code"]),
        "status": text(truth["status_code"]),
        "kommunekode": constant("0101", len(truth)),
        "registreringFra": "effective_at",
        "virkningFra": "effective_at",
    }
    rows = wire(truth, names)
    homes = np.flatnonzero(truth["use_code"].to_numpy() == 120)[:2]
    changes = {"byg021BygningensAnvendelse": "216", "virkningFra": 0}
    earlier = pa.Table.from_pylist([rows.slice(home, 1).to_pylist()[0] | changes for home in homes], rows.schema)
    return pa.concat_tables([earlier[:1], rows, earlier[1:]])


def _footprints_served(world: World) -> pa.Table:
    truth = world.once(footprints)
    same = {
        "bygningstype": "Bygning",
        "status": "Anlagt",
        "geometristatus": "Endelig",
        "BBRaktion": "Demo",
        "maalestedBygning": "Tag",
        "metode3D": "Tag",
        "overlapBygning": False,
        "synligBygning": True,
        "underMinimumBygning": False,
        "dataansvar": "Demo Kommune",
    }
    names = {
        "id_lokalId": "footprint_id",
        "BBRUUID": "building_id",
        **{name: constant(value, len(truth)) for name, value in same.items()},
        "registreringFra": "effective_at",
        "registreringTil": pa.nulls(len(truth), pa.string()),
        "virkningFra": "effective_at",
    }
    return wire(truth, names)


@dataclass(frozen=True)
class GraphQl(Service):
    """The replica of one version of one register. Any other version is not found."""

    entity: str

    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", self.entity

    def answer(self, request: Request, view: View) -> Response:
        if request.query.get("apikey") != API_KEY:
            return Response.json({"errors": [{"message": "No access", "extensions": {"code": "DAF-AUTH-0005"}}]}, 401)
        query = orjson.loads(request.body)["query"]
        found = re.search(rf"{self.entity}\((.*)\).*nodes {{(.*?)(\w+) {{ wkt }}", query)
        if not found or self.entity not in view.layers:
            raise BadRequestError("The field does not exist on the type `Query`.")
        layer, arguments, fields = view.layers[self.entity], found[1], found[2].split()
        given = dict(re.findall(r'(\w+): "?([^\s",]+)', arguments))
        if not given.keys() & {"registreringstid", "virkningstid"} or int(given["first"]) > 1000:
            raise BadRequestError("DAF-GQL-0009: give a time, and ask for at most 1000 rows.")
        if unknown := {*fields, found[3]} - {*view.attributes(layer), layer.geometry_name}:
            raise BadRequestError(f"The field `{min(unknown)}` does not exist on the type `{self.entity}`.")

        # The cursor is a position in the layer or municipality, so a page is short by the rows of other uses.
        stored, start = view.store.rows(layer.name), int(given.get("after", "c0")[1:])
        # No client is known to filter the whole country by use, so this replica takes too long over it.
        if code := re.search(r'kommunekode: {eq: "(\d{4})"}', arguments):
            stored = stored.filtered(Filter(attribute="kommunekode", values=(code[1],)))
        elif "where" in arguments:
            return Response(b"", status=504)
        table, end = stored.table, start + int(given["first"])
        rows = table[start:end]
        for name, values in re.findall(r"(\w+): {in: (\[.*?\])}", arguments):
            rows = rows.filter(pc.is_in(rows[name], pa.array(orjson.loads(values))))
        position = {"hasNextPage": end < len(table), "endCursor": f"c{end}"}
        return Response.json({"data": {self.entity: {"pageInfo": position, "nodes": _nodes(layer, rows, fields)}}})

    def error(self, error: BadRequestError) -> Response:
        return Response.json({"errors": [{"message": str(error)}], "data": None})


def _nodes(layer: Layer, rows: pa.Table, fields: list[str]) -> list[dict[str, Any]]:
    outlines = shapely.force_3d(shapely.from_wkb(rows["geometry"]), 41.5)
    columns = {
        layer.geometry_name: [wkt and {"wkt": wkt} for wkt in shapely.to_wkt(outlines, 2, True, layer.dimensions)]
    }
    for name in fields:
        values = rows[name]
        if pa.types.is_timestamp(values.type):
            values = pc.replace_substring(text(values.cast(pa.timestamp("us")), "Z"), " ", "T")
        columns[name] = values.cast(getattr(values.type, "value_type", values.type)).to_pylist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


LAYERS = [
    Layer(GraphQl("graphql.datafordeler.dk/BBR/v3", "BBR_Bygning"), "BBR_Bygning", _uses_served, "byg404Koordinat"),
    Layer(
        GraphQl("graphql.datafordeler.dk/GEODKV/v2", "GEODKV_Bygning"),
        "GEODKV_Bygning",
        _footprints_served,
        "geometri",
        dimensions=3,
    ),
]
