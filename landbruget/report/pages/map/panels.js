import { el } from "../../static/dom.js";
import { amount, companyLink, number } from "../../static/format.js";

const share = (part) => (part > 0 && part < 0.001 ? "<0.1%" : `${(100 * part).toFixed(1)}%`);

export function legend(edition, measure) {
  if (!measure.known) {
    return el("p", { class: "missing" }, `This is unknown for every field of ${edition.year}. It needs ${measure.needs}.`);
  }
  const row = (swatch, label, hectares) => el("tr", {},
    el("th", {}, el("span", { class: "entry" }, el("span", swatch), label)),
    el("td", { class: "number" }, number(hectares < 1 ? hectares : Math.round(hectares))),
    el("td", { class: "number" }, share(hectares / edition.area_ha)));
  return el("table", {},
    el("thead", {}, el("tr", {},
      el("th", {}, `${number(edition.fields)} fields${edition.complete ? "" : " (an extract)"}`),
      el("th", { class: "number" }, "Hectares"),
      el("th", { class: "number" }, "Of all"))),
    el("tbody", {},
      measure.classes.map(({ label, colour, area_ha }) => row({ class: "swatch", style: { background: colour } }, label, area_ha)),
      row({ class: "swatch hatched" }, "Unknown", measure.unknown_ha)));
}

export const firmNote = ({ cvr, points }, { year }) => el("p", {},
  points.length ? `In black: the ${points.length === 1 ? "field" : `${number(points.length)} fields`} of ` : `This map of ${year} has no fields of `,
  companyLink(cvr, `CVR ${cvr}`), ". ", el("a", { href: "index.html" }, "Clear"));

function figures({ area_ha, load, bnbo, bnbo_action, bnbo_unreviewed, peat }) {
  const rows = [
    ["Area", amount(area_ha, "ha")],
    ["Pesticide load, estimated", amount(load, "B/ha")],
    ["In a BNBO", amount(bnbo, "%")],
    ...(bnbo_action ? [["In one that needs action", amount(bnbo_action, "%")]] : []),
    ...(bnbo_unreviewed ? [["In one not yet reviewed", amount(bnbo_unreviewed, "%")]] : []),
    ["On peat soil", amount(peat, "%")],
  ];
  return el("table", {}, el("tbody", {}, rows.map(([label, value]) =>
    el("tr", {}, el("th", {}, label), el("td", { class: "number" }, value)))));
}

export const fieldCard = (field, edition, statuses) => [
  el("h2", {}, field.crop_name ?? edition.crops[field.crop] ?? "Unknown crop"),
  el("p", { class: "note" }, [`Field ${field.field_id}`, field.municipality].filter(Boolean).join(" · ")),
  figures(field),
  field.status != null && field.status !== "allocated" && el("p", { class: "note" }, `Pesticides: ${statuses[field.status]}.`),
  field.cvr
    ? companyLink(field.cvr, "The company that farms it →")
    : el("p", { class: "note" }, "The field map names no valid company."),
];

export const squareCard = (square, edition) => [
  el("h2", {}, `${number(square.features)} ${square.features === 1 ? "field" : "fields"}`),
  el("p", { class: "note" }, `Largest crop: ${edition.crops[square.crop] ?? "unknown"}`),
  figures(square),
  el("p", { class: "note" }, "Averages over the land whose figures are known. Zoom in to see each field."),
];
