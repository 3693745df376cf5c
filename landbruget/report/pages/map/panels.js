// What stands beside the map: the choices, the legend, the open field and the list of fields.

import { cardFoot, joined } from "../../static/card.js";
import { stepLabels } from "../../static/compare.js";
import { DATA, el } from "../../static/dom.js";
import { cropName, fieldFacts, fieldSheet, mapOptions, measureIn, useBadge } from "../../static/fields.js";
import { amount, sprayYear, t } from "../../static/format.js";
import { go, href, link, notice } from "../../static/page.js";
import { chips, choice, estimate, note, swatch } from "../../static/parts.js";

const { maps, municipalities, zones: allZones } = DATA;
const METHODS = { crop: "fields", load: "spraying", bnbo: "zones", peat: "zones" };

export function measureChips({ map, measure }) {
  // Spray journals come late, so a measure that this year lacks leads to the newest year that has it.
  function yearWith(name) {
    const other = [map, ...maps].find((each) => measureIn(each, name).known) ?? map;
    return other === map ? {} : { year: other.name, field: null };
  }
  return chips("by", t("map.colour_by"), map.measures.map(({ name }) => [name, t(`measures.${name}.label`)]), measure.name, yearWith);
}

function legendRows(measure) {
  const labels = measure.steps.length
    ? [t(`measures.${measure.name}.zero`), ...stepLabels(measure.steps, measure.unit)]
    : [...measure.crops.map((crop) => cropName(...crop)), t("legend.other_crops")];
  return [
    ...(measure.known ? labels.map((label, place) => [label, measure.areas_ha[place], measure.colours[place]]) : []),
    ...(measure.unknown_ha > 0 ? [[t("legend.unknown"), measure.unknown_ha]] : []),
  ];
}

export function legend({ map, measure, zones, firm }) {
  const [rows, isLoad] = [legendRows(measure), measure.name === "load"];
  const [title, period] = [t(`measures.${measure.name}.title`), isLoad ? sprayYear(map.year) : `${map.year}`];
  const sheet = () => [[title, t("columns.area")], ...rows.map((row) => row.slice(0, 2))];
  const credit = joined([measure, ...zones].map((each) => each.credit));
  const toggled = (zone) => allZones.filter((each) => zones.includes(each) !== (each === zone)).map(({ name }) => name).join(",");
  return [
    el("h1", {}, title, " ", isLoad && estimate()),
    note(el("b", {}, `${period}. `), el("span", { class: "explained" }, t(`measures.${measure.name}.note`), " ",
      isLoad && map.placed_share != null && t("field.placed", { share: amount(100 * map.placed_share, "%") }))),
    map.by_others && notice(t("field.by_others")),
    !map.complete && notice(t("map.incomplete")),
    !measure.known && notice(t("map.unknown", map)),
    firm && el("p", { class: "notice", id: "firm" }, t("map.firm", { count: firm.points.length, year: map.year }), " ",
      link("companies", { cvr: firm.cvr }, firm.name), " · ", el("button", { class: "plain", click: () => go({ cvr: null }) }, t("map.clear"))),
    el("table", { id: "legend" }, el("tbody", {}, rows.map(([label, hectares, colour]) =>
      el("tr", {}, el("th", { scope: "row" }, swatch(colour), label), el("td", { class: "number" }, amount(hectares, "ha")))))),
    el("div", { class: "settings" },
      choice("year", t("facts.year"), mapOptions(maps), map.name, { field: null }),
      allZones.length > 0 && el("fieldset", {}, el("legend", {}, t("map.zones")), allZones.map((zone) => el("label", {},
        el("input", { type: "checkbox", id: `zone-${zone.name}`, checked: zones.includes(zone), change: () => go({ zones: toggled(zone) }) }),
        swatch(zone.colour), t(`zones.${zone.name}`), !zone.complete && ` (${t("map.partial")})`)))),
    el("ul", { class: "key embedded-only" }, zones.map((zone) => el("li", {}, swatch(zone.colour), t(`zones.${zone.name}`)))),
    cardFoot({ id: "map", view: { year: map.name, by: measure.name }, title, period, credit, method: METHODS[measure.name], rows: sheet }),
  ];
}

const closer = () => el("button", { class: "close", "aria-label": t("state.close"), click: () => go({ field: null, point: null, name: null }) }, "×");

/** The open field, or else the chosen point. */
export function chosenCard({ map, field, point, name }) {
  const near = el("a", { class: "button", href: href("place", { point: `${point}`, name, year: map.name }) }, t("map.near"));
  if (!field) return [closer(), el("h2", { tabindex: -1 }, name ?? t("place.chosen")), el("p", {}, near)];
  const credit = joined(map.measures.map((measure) => measure.credit));
  const title = t("field.title", { crop: field.crop_name, year: map.year });
  return [
    closer(),
    el("h2", { tabindex: -1 }, title),
    fieldFacts(field, map, municipalities.find(({ code }) => code === field.municipality)?.name),
    el("p", {}, near),
    cardFoot({ id: "field", view: { year: map.name }, title, period: sprayYear(map.year), credit, method: "spraying", rows: () => fieldSheet([field], map) }),
  ];
}

/** The fields as buttons, for those who use no pointer. */
export const fieldButtons = (fields) => (fields.length
  ? el("ul", { class: "hits" }, fields.map((field) => el("li", {},
    el("button", { click: () => go({ field: field.id, point: `${field.corner}`, name: null }) },
      el("b", {}, field.crop_name), el("span", { class: "note" }, `${amount(field.area_ha, "ha")} `, useBadge(field))))))
  : note(t("map.no_fields")));
