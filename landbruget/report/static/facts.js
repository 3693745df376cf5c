// Shows the figures of a firm, group or municipality: a card for each section, with a table and a chart of the years.
// A fact has a section, figure, subject, year, period, unit, sources, and a value or its bounds. The newest come first.

import { card, joined, publisher, sourceName } from "./card.js";
import { barChart } from "./charts.js";
import { el, grouped, unique } from "./dom.js";
import { amount, bounded, dated, list, named, phrase, t, unitName } from "./format.js";
import { link } from "./page.js";
import { choice, note, stats } from "./parts.js";

/** The part of the methods page for each section. Any other is under `firms`. */
const METHODS = {
  fields: ["Land", "Land use", "Farmland", "Largest crops"],
  spraying: ["Pesticides", "Estimated spraying", "Estimate by others"],
  zones: ["Environment", "Fields in zones"],
  production: ["Production"],
  animals: ["Animals"],
  support: ["Subsidies"],
  water: ["Groundwater"],
  gases: ["Greenhouse gases"],
  leaching: ["Leaching"],
};
/** A crop or species that is absent in a year is 0 if one of these figures is known, since all the land or herds then are. */
const NONE_IF = { crop_area_ha: ["area_ha", "farmed_ha"], production_t: ["area_ha"], straw_t: ["area_ha"], animals: ["livestock_sites"] };
/** A crop or species with its value needs no further label. */
const SAID_BY_SUBJECT = ["crop_area_ha", "animals"];
const ROWS_SHOWN = 10;

export const methodOf = (section) => Object.keys(METHODS).find((method) => METHODS[method].includes(section)) ?? "firms";

export function periodOf({ period, year, is_part_year: isPart }) {
  const month = period?.match(/^month (\d+) of/)?.[1];
  const words = month ? dated({ month: "long", year: "numeric" })(Date.UTC(year, month - 1)) : phrase("periods", period ?? `${year}`);
  return isPart ? `${words} (${t("facts.part_year")})` : words;
}

export const labelOf = ({ figure, subject }) =>
  [subject && phrase("subjects", subject), !SAID_BY_SUBJECT.includes(figure) && named("figures", figure)].filter(Boolean).join(": ");
const keyOf = ({ figure, subject }) => (subject ? `${figure}:${subject}` : figure);
const size = (fact) => fact.value ?? fact.at_least;

function rank({ national_rank: place, national_ties: ties, national_firms: firms, figure: ranking, year }) {
  return place != null && link("rankings", { ranking, year }, t(ties ? "facts.joint_rank" : "facts.rank", { place, firms }));
}

/** A menu of the years that have figures. */
export function yearChoice(facts, view) {
  const years = unique(facts.map(({ year }) => year).filter(Boolean)).sort().reverse();
  return years.length > 1 && choice("year", t("facts.year"), [["", t("facts.newest")], ...years.map((year) => [year, year])], view.year);
}

/** The first four of the named figures that are known. Each states its period. */
export function headlines(facts, names, view) {
  const found = names.map((name) => facts.find((fact) => fact.figure === name && (!view.year || `${fact.year}` === view.year)));
  const [some, none] = [found.filter((fact) => fact && size(fact)), found.filter((fact) => fact && !size(fact))];
  return stats([...some, ...none].slice(0, 4).map((fact) => ({
    label: labelOf(fact),
    ...(fact.value == null ? { value: el("span", { class: "bounded" }, bounded(fact)) } : fact),
    note: [periodOf(fact), fact.is_extract && t("facts.extract")].filter(Boolean).join(" · "),
  })));
}

/** A card for each section. `remarks` returns further notes for a group of facts that share a year and sources. */
export function sections(facts, view, subject, remarks = () => []) {
  return grouped(facts, (fact) => fact.section).map((own) => {
    const { section } = own[0];
    const id = section.toLowerCase().replaceAll(" ", "-");
    // Facts from the same sources are shown for one year, so that the parts of a farm add up.
    const shown = grouped(own, (fact) => `${fact.sources} ${fact.year == null}`).flatMap((alike) => {
      const year = view.year ? Number(view.year) : Math.max(...alike.map((fact) => fact.year));
      return alike.filter((fact) => fact.year == null || fact.year === year);
    });
    const groups = grouped(shown, (fact) => `${fact.period} ${fact.is_part_year} ${fact.is_extract}`);
    const caveat = named("caveats", section, null);
    const about = { id, subject, title: named("sections", section), credit: joined(own), method: methodOf(section), rows: () => sheet(own) };
    const years = unique(own.map(({ year }) => year).filter(Boolean)).sort();
    return card({ ...about, kind: "facts", span: unique([years[0], years.at(-1)]).join("–") },
      caveat && note(caveat),
      el("div", { class: "split" },
        el("div", {}, groups.length ? groups.map((group, place) => figures(group, remarks(group), groups[place - 1])) : note(t("facts.none_in_year", { year: view.year }))),
        history(id, own, shown, facts, view)));
  });
}

const withoutCvr = (group = []) => Math.max(0, ...group.map((fact) => fact.share_without_cvr ?? 0));

/** A share without CVR is not repeated from the group `before`. */
function figures(group, remarks, before) {
  const [first] = group;
  const subjects = group.filter((fact) => fact.subject).sort((a, b) => a.figure.localeCompare(b.figure) || size(b) - size(a));
  const rows = [...group.filter((fact) => !fact.subject), ...subjects].map((fact) => el("tr", { "data-figure": keyOf(fact) },
    el("th", { scope: "row" }, labelOf(fact)),
    el("td", { class: "number" }, el("span", { class: "value" }, bounded(fact)), el("span", { class: "note" }, rank(fact)))));
  const cut = rows.length > ROWS_SHOWN + 3 ? ROWS_SHOWN : rows.length;
  const unnamed = withoutCvr(group);
  return el("div", { class: "group" },
    el("h3", {}, periodOf(first)),
    el("table", {}, el("tbody", {}, rows.slice(0, cut))),
    cut < rows.length && el("details", {},
      el("summary", {}, t("state.show_all", { count: rows.length })), el("table", {}, el("tbody", {}, rows.slice(cut)))),
    first.is_extract && el("p", { class: "note caution" }, t("facts.extract_long")),
    remarks.map((remark) => el("p", { class: "note caution" }, remark)),
    note(t("facts.from", { sources: joined(group).sources.map(sourceName).join(" · ") }), " ", unnamed > 0 && unnamed !== withoutCvr(before) && t("facts.without_cvr", { share: amount(100 * unnamed, "%") })));
}

function history(id, own, shown, facts, view) {
  const histories = grouped(own.filter((fact) => fact.year != null), keyOf).filter((each) => each.length > 1 || each[0].subject);
  const years = unique(own.map(({ year }) => year).filter(Boolean));
  if (!histories.some((each) => each.some(size)) || years.length < 2) return null;
  const largest = shown.filter((fact) => fact.subject).sort((a, b) => size(b) - size(a))[0];
  const chosen = histories.find(([fact]) => keyOf(fact) === view[id])
    ?? histories.find((each) => each.some(size) && (!each[0].subject || each.includes(largest))) ?? histories[0];
  const [newest] = chosen;
  const span = newest.subject ? years : chosen.map(({ year }) => year);
  const points = [];
  for (let year = Math.min(...span); year <= Math.max(...span); year++) {
    const fact = chosen.find((each) => each.year === year && each.unit === newest.unit);
    const label = `${year}${fact?.is_part_year ? "*" : ""}${fact?.is_extract ? "†" : ""}`;
    points.push({ ...(fact ?? { value: isKnownNone(newest, year, facts) ? 0 : null }), label });
  }
  const keys = [
    chosen.some((fact) => fact.is_part_year) && `* ${t("facts.part_year")}`,
    chosen.some((fact) => fact.is_extract) && `† ${t("facts.extract")}`,
    chosen.some((fact) => fact.value == null) && t("facts.pale_bars"),
    points.some((point) => size(point) == null) && `? ${t("value.unknown")}`,
  ];
  return el("div", { class: "history" },
    choice(id, t("facts.over_time"), histories.map(([fact]) => [keyOf(fact), labelOf(fact)]), keyOf(newest)),
    barChart({ title: labelOf(newest), unit: newest.unit, points }),
    note(keys.filter(Boolean).join(" · ")));
}

function isKnownNone({ figure, subject }, year, facts) {
  const then = facts.filter((fact) => fact.year === year);
  return subject && !then.some((fact) => fact.subject === subject)
    && then.some((fact) => NONE_IF[figure]?.includes(fact.figure) && fact.value != null && !fact.is_extract);
}

const sheet = (facts) => [
  ["figure", "year", "period", "value", "at_least", "at_most", "unit", "extract", "source", "fetched"].map((name) => t(`columns.${name}`)),
  ...facts.map((fact) => [
    labelOf(fact), fact.year, periodOf(fact), fact.value, fact.at_least, fact.at_most, unitName(fact.unit), fact.is_extract,
    list(unique(fact.sources.map(publisher))), fact.fetched,
  ]),
];
