// Finds the fields round a point, and describes a field.

import { el, entry, load, record, unique } from "./dom.js";
import { amount, bounded, firmName, named, sprayYear, t } from "./format.js";
import { link } from "./page.js";
import { estimate, note, unknown } from "./parts.js";

const USES = { allocated: "sprayed", partly_allocated: "sprayed", dataset: "sprayed", reported_unsprayed: "unsprayed" };
const SHARES = ["bnbo", "bnbo_action", "bnbo_unreviewed", "peat", "projects", "groundwater"];

export const measureIn = (map, name) => map.measures.find((measure) => measure.name === name);
export const cropName = (code, name) => name ?? (code == null ? t("field.no_crop") : t("field.crop_code", { code: `${code}` }));

/** A menu's options for the maps. Spray journals come years late, so it says which maps lack them. */
export const mapOptions = (maps) => maps.map((map) =>
  [map.name, t(map.by_others ? "field.year_by_others" : measureIn(map, "load").known ? "field.year" : "field.year_without", map)]);

/** `[longitude, latitude]` from the address, or null. */
export function parsePoint(text) {
  const point = (text ?? "").split(",").map(parseFloat);
  return point.length === 2 && Math.abs(point[0]) <= 180 && Math.abs(point[1]) <= 85 ? point : null;
}

/** The metres in a degree of longitude and of latitude, on the WGS 84 ellipsoid. */
function metresPerDegree(latitude) {
  const angle = (latitude * Math.PI) / 180;
  const flattening = 1 - 0.00669438 * Math.sin(angle) ** 2;
  return [(111_319.49 * Math.cos(angle)) / flattening ** 0.5, 110_574.28 / flattening ** 1.5];
}

/** From the origin to the nearest edge, or 0 if the rings enclose it. */
function distanceTo(rings) {
  let [nearest, isInside] = [Infinity, false];
  for (const ring of rings) {
    ring.forEach(([x, y], place) => {
      const [dx, dy] = [ring.at(place - 1)[0] - x, ring.at(place - 1)[1] - y];
      const along = Math.min(Math.max(-(x * dx + y * dy) / (dx * dx + dy * dy) || 0, 0), 1);
      nearest = Math.min(nearest, Math.hypot(x + along * dx, y + along * dy));
      if (y > 0 !== y + dy > 0 && x - (y * dx) / dy > 0) isInside = !isInside;
    });
  }
  return isInside ? 0 : nearest;
}

/** The fields within `metres` of a point, the nearest first. Their `rings` are in metres east and north of it. */
export async function fieldsNear(map, point, metres) {
  const index = await load(`fields-${map.name}/index`);
  const units = metresPerDegree(point[1]).map((each) => each / index.scale);
  const centre = point.map((degrees) => degrees * index.scale);
  const [low, high] = [-1, 1].map((sign) => centre.map((at, axis) => Math.floor((at + (sign * metres) / units[axis]) / index.cell[axis])));
  const cells = index.cells.filter((name) => name.split("_").every((at, axis) => at >= low[axis] && at <= high[axis]));
  const rows = new Map((await Promise.all(cells.map((name) => load(`fields-${map.name}/cells/${name}`)))).flat().map((row) => [row[0], row]));
  return [...rows.values()].map((row) => {
    const field = record(index.columns, row);
    const rings = field.rings.map((ring) => Array.from({ length: ring.length / 2 }, (_, place) =>
      [field.west, field.south].map((corner, axis) => (corner + ring[2 * place + axis] - centre[axis]) * units[axis])));
    return {
      ...field,
      rings,
      distance: distanceTo(rings),
      corner: [field.west + field.rings[0][0], field.south + field.rings[0][1]].map((at) => at / index.scale),
      crop_name: cropName(field.crop, index.crops[field.crop]),
      use: USES[field.status] ?? "unknown",
      uses: (field.uses ?? []).map(([product, unit, quantity]) =>
        ({ name: entry(index.products, product) ?? t(product ? "field.product" : "field.no_product", { product }), product, unit, quantity })),
    };
  }).filter(({ distance }) => distance <= metres).sort((a, b) => a.distance - b.distance || a.id.localeCompare(b.id));
}

/** Give each field its firm's name. */
export async function withFirms(fields) {
  const endings = unique(fields.filter(({ cvr }) => cvr).map(({ cvr }) => cvr.slice(-2)));
  const names = Object.assign({}, ...(await Promise.all(endings.map((ending) => load(`firms/${ending}`)))));
  return fields.map((field) => ({ ...field, firm: field.cvr && firmName(names[field.cvr], field.cvr) }));
}

export const useBadge = ({ use }) => el("span", { class: `badge use-${use}` }, t(`field.use.${use}`));

/** All that is known about a field. `municipality` is its name. */
export function fieldFacts(field, map, municipality) {
  const rows = (pairs) => el("table", {}, el("tbody", {}, pairs.filter(Boolean).map(([label, value]) =>
    el("tr", {}, el("th", { scope: "row" }, label), el("td", {}, value ?? unknown())))));
  const load = { value: field.load, at_least: field.load_at_least, unit: "B/ha" };
  const isSprayed = field.use === "sprayed";
  const status = field.status ?? "no_journals";
  return el("div", { class: "field-facts" },
    rows([
      !map.by_others && [t("field.firm"), field.cvr && link("companies", { cvr: field.cvr }, field.firm)],
      [t("field.area"), amount(field.area_ha, "ha")],
      municipality && [t("kinds.municipality"), link("municipalities", { code: field.municipality }, municipality)],
      field.is_organic != null && [t("field.organic"), t(field.is_organic ? "value.yes" : "value.no")],
    ]),
    el("h3", {}, t("field.spraying"), " ", isSprayed && estimate()),
    note(`${sprayYear(map.year)}. `, named("field.status", status), isSprayed && field.is_organic && ` ${t("field.organic_caveat")}`),
    rows([
      [t("field.load"), (load.value ?? load.at_least) == null ? null : bounded(load)],
      isSprayed && !field.uses.length && [t("field.products"), amount(field.products)],
      ...field.uses.map(({ name, quantity, unit }) => [name, quantity == null ? null : t("value.about", { words: amount(quantity, unit) })]),
    ]),
    !map.by_others && [
      el("h3", {}, t("field.zones")),
      rows(SHARES.filter((name) => field[name] || ["bnbo", "peat"].includes(name)).map((name) =>
        [t(`field.share.${name}`), field[name] == null ? null : amount(field[name], "%")])),
    ]);
}

/** The fields as rows of a spreadsheet. */
export const fieldSheet = (fields, map) => [
  [
    ...["field", "year", "distance", "crop", "area", "cvr", "firm", "spraying", "period", "load", "load_at_least", "products"].map((name) => t(`columns.${name}`)),
    ...SHARES.map((name) => `${t(`field.share.${name}`)} (%)`),
  ],
  ...fields.map((field) => [
    field.id, map.year, Math.round(field.distance), field.crop_name, field.area_ha, field.cvr, field.firm, t(`field.use.${field.use}`),
    sprayYear(map.year), field.load, field.load_at_least,
    field.uses.map(({ name, quantity, unit }) => `${name}: ${amount(quantity, unit)}`).join("; "),
    ...SHARES.map((name) => field[name]),
  ]),
];
