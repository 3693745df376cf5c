// Compares the municipalities by one figure, on a small map that needs no library.

import { card } from "./card.js";
import { DATA, el, entry, load, svg } from "./dom.js";
import { labelOf, methodOf, periodOf } from "./facts.js";
import { alphabetical, bounded, named, number, t, unitName, withUnit } from "./format.js";
import { currentView, href } from "./page.js";
import { note, swatch } from "./parts.js";

const SHADES = ["#e3eecf", "#b1d39c", "#6fae7a", "#357f58", "#124734"];
const size = ({ value, at_least: least }) => value ?? least;

/** Load the figure and year that a view asks for, or else the first. Its `rows` have the highest value first. */
export async function comparison(view) {
  const figure = entry(DATA.mapped, view.by) ? view.by : Object.keys(DATA.mapped)[0];
  if (!figure) return null;
  const year = DATA.mapped[figure].find((each) => `${each}` === view.year) ?? DATA.mapped[figure][0];
  const [found, sketch] = await Promise.all([load(`municipalities/${figure}_${year}`), load("land/sketch")]);
  const rows = Object.entries(DATA.names).map(([code, name]) => {
    const [value, least] = found.values[code] ?? [];
    return { code, name, value, at_least: least, unit: found.unit };
  });
  return { ...found, sketch, rows: rows.sort((a, b) => (size(b) ?? -1) - (size(a) ?? -1) || alphabetical(a.name, b.name)) };
}

/** The municipalities as a picture. `paint` returns each one's colour, or null if it is unknown, and its tooltip. */
export function sketchMap({ size: [width, height], paths }, label, paint) {
  return svg("svg", { class: "sketch", viewBox: `-4 -4 ${width + 8} ${height + 8}`, role: "img", "aria-label": label },
    hatching(12),
    Object.entries(paths).map(([code, d]) => {
      const [colour, words] = paint(code);
      const click = () => open(href("municipalities", { code }), "embed" in currentView() ? "_blank" : "_self");
      return svg("path", { d, fill: colour ?? "url(#hatching)", click }, svg("title", {}, words));
    }));
}

/** The pattern for what is unknown, so that it cannot be taken for a shade of a scale. */
export const hatching = (step) => svg("defs", {},
  svg("pattern", { id: "hatching", width: step, height: step, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("rect", { width: step, height: step, fill: "#e4e5e6" }), svg("rect", { width: step / 4, height: step, fill: "#92979c" })));

/** Round limits that put about as many municipalities in each class. */
function limits(values) {
  const sorted = values.filter((value) => value > 0).sort((a, b) => a - b);
  const fifths = sorted.length ? [1, 2, 3, 4].map((fifth) => Number(sorted[Math.floor((fifth * sorted.length) / 5)].toPrecision(2))) : [];
  return [...new Set(fifths)];
}

/** The labels of the classes that `steps` divide a scale into. */
export const stepLabels = (steps, unit) => [
  t("legend.under", { high: withUnit(number(steps[0]), unit) }),
  ...steps.slice(1).map((high, place) => `${number(steps[place])}–${withUnit(number(high), unit)}`),
  t("legend.over", { low: withUnit(number(steps.at(-1)), unit) }),
];

export function comparisonCard(found, ...more) {
  const { rows, unit, section } = found;
  const [title, steps] = [labelOf(found), limits(rows.map(size))];
  const byCode = new Map(rows.map((row) => [row.code, row]));
  function paint(code) {
    const row = byCode.get(code);
    return [size(row) == null ? null : SHADES[steps.filter((step) => size(row) >= step).length], `${row.name}: ${bounded(row)}`];
  }
  const labels = steps.length ? stepLabels(steps, unit) : [withUnit("0", unit)];
  const sheet = () => [
    ["code", "municipality", "period", "value", "at_least", "unit"].map((name) => t(`columns.${name}`)),
    ...rows.map((row) => [row.code, row.name, periodOf(found), row.value, row.at_least, unitName(unit)]),
  ];
  const caveat = named("caveats", section, null);
  const own = { id: "compared", page: "municipalities", view: { by: found.figure, year: found.year } };
  return card({ ...own, title, period: periodOf(found), credit: found, method: methodOf(section), rows: sheet },
    caveat && note(caveat),
    found.is_extract && el("p", { class: "note caution" }, t("facts.extract_long")),
    el("div", { class: more.length ? "split" : null },
      el("div", {},
        sketchMap(found.sketch, t("municipalities.map_of", { title }), paint),
        el("ul", { class: "key" },
          labels.map((label, place) => el("li", {}, swatch(SHADES[place]), label)),
          rows.some((row) => size(row) == null) && el("li", {}, swatch(), t("legend.unknown"))),
        rows.some((row) => row.at_least != null) && note(t("legend.lower_bounds"))),
      more.length > 0 && el("div", {}, more)));
}
