// How the tiles are drawn. Each shape carries its class in the legend, and none where its figure is unknown.

export const SHAPES = ["overview", "fields"];
const [LAND, SEA] = ["#fdfdfb", "#dfe9ee"];

export function styleFor(edition, measure, hasLand) {
  const { lowest_zoom: minzoom, max_zoom: maxzoom, bounds } = edition.tiling;
  const tiles = [`${new URL(`data/fields-${edition.year}`, location.href)}/{z}/{x}/{y}.mvt`];
  const known = ["has", `${measure.name}_class`];
  const colours = ["match", ["get", `${measure.name}_class`], ...measure.classes.flatMap(({ colour }, place) => [place, colour]), "#000"];
  const source = `fields-${edition.year}`;
  const layer = (id, type, shapes, filter, paint) => ({ id, type, source, "source-layer": shapes, filter, paint });
  return {
    version: 8,
    transition: { duration: 0 },
    sources: {
      [source]: { type: "vector", tiles, minzoom, maxzoom, bounds },
      land: { type: "geojson", data: `${new URL("data/land/land.json", location.href)}` },
    },
    layers: [
      { id: "sea", type: "background", paint: { "background-color": hasLand ? SEA : LAND } },
      { id: "land", type: "fill", source: "land", paint: { "fill-color": LAND } },
      ...SHAPES.flatMap((shapes) => [
        layer(`${shapes}-unknown`, "fill", shapes, ["!", known], { "fill-pattern": "hatch", "fill-antialias": false }),
        layer(shapes, "fill", shapes, known, { "fill-color": colours, "fill-antialias": false }),
      ]),
      layer("edges", "line", "fields", true, {
        "line-color": "#3a3526",
        "line-opacity": ["interpolate", ["linear"], ["zoom"], 10, 0.12, 13, 0.4],
        "line-width": ["interpolate", ["linear"], ["zoom"], 10, 0.4, 15, 1],
      }),
      { id: "borders", type: "line", source: "land", paint: { "line-color": "#3d4a44", "line-opacity": 0.4, "line-width": 0.8 } },
      layer("chosen", "line", "fields", false, { "line-color": "#111", "line-width": 2.5 }),
    ],
  };
}

/** The same style with one firm's fields outlined, or where they are too small for that, marked by dots. */
export function withFirm(style, edition, { cvr, points }) {
  const data = { type: "MultiPoint", coordinates: points };
  const dots = { "circle-radius": 3.5, "circle-color": "#111", "circle-stroke-color": "#fff", "circle-stroke-width": 1.5 };
  return {
    ...style,
    sources: { ...style.sources, firm: { type: "geojson", data } },
    layers: [
      ...style.layers,
      { ...style.layers.find(({ id }) => id === "chosen"), id: "firm", filter: ["==", ["get", "cvr"], cvr] },
      { id: "dots", type: "circle", source: "firm", maxzoom: edition.tiling.detail_zoom + 1, paint: dots },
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
