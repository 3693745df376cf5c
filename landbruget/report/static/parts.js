// The small pieces that pages are made of.

import { el } from "./dom.js";
import { amount, t, unitName } from "./format.js";
import { go } from "./page.js";

export const note = (...children) => el("p", { class: "note" }, children);
export const lead = (...children) => el("p", { class: "lead" }, children);
export const unknown = () => el("span", { class: "unknown" }, t("value.unknown"));
export const estimate = () => el("span", { class: "badge warn" }, t("value.estimate"));
export const swatch = (colour) => el("span", { class: colour ? "swatch" : "swatch hatched", style: { backgroundColor: colour } });
export const controls = (...children) => el("div", { class: "controls" }, children);

/** A menu for one part of the view. `options` are `[value, label]`, or `[heading, options]`. */
export function choice(name, label, options, chosen, also = {}) {
  const option = ([value, words]) => (Array.isArray(words)
    ? el("optgroup", { label: value }, words.map(option))
    : el("option", { value, selected: `${value}` === `${chosen ?? ""}` }, `${words}`));
  const change = ({ target }) => go({ ...also, [name]: target.value });
  return el("div", { class: "choice" },
    el("label", { for: `choose-${name}` }, label), el("select", { id: `choose-${name}`, change }, options.map(option)));
}

/** The same as a row of buttons, for a few short options. */
export const chips = (name, label, options, chosen, also = () => ({})) =>
  el("div", { class: "chips", role: "group", "aria-label": label }, options.map(([value, words]) =>
    el("button", { id: `choose-${name}-${value}`, "aria-pressed": `${value === chosen}`, click: () => go({ ...also(value), [name]: value }) }, words)));

/** Large figures. Each is `{label, value, unit, note}`, and its value may be ready text. */
export const stats = (entries) => el("dl", { class: "stats" }, entries.filter(Boolean).map(({ label, value, unit, note: small }) =>
  el("div", {},
    el("dt", {}, label),
    el("dd", {}, typeof value === "number" ? amount(value) : value ?? unknown(), value != null && unit && el("small", {}, ` ${unitName(unit)}`)),
    small && el("dd", { class: "note" }, small))));

export const numeric = (...children) => el("td", { class: "number" }, children);

/** A bar of `[percent, colour]` parts. The number stands beside it, so it is only for the eye. */
export const bar = (...parts) => el("div", { class: "bar", "aria-hidden": "true" },
  parts.map(([width, colour]) => el("span", { style: { width: `${Math.max(width ?? 0, 0)}%`, backgroundColor: colour } })));

/** A row is its heading and then its cells, each a number, null for unknown, text, elements or a whole `td`. */
export function table(heads, rows) {
  const isNumber = (value) => value == null || typeof value === "number" || value.classList?.contains("number");
  const kinds = heads.map((_, place) => (place && rows.every((row) => isNumber(row[place])) ? "number" : null));
  const cell = (value, place) => (["TD", "TH"].includes(value?.tagName) ? value : el(place ? "td" : "th",
    { class: kinds[place], scope: !place && "row" }, typeof value === "number" ? amount(value) : value ?? unknown()));
  const holder = el("div", { class: "scroll" }, el("table", {},
    el("thead", {}, el("tr", {}, heads.map((head, place) => el(head ? "th" : "td", { class: kinds[place] }, head)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell))))));
  // A table that is too wide must take the focus, or a keyboard could not scroll it.
  new ResizeObserver(() => {
    if (holder.scrollWidth > holder.clientWidth) holder.tabIndex = 0;
  }).observe(holder);
  return holder;
}

/** A table that shows its first rows, and the rest on request. */
export function longTable(heads, rows, first) {
  if (rows.length <= first + 2) return table(heads, rows);
  const whole = table(heads, rows);
  const rest = [...whole.querySelectorAll("tbody tr")].slice(first);
  for (const row of rest) row.hidden = true;
  function reveal({ target }) {
    for (const row of rest) row.hidden = false;
    rest[0].querySelector("a")?.focus();
    target.remove();
  }
  return [whole, el("button", { class: "button more", click: reveal }, t("state.show_all", { count: rows.length }))];
}
