import { barChart } from "../../static/charts.js";
import { el } from "../../static/dom.js";
import { amount, companyName, day, number } from "../../static/format.js";

const HEADLINES = ["area_ha", "pesticide_load_per_ha", "profit", "employees", "bnbo_ha", "wetland_ha"];
const CHARTS_A_SECTION = 3;
const EXTRACT = "an extract, so it may be too low";
const MARKS = [["is_part_year", "*", "part of the year"], ["is_extract", "†", EXTRACT]];
const PROTECTION = {
  true: "Protected against advertising: do not use this for marketing, and tell whoever you pass it on to.",
  null: "It is unknown whether the firm is protected against advertising.",
};

function grouped(facts, key) {
  const groups = new Map();
  for (const fact of facts) groups.set(key(fact), [...(groups.get(key(fact)) ?? []), fact]);
  return [...groups.values()];
}

function figure({ value, at_least: least, at_most: most, unit }) {
  if (value != null) return amount(value, unit);
  return most == null ? `at least ${amount(least, unit)}` : `${number(least)} to ${amount(most, unit)}`;
}

const period = (fact) => `${fact.period ?? fact.year}${fact.is_part_year ? " (part of the year)" : ""}`;

function rank({ national_rank: place, national_ties: ties, national_firms: firms, figure: ranking, year }) {
  const words = `${ties ? "joint " : ""}no. ${number(place)} of ${number(firms)}`;
  return place != null && el("a", { href: `rankings.html#${new URLSearchParams({ ranking, year })}` }, words);
}

function origin(fact) {
  const fetched = fact.source_date ? `, fetched ${day(fact.source_date)}` : "";
  const unnamed = fact.share_without_cvr ? `; ${number(100 * fact.share_without_cvr)}% of its rows have no valid CVR` : "";
  const note = fact.note ? `. ${fact.note}` : "";
  return `${fact.source.replaceAll("_", " ")}${fetched}${fact.is_extract ? ` (${EXTRACT})` : ""}${unnamed}${note}`;
}

/** A figure's facts come newest first. A year without a value in the newest unit is drawn as unknown. */
function chart(history) {
  const [newest] = history;
  const points = [];
  for (let year = history.at(-1).year; year <= newest.year; year++) {
    const fact = history.find((each) => each.year === year && each.unit === newest.unit);
    const marks = MARKS.map(([flag, mark]) => (fact?.[flag] ? mark : "")).join("");
    points.push([`${year}${marks}`, fact?.value ?? null]);
  }
  const note = MARKS.filter(([flag]) => history.some((fact) => fact[flag])).map(([, mark, words]) => `${mark} ${words}`).join(" · ");
  return barChart({ title: newest.label, unit: newest.unit, note, points });
}

const worthAChart = (history) => history.filter(({ value }) => value != null).length > 1 && history.some(({ value }) => value);

function section(facts) {
  // Crops and species share a figure, and only their labels tell them apart.
  const histories = grouped(facts, ({ figure, label }) => `${figure} ${label}`);
  // Each source gets a chart before any gets two.
  const worthy = histories.filter(worthAChart);
  const leading = worthy.filter((each) => each === worthy.find(([{ source }]) => source === each[0].source));
  const charted = [...new Set([...leading, ...worthy])].slice(0, CHARTS_A_SECTION);
  const row = ([fact]) => el("tr", {},
    el("th", {}, fact.label, el("span", { class: "note narrow-only" }, `${period(fact)} · ${origin(fact)}`)),
    el("td", { class: "number figure" }, figure(fact), el("span", { class: "note" }, rank(fact))),
    el("td", { class: "wide-only" }, period(fact)),
    el("td", { class: "wide-only note" }, origin(fact)));
  return [
    el("h2", {}, facts[0].section),
    charted.length > 0 && el("div", { class: "grid" }, charted.map(chart)),
    el("div", { class: "card scroll" }, el("table", {},
      el("thead", {}, el("tr", {},
        el("th", {}, "Figure"), el("th", { class: "number figure" }, "Latest"),
        el("th", { class: "wide-only" }, "Period"), el("th", { class: "wide-only" }, "Source"))),
      el("tbody", {}, histories.map(row)))),
  ];
}

function headlines(facts) {
  const shown = HEADLINES.map((name) => facts.find((fact) => fact.figure === name && fact.value != null)).filter(Boolean);
  return el("dl", { class: "stats" }, shown.slice(0, 4).map((fact) => el("div", { class: "card" },
    el("dt", {}, fact.label),
    el("dd", {}, number(fact.value), el("small", {}, ` ${fact.unit}`)),
    el("dd", { class: "note" }, `${fact.year}${fact.is_part_year ? " in part" : ""}`, fact.is_extract && ` · ${EXTRACT}`,
      fact.national_rank != null && " · ", rank(fact)))));
}

export function profile(firm, facts) {
  const withheld = firm.in_register
    ? "The name and address are withheld, since they may be a person's."
    : "The company register's entry has not been fetched.";
  const described = [firm.legal_form, firm.industry, firm.status, firm.ended_on && `ended ${day(firm.ended_on)}`];
  const located = [firm.name && `CVR ${firm.cvr}`, firm.address, firm.municipality && `registered in ${firm.municipality}`];
  return [
    el("h1", {}, companyName(firm.name, firm.cvr)),
    el("p", { class: "lead" }, firm.name == null && `${withheld} `, described.filter(Boolean).join(" · ")),
    el("p", { class: "note" }, located.filter(Boolean).join(" · ")),
    firm.advertising_protected !== false &&
      el("p", { class: firm.advertising_protected ? "missing" : "note" }, PROTECTION[firm.advertising_protected]),
    facts.some((fact) => fact.figure === "fields") &&
      el("a", { href: `index.html#${new URLSearchParams({ cvr: firm.cvr })}` }, "Its fields on the map →"),
    headlines(facts),
    grouped(facts, (fact) => fact.section).map(section),
    el("p", { class: "note" }, facts.length ? "A figure that is not shown is unknown, not zero." : "No source has figures for this firm."),
  ];
}
