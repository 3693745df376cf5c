// Arithmetic on rows, and the pieces that the views share. What was not measured is null, never zero.

import { el } from "../../static/dom.js";
import { amount } from "../../static/format.js";

export const HOUR = 3_600_000;
export const known = (rows, key) => rows.map((row) => row[key]).filter((value) => value != null);
export const sum = (rows, key) => known(rows, key).reduce((total, value) => total + value, 0);
export const ratio = (part, whole) => (whole ? part / whole : null);
export const percent = (part, whole) => ratio(100 * part, whole);
export const mean = (rows, key) => ratio(sum(rows, key), known(rows, key).length);
export const extreme = (pick, rows, key) => (known(rows, key).length ? pick(...known(rows, key)) : null);

/** The mean of the hourly values behind daily or monthly rows. */
export const hourlyMean = (rows, column) =>
  ratio(rows.reduce((total, row) => total + row[`${column}_mean`] * row[`${column}_hours`], 0), sum(rows, `${column}_hours`));

/** `[value, rows]` for each value of a key, in order. */
export function groups(rows, key) {
  const found = new Map();
  for (const row of rows) (found.get(row[key]) ?? found.set(row[key], []).get(row[key])).push(row);
  return [...found].sort(([one], [other]) => (one < other ? -1 : 1));
}

export const highestFirst = (groups, measure) => groups.sort(([, one], [, other]) => (measure(other) ?? -1) - (measure(one) ?? -1));

/** A point for every step from the first time to the last, so that a silence is a gap. Local times are drawn as UTC. */
export function timeline(rows, key, next, measure) {
  const at = new Map(groups(rows, key).map(([time, some]) => [Date.parse(`${time.replace(" ", "T")}${time.length > 10 ? "Z" : ""}`), some]));
  const [times, points] = [[...at.keys()], []];
  for (let time = times[0]; time <= times.at(-1); time = next(time)) {
    points.push([new Date(time).toISOString(), at.has(time) ? measure(at.get(time)) : null]);
  }
  return points;
}

export const nextDay = (time) => time + 24 * HOUR;
export const nextMonth = (time) => new Date(time).setUTCMonth(new Date(time).getUTCMonth() + 1);
export const worded = (options) => (time) => new Date(time).toLocaleString("en-GB", { ...options, timeZone: "UTC" });

export const grid = (...cards) => el("div", { class: "grid" }, cards);

export const stats = (entries) => el("dl", { class: "stats" }, entries.map(([label, value, unit, note]) =>
  el("div", { class: "card" }, el("dt", {}, label),
    el("dd", {}, amount(value), value != null && unit && el("small", {}, ` ${unit}`)), note && el("dd", { class: "note" }, note))));

/** A cell with a bar of `[percent, class, title]` parts. */
export const bar = (parts) => el("td", { class: "bar" }, el("div", {},
  parts.map(([width, kind, title]) => el("span", { class: kind, title, style: { width: `${width ?? 0}%` } }))));

/** A row is its heading, then its cells. A column of numbers and nulls is set to the right. */
export function table(caption, heads, rows) {
  const kind = heads.map((_, place) => (rows.every((row) => row[place] == null || typeof row[place] === "number") ? "number" : null));
  const cell = (value, place) => (value?.tagName === "TD" ? value : el(place ? "td" : "th", { class: kind[place] }, amount(value)));
  return el("div", { class: "card scroll" }, el("table", {},
    el("caption", {}, caption),
    el("thead", {}, el("tr", {}, heads.map((head, place) => el(head ? "th" : "td", { class: kind[place] }, head)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell))))));
}
