// How the tiles are drawn. Each shape carries its class in the legend, and none where its figure is unknown.

import { load, request } from "../../static/dom.js";

export const SHAPES = ["overview", "fields"];
const [LAND, SEA] = ["#fbfaf6", "#d5e4ec"];
const OSM = '<a href="https://www.openstreetmap.org/copyright">© OpenStreetMap</a>';
const grows = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];

/** Load a tile. One that the folder's list lacks is empty land, and any other that does not arrive is an error. */
export async function loadTile({ url }, { signal }) {
  const [, folder, column, row] = url.match(/^site:\/\/([^/]+)\/(\d+\/\d+)\/(\d+)$/);
  const listed = (await load(`${folder}/tiles`))[column]?.includes(Number(row));
  return { data: listed ? await (await request(`data/${folder}/${column}/${row}.mvt`, { signal })).arrayBuffer() : new ArrayBuffer(0) };
}

const tiles = (folder, { lowest_zoom: minzoom, max_zoom: maxzoom, bounds }) =>
  ({ type: "vector", tiles: [`site://${folder}/{z}/{x}/{y}`], minzoom, maxzoom, bounds });

/** What lies under and over the fields: a hosted style, a Protomaps extract, or only the municipalities' land. */
function background(base, hosted, hasLand) {
  if (hosted) {
    const isLabel = ({ type }) => type === "symbol";
    return { ...hosted, under: hosted.layers.filter((layer) => !isLabel(layer)), over: hosted.layers.filter(isLabel) };
  }
  const under = [
    { id: "site-sea", type: "background", paint: { "background-color": hasLand ? SEA : LAND } },
    { id: "site-land", type: "fill", source: "site-land", paint: { "fill-color": LAND } },
  ];
  if (!base?.tiling) return { sources: {}, under, over: [] };
  const layer = (name, type, paint, filter = true) => ({ id: `base-${name}`, type, source: "base", "source-layer": name, paint, filter });
  const isMain = ["in", ["get", "kind"], ["literal", ["highway", "major_road"]]];
  const isArea = ["in", ["geometry-type"], ["literal", ["Polygon", "MultiPolygon"]]];
  return {
    sources: { base: { ...tiles("base", base.tiling), attribution: OSM } },
    under: [...under, layer("water", "fill", { "fill-color": SEA }, isArea), layer("buildings", "fill", { "fill-color": "#cfcac0" })],
    over: [layer("roads", "line", { "line-color": "#77736a", "line-width": grows(7, ["case", isMain, 0.5, 0], 15, ["case", isMain, 3, 1.2]) })],
  };
}

function fieldLayers(source, measure, { field, firm, zones }, opacity) {
  const known = ["has", measure.name];
  const colours = ["match", ["get", measure.name], ...measure.colours.flatMap((colour, place) => [place, colour]), "#000"];
  const layer = (id, type, shapes, filter, paint) => ({ id, type, source, "source-layer": shapes, filter, paint });
  const plain = { "fill-antialias": false, "fill-opacity": opacity };
  return [
    ...SHAPES.flatMap((shapes) => [
      layer(`${shapes}-unknown`, "fill", shapes, ["!", known], { "fill-pattern": "hatch", ...plain }),
      layer(shapes, "fill", shapes, known, { "fill-color": colours, ...plain }),
    ]),
    layer("edges", "line", "fields", true, { "line-color": "#3a3526", "line-opacity": grows(10, 0.12, 13, 0.4), "line-width": grows(10, 0.4, 15, 1) }),
    ...zones.flatMap(zoneLayers),
    layer("firm", "line", "fields", ["==", ["get", "cvr"], firm?.cvr ?? ""], { "line-color": "#111", "line-width": 2 }),
    layer("chosen", "line", "fields", ["==", ["get", "id"], field?.id ?? ""], { "line-color": "#111", "line-width": 4 }),
  ];
}

function zoneLayers({ name, colour }) {
  const layer = (shapes, type, paint) => ({ id: `${name}-${shapes}-${type}`, type, source: `zones-${name}`, "source-layer": shapes, paint });
  return [
    layer("overview", "fill", { "fill-color": colour, "fill-opacity": 0.6, "fill-antialias": false }),
    layer("zones", "fill", { "fill-color": colour, "fill-opacity": 0.25, "fill-antialias": false }),
    layer("zones", "line", { "line-color": colour, "line-width": grows(10, 0.5, 15, 1.5) }),
  ];
}

/** The whole style for a state of the page. */
export function styleFor(state, base, hosted, hasLand) {
  const { map, measure, zones, firm, point } = state;
  const { under, over, sources, glyphs, sprite } = background(base, hosted, hasLand);
  const points = (coordinates) => ({ type: "geojson", data: { type: "MultiPoint", coordinates } });
  const dots = (radius) => ({ "circle-radius": radius, "circle-color": "#111", "circle-stroke-color": "#fff", "circle-stroke-width": radius / 2.5 });
  const source = `fields-${map.name}`;
  return {
    version: 8,
    transition: { duration: 0 },
    ...(glyphs && { glyphs }),
    ...(sprite && { sprite }),
    sources: {
      ...sources,
      [source]: tiles(source, map.tiling),
      ...Object.fromEntries(zones.map(({ name, tiling }) => [`zones-${name}`, tiles(`zones-${name}`, tiling)])),
      "site-land": { type: "geojson", data: `${new URL("data/land/land.json", location.href)}` },
      "site-firm": points(firm?.points ?? []),
      "site-point": points(point && !state.field ? [point] : []),
    },
    layers: [
      ...under,
      ...fieldLayers(source, measure, state, hosted ? 0.8 : 1),
      { id: "site-borders", type: "line", source: "site-land", paint: { "line-color": "#3d4a44", "line-opacity": 0.45, "line-width": 0.8 } },
      ...over,
      { id: "dots", type: "circle", source: "site-firm", maxzoom: map.tiling.detail_zoom + 1, paint: dots(3.5) },
      { id: "site-point", type: "circle", source: "site-point", paint: dots(7) },
    ],
  };
}

/** Unknown is hatched, so that it cannot be taken for a shade of the scale. */
export function hatch(size = 12) {
  const data = new Uint8Array(size * size * 4);
  for (let pixel = 0; pixel < size * size; pixel++) {
    const onLine = ((pixel % size) + Math.floor(pixel / size)) % size < 3;
    data.set(onLine ? [139, 144, 150, 255] : [217, 219, 221, 255], pixel * 4);
  }
  return { width: size, height: size, data };
}
