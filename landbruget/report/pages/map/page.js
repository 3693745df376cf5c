import { DATA, byId, el, library, load, once, request, show } from "../../static/dom.js";
import { fieldsNear, measureIn, parsePoint, withFirms } from "../../static/fields.js";
import { firmName, t } from "../../static/format.js";
import { currentView, failure, go, href, notice, remember } from "../../static/page.js";
import { searchBox } from "../../static/search.js";
import { showLabels } from "./labels.js";
import { chosenCard, fieldButtons, legend, measureChips } from "./panels.js";
import { SHAPES, hatch, loadTile, styleFor } from "./style.js";

const { maps, municipalities, zones, base } = DATA;
const CLICKABLE = SHAPES.flatMap((shapes) => [shapes, `${shapes}-unknown`]);
const [CLOSE_ZOOM, LISTED_METRES, LISTED_FIELDS] = [14, 1500, 20];
/** An outline in a tile is simplified, so a click on it may lie a little outside the true one. */
const CLICK_METRES = 100;
const LIBRARY_TEXTS = {
  "Map.Title": "canvas",
  "NavigationControl.ZoomIn": "zoom_in",
  "NavigationControl.ZoomOut": "zoom_out",
  "CooperativeGesturesHandler.MobileHelpText": "two_fingers",
  "CooperativeGesturesHandler.WindowsHelpText": "ctrl_scroll",
  "CooperativeGesturesHandler.MacHelpText": "cmd_scroll",
};
const parts = Object.fromEntries(["measures", "panel", "chosen", "problem", "hint", "listed", "map"].map((id) => [id, el("div", { id })]));
let [state, turn, hosted] = [null, 0, null];
export let drawing = null;

async function stateOf(view) {
  const newest = maps.find((each) => measureIn(each, view.by)?.known) ?? maps[0];
  const map = maps.find(({ name }) => name === view.year) ?? newest;
  const point = parsePoint(view.point);
  const near = point && view.field ? await fieldsNear(map, point, CLICK_METRES) : [];
  const [field] = await withFirms(near.filter(({ id }) => id === view.field));
  const shown = zones.filter(({ name }) => view.zones?.split(",").includes(name));
  return { map, measure: measureIn(map, view.by) ?? map.measures[0], zones: shown, point, field, name: view.name, firm: await firmOf(view.cvr, map) };
}

/** A firm, with a point in each of its fields. */
async function firmOf(cvr, map) {
  if (!/^\d{8}$/.test(cvr)) return null;
  const [points, names] = await Promise.all([load(`fields-${map.name}/firms/${cvr.slice(-2)}`), load(`firms/${cvr.slice(-2)}`)]);
  return { cvr, name: firmName(names[cvr], cvr), points: points[cvr] ?? [] };
}

/** Where a view puts the map: `at` a zoom, latitude and longitude, or else round what it is about. */
function aim(view) {
  const [zoom, lat, lon] = (view.at ?? "").split("/").map(parseFloat);
  if (zoom >= 0 && parsePoint(`${lon},${lat}`)) return drawing.jumpTo({ zoom, center: [lon, lat] });
  if (state.point) return drawing.jumpTo({ zoom: CLOSE_ZOOM, center: state.point });
  const corners = [0, 2].map((first) => parsePoint(view.bounds?.split(",").slice(first, first + 2).join())).filter(Boolean);
  const points = corners.length ? corners : state.firm?.points ?? [];
  const box = points.length ? points.reduce((all, each) => all.extend(each), new maplibregl.LngLatBounds()) : state.map.tiling.bounds;
  return drawing.fitBounds(box, { padding: points.length ? 50 : 12, maxZoom: CLOSE_ZOOM, animate: false });
}

async function route() {
  const [mine, view, before] = [++turn, currentView(), state];
  try {
    const next = await stateOf(view);
    if (mine !== turn) return;
    state = next;
    const focused = document.activeElement;
    show(parts.measures, measureChips(state));
    show(parts.panel, legend(state));
    show(parts.chosen, state.point && chosenCard(state)).hidden = !state.point;
    if (before && state.point && `${state.point}` !== `${before.point}`) parts.chosen.querySelector("h2").focus({ preventScroll: true });
    else if (!focused.isConnected) (byId(focused.id) ?? drawing?.getCanvas())?.focus({ preventScroll: true });
    // On a phone the card covers the lower half of the screen, so the map moves up.
    if (state.point && getComputedStyle(parts.chosen).position === "fixed") parts.map.scrollIntoView();
    await once("map", openMap);
    if (mine !== turn) return;
    drawing.setStyle(styleFor(state, base, hosted, municipalities.length > 0));
    aim(view);
  } catch (error) {
    const text = error.message.includes("WebGL") ? t("map.needs_webgl") : undefined;
    show(parts.problem, failure(error, () => location.reload(), text));
  }
}

async function openMap() {
  const complain = (text) => (error) => void show(parts.problem, failure(error, () => location.reload(), text));
  const style = base?.style && request(base.style, { signal: AbortSignal.timeout(5000) }).then((reply) => reply.json()).catch(complain(t("map.base_failed")));
  let towns;
  [hosted, towns] = await Promise.all([style, load("places/towns"), library("maplibre-gl.js"), library("maplibre-gl.css")]);
  maplibregl.addProtocol("site", loadTile);
  drawing = new maplibregl.Map({
    container: parts.map,
    ...{ minZoom: state.map.tiling.lowest_zoom, maxZoom: 17, dragRotate: false, touchPitch: false },
    attributionControl: Boolean(base) && { compact: false },
    cooperativeGestures: "embed" in currentView(),
    locale: Object.fromEntries(Object.entries(LIBRARY_TEXTS).map(([key, name]) => [key, t(`map.${name}`)])),
  });
  drawing.touchZoomRotate.disableRotation();
  drawing.keyboard.disableRotation();
  drawing.addControl(new maplibregl.NavigationControl({ showCompass: false }), "top-right").addControl(new maplibregl.ScaleControl());
  const under = ({ point }) => drawing.getLayer("fields") && drawing.queryRenderedFeatures(point, { layers: CLICKABLE })[0];
  drawing.on("styleimagemissing", ({ id }) => id === "hatch" && drawing.addImage(id, hatch(), { pixelRatio: 2 }));
  drawing.on("error", ({ error, sourceId }) => complain(t(/^(fields|zones|site)-/.test(sourceId) ? "map.tiles_failed" : "map.base_failed"))(error));
  drawing.on("click", (event) => choose(under(event), event.lngLat));
  drawing.on("mousemove", (event) => (drawing.getCanvas().style.cursor = under(event) ? "pointer" : ""));
  drawing.on("dataloading", () => (parts.map.dataset.state = "busy"));
  drawing.on("idle", () => parts.map.dataset.state && (parts.map.dataset.state = "drawn"));
  drawing.on("moveend", moved);
  if (!hosted) showLabels(drawing, towns.length ? towns.map(([, name, , point]) => ({ name, point: parsePoint(point) })) : municipalities);
}

const isClose = () => drawing.getZoom() >= state.map.tiling.detail_zoom;

function choose(feature, { lng, lat }) {
  if (!isClose()) drawing.easeTo({ center: [lng, lat], zoom: Math.min(drawing.getZoom() + 3, state.map.tiling.detail_zoom + 2) });
  else go({ field: feature?.properties.id, point: `${lng.toFixed(5)},${lat.toFixed(5)}`, name: null });
}

function moved() {
  const { lng, lat } = drawing.getCenter();
  // The map is also moved when its frame is first measured, before it has been aimed.
  if (lng || lat) remember({ at: `${Number(drawing.getZoom().toFixed(2))}/${lat.toFixed(5)}/${lng.toFixed(5)}`, bounds: null });
  show(parts.hint, t(isClose() ? "map.hint_close" : "map.hint_far"));
  listFields();
}

async function listFields() {
  if (!parts.listed.parentElement.open) return;
  try {
    const centre = drawing?.getCenter().toArray() ?? state.point ?? [0, 0];
    const fields = await fieldsNear(state.map, centre, LISTED_METRES);
    // The list stays as it is while the reader is in it.
    if (!parts.listed.contains(document.activeElement)) show(parts.listed, fieldButtons(fields.slice(0, LISTED_FIELDS)));
  } catch (error) {
    show(parts.listed, failure(error, listFields));
  }
}

function addressOf({ code, cvr, point, label }) {
  const { by, year, zones: layers } = currentView();
  const bounds = code && `${municipalities.find((each) => each.code === code).bounds.map((edge) => edge.toFixed(3))}`;
  return href("map", { by, year, zones: layers, cvr, bounds, point, name: point && label });
}

if (maps.length) {
  show(byId("view"), el("div", { class: "atlas" },
    el("div", { class: "tools" }, searchBox({ addressOf }), parts.measures),
    el("div", { class: "stage" }, parts.map, parts.hint, parts.problem, Object.assign(parts.chosen, { hidden: true })),
    el("div", { class: "side" }, parts.panel, el("details", { toggle: listFields }, el("summary", {}, t("map.list")), parts.listed))));
  addEventListener("hashchange", route);
  addEventListener("keydown", ({ key }) => key === "Escape" && state?.point && !document.querySelector("dialog") && parts.chosen.firstChild.click());
  route();
} else show(byId("view"), el("div", { class: "side" }, el("h1", {}, t("pages.map")), notice(t("state.no_fields"))));
