// Arithmetic on rows. What was not measured is null, never zero.

import { grouped } from "../../static/dom.js";

export const HOUR = 3_600_000;
export const known = (rows, key) => rows.map((row) => row[key]).filter((value) => value != null);
export const sum = (rows, key) => known(rows, key).reduce((total, value) => total + value, 0);
export const ratio = (part, whole) => (whole ? part / whole : null);
export const percent = (part, whole) => ratio(100 * part, whole);
export const mean = (rows, key) => ratio(sum(rows, key), known(rows, key).length);
export const extreme = (pick, rows, key) => (known(rows, key).length ? known(rows, key).reduce((a, b) => pick(a, b)) : null);

/** The mean of the hourly values behind daily or monthly rows. */
export const hourlyMean = (rows, column) =>
  ratio(rows.reduce((total, row) => total + row[`${column}_mean`] * row[`${column}_hours`], 0), sum(rows, `${column}_hours`));

/** `[value, rows]` for each value of a key, in order. */
export const groups = (rows, key) =>
  grouped(rows, (row) => row[key]).map((some) => [some[0][key], some]).sort(([one], [other]) => (one < other ? -1 : 1));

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
