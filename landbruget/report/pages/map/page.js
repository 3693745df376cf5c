import { address, byId, el, load, pageData, show } from "../../static/dom.js";
import { fieldCard, firmNote, legend, squareCard } from "./panels.js";
import { showPlaces } from "./places.js";
import { hatch, SHAPES, styleFor, withFirm } from "./style.js";

const { years, places, statuses } = pageData();
const CLICKABLE = SHAPES.flatMap((shapes) => [shapes, `${shapes}-unknown`]);
const measureIn = (edition, name) => edition.measures.find((each) => each.name === name);

let edition = years.find(({ year }) => `${year}` === address().get("year")) ?? years[0];
let measure = measureIn(edition, address().get("by")) ?? edition.measures[0];
let firm = await firmIn(edition);

/** The firm that the address names, with a point in each of its fields. */
async function firmIn({ year }) {
  const cvr = address().get("cvr");
  if (!/^\d{8}$/.test(cvr)) return null;
  const firms = await load(`data/fields-${year}/firms/${cvr.slice(-2)}.json`);
  return { cvr, points: firms[cvr] ?? [] };
}

function style() {
  const plain = styleFor(edition, measure, places.length > 0);
  return firm ? withFirm(plain, edition, firm) : plain;
}

function bounds() {
  if (!firm?.points.length) return edition.tiling.bounds;
  return firm.points.reduce((box, point) => box.extend(point), new maplibregl.LngLatBounds());
}

function describe() {
  show(byId("title"), measure.title);
  show(byId("about"), measure.note);
  show(byId("legend"), legend(edition, measure));
  show(byId("firm"), firm && firmNote(firm, edition));
  byId("year").value = edition.year;
  for (const button of byId("measures").children) button.setAttribute("aria-pressed", button.value === measure.name);
}

async function choose(year, name) {
  firm = await firmIn(year);
  [edition, measure] = [year, measureIn(year, name)];
  const view = address();
  view.set("by", name);
  view.set("year", year.year);
  history.replaceState(null, "", `#${decodeURIComponent(view)}`);
  describe();
  byId("chosen").hidden = true;
  map.setStyle(style());
}

function inspect(feature) {
  const isField = feature?.sourceLayer === "fields";
  map.setFilter("chosen", isField && ["==", ["get", "field_id"], feature.properties.field_id]);
  byId("chosen").hidden = !feature;
  if (!feature) return;
  show(byId("chosen"),
    el("button", { class: "close", "aria-label": "Close", click: () => inspect() }, "×"),
    (isField ? fieldCard : squareCard)(feature.properties, edition, statuses));
}

function hint() {
  show(byId("hint"), map.getZoom() < edition.tiling.detail_zoom
    ? "At this distance each square sums up the fields in it, and none is left out. Zoom in to see them one by one."
    : "Click a field for its figures.");
}

function openMap() {
  try {
    return new maplibregl.Map({
      container: "map",
      style: style(),
      bounds: bounds(),
      fitBoundsOptions: { padding: firm ? 70 : 16, maxZoom: 14 },
      minZoom: edition.tiling.lowest_zoom,
      maxZoom: 17,
      hash: "at",
      dragRotate: false,
      touchPitch: false,
      attributionControl: false,
    });
  } catch (error) {
    show(byId("map"), el("p", { class: "missing" }, "The map needs WebGL, which this browser has turned off."));
    throw error;
  }
}

// Spray journals come late, so a measure that this year lacks leads to the year that has it.
const yearWith = (name) => [edition, ...years].find((year) => measureIn(year, name).known) ?? edition;
show(byId("measures"), edition.measures.map(({ name, label }) =>
  el("button", { value: name, click: () => choose(yearWith(name), name) }, label)));
show(byId("year"), years.map(({ year }) => el("option", {}, `${year}`)));
byId("year").addEventListener("change", ({ target }) => choose(years[target.selectedIndex], measure.name));
describe();

export const map = openMap();
const under = ({ point }) => map.getLayer("fields") && map.queryRenderedFeatures(point, { layers: CLICKABLE })[0];
map.touchZoomRotate.disableRotation();
map.addControl(new maplibregl.NavigationControl({ showCompass: false }), "top-left");
map.addControl(new maplibregl.ScaleControl());
map.on("styleimagemissing", ({ id }) => map.addImage(id, hatch(), { pixelRatio: 2 }));
map.on("click", (event) => inspect(under(event)));
map.on("mousemove", (event) => (map.getCanvas().style.cursor = under(event) ? "pointer" : ""));
map.on("zoomend", hint);
showPlaces(map, places, byId("place"));
hint();
