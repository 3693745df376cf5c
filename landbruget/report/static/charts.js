// Charts in SVG that fit their container. Every axis starts at zero, and a null is a gap, never a zero.

import { el, show, svg } from "./dom.js";
import { compact, day, number } from "./format.js";

const COLOURS = ["#2f6b4f", "#d08c1d", "#3b6fb0", "#b5482f", "#7d5ba6", "#5c665f"];
const MARGIN = { top: 18, right: 6, bottom: 22, left: 42 };
const colour = (index) => COLOURS[index % COLOURS.length];
const line = (kind, x1, x2, y) => svg("line", { class: kind, x1, x2, y1: y, y2: y });
const text = (x, y, anchor, words, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, words);
const said = (value, unit) => (value == null ? "unknown" : `${number(value)} ${unit ?? ""}`);

/** One bar for each `[label, value]` in `points`. Options: title, unit, note, height, limit: {value, label}. */
export function barChart({ points, ...options }) {
  return figure(options, points.map(([, value]) => value), (left, right, y, bottom) => {
    const step = (right - left) / points.length;
    const width = Math.min(step * 0.7, 56);
    const labelEvery = Math.ceil((7 * Math.max(...points.map(([label]) => `${label}`.length)) + 8) / step);
    return points.map(([label, value], index) => {
      const x = left + step * (index + 0.5);
      const top = y(Math.max(value ?? 0, 0));
      const height = Math.abs(y(value ?? 0) - y(0));
      return svg("g", {},
        svg("title", {}, `${label}: ${said(value, options.unit)}`),
        value != null && svg("rect", { x: x - width / 2, y: top, width, height, fill: colour(value < 0 ? 3 : 0) }),
        value == null && text(x, top - 5, "middle", step > 56 ? "unknown" : "?", "unknown"),
        value != null && step > 36 && text(x, top - 5, "middle", compact(value), "value"),
        (points.length - 1 - index) % labelEvery === 0 && text(x, bottom + 16, "middle", `${label}`));
    });
  });
}

/**
 * One line for each `{name, points}` in `series`, where a point is `[ISO date or time, value]`, oldest first.
 * Options: those of `barChart`, and `label`, which words a time on the axis.
 */
export function lineChart({ series, label = day, ...options }) {
  const times = series.flatMap(({ points }) => points.map(([time]) => Date.parse(time)));
  const [first, last] = extent(times);
  const values = series.flatMap(({ points }) => points.map(([, value]) => value));
  const chart = figure(options, values, (left, right, y, bottom) => {
    const x = (time) => left + (right - left) * (last > first ? (time - first) / (last - first) : 0.5);
    const ticks = last === first ? [first] : right - left > 420 ? [first, (first + last) / 2, last] : [first, last];
    return [
      times.length > 0 && ticks.map((time) => text(x(time), bottom + 16, anchor(time, first, last), label(time))),
      series.map(({ name, points }, index) => [
        svg("path", { class: "trace", stroke: colour(index), d: path(points, (time) => x(Date.parse(time)), y) }),
        points.length <= 400 && points.filter(([, value]) => value != null).map(([time, value]) =>
          svg("circle", { cx: x(Date.parse(time)), cy: y(value), r: 3, fill: points.length > 40 ? "transparent" : colour(index) },
            svg("title", {}, `${name}, ${label(Date.parse(time))}: ${said(value, options.unit)}`))),
      ]),
    ];
  });
  if (series.length > 1) {
    chart.append(el("p", { class: "note key" }, series.map(({ name }, index) =>
      el("span", {}, el("span", { class: "swatch", style: { background: colour(index) } }), name))));
  }
  return chart;
}

/** A line the size of a word, through evenly spaced values. */
export function sparkline(values, width = 84, height = 18) {
  const high = extent(values)[1] || 1;
  const x = (index) => (values.length > 1 ? 2 + ((width - 5) * index) / (values.length - 1) : width - 3);
  const y = (value) => height - 2 - ((height - 5) * value) / high;
  return svg("svg", { width, height, role: "img", "aria-label": values.map(number).join(", ") },
    svg("path", { class: "trace", stroke: "#9dbba9", d: path([...values.entries()], x, y) }),
    svg("circle", { cx: width - 3, cy: y(values.at(-1)), r: 2.5, fill: colour(0) }));
}

const anchor = (time, first, last) => (first === last ? "middle" : { [first]: "start", [last]: "end" }[time] ?? "middle");

const extent = (values) => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

/** "h0" gives a point between two gaps a length, without which it is not drawn. */
function path(points, x, y) {
  return points.map(([at, value], index) => {
    if (value == null) return "";
    const place = `${x(at).toFixed(1)},${y(value).toFixed(1)}`;
    return points[index - 1]?.[1] == null ? `M${place}h0` : `L${place}`;
  }).join("");
}

/** Round numbers that enclose the values and zero. */
function ticksFor(values) {
  const [low, high] = extent([0, ...values.filter((value) => value != null)]);
  const rough = (high - low) / 4 || 1;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, index) => (first + index) * step);
}

function figure({ title, unit, note, limit, height = 170 }, values, marks) {
  const ticks = ticksFor([...values, limit?.value]);
  const bottom = height - MARGIN.bottom;
  const y = (value) => bottom - ((bottom - MARGIN.top) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const plot = svg("svg", { width: "100%", height, role: "img", "aria-label": title });
  const holder = el("div", {}, plot);
  new ResizeObserver(([{ contentRect }]) => {
    const right = contentRect.width - MARGIN.right;
    if (right <= MARGIN.left) return;
    show(plot,
      ticks.map((tick) => [
        line(tick ? "rule" : "rule zero", MARGIN.left, right, y(tick)),
        text(MARGIN.left - 7, y(tick) + 4, "end", compact(tick)),
      ]),
      marks(MARGIN.left, right, y, bottom),
      limit && [line("limit", MARGIN.left, right, y(limit.value)), text(right, y(limit.value) - 5, "end", limit.label)]);
  }).observe(holder);
  return el("figure", { class: "card chart" },
    el("figcaption", {}, title, el("span", { class: "note" }, [unit, note].filter(Boolean).join(" · "))), holder);
}
