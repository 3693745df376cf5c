// Charts, drawn by Chart.js. Every axis starts at zero, and a null is a gap, never a zero.

import { el, library, show } from "./dom.js";
import { LOCALE, amount, bounded, compact, day, unitName } from "./format.js";
import { failure } from "./page.js";

const COLOURS = ["#2c6a4d", "#e69f00", "#0072b2", "#cc79a7", "#56b4e9", "#a84300"];
const DASHES = [[], [6, 3], [2, 3]];
const [INK, MUTED, RULE, PALE] = ["#1d2420", "#565f59", "#e6e2d8", "#a9c7b6"];
const drawn = new Set();

/** One bar for each point, which is `{label, value, at_least, at_most}`. A lower bound is a paler bar. */
export function barChart({ title, unit, points, height = 220 }) {
  const said = points.map((point) => bounded({ ...point, unit }));
  const above = ({ value, at_least: least }) => (value != null ? compact(value) : least != null ? `≥${compact(least)}` : "?");
  const values = {
    id: "values",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      Object.assign(ctx, { font: `600 12px ${Chart.defaults.font.family}`, fillStyle: INK, textAlign: "center" });
      const isRoomy = points.every((point) => ctx.measureText(above(point)).width + 4 < chartArea.width / points.length);
      points.forEach((point, place) => {
        const top = scales.y.getPixelForValue(Math.max(point.value ?? point.at_least ?? 0, 0));
        if (isRoomy || above(point) === "?") ctx.fillText(above(point), scales.x.getPixelForValue(place), top - 6);
      });
    },
  };
  const data = points.map(({ value, at_least: least }) => value ?? least ?? null);
  const backgroundColor = points.map(({ value }) => (value == null ? PALE : value < 0 ? COLOURS[5] : COLOURS[0]));
  return chart(`${title}. ${points.map(({ label }, place) => `${label}: ${said[place]}`).join("; ")}`, height, {
    type: "bar",
    data: { labels: points.map(({ label }) => label.split(/ (?=\()/)), datasets: [{ data, backgroundColor, maxBarThickness: 56, borderRadius: 2 }] },
    plugins: [values],
    options: options(unit, {}, { label: ({ dataIndex }) => said[dataIndex] }),
  });
}

/** One line for each `{name, points}` in `series`, where a point is `[ISO time, value]`. `label` words a time. */
export function lineChart({ title, unit, series, label = day, height = 240 }) {
  const times = [...new Set(series.flatMap(({ points }) => points.map(([time]) => Date.parse(time))))].sort((a, b) => a - b);
  const datasets = series.map(({ name, points }, place) => ({
    label: name,
    data: points.map(([time, y]) => ({ x: Date.parse(time), y })),
    ...{ borderColor: COLOURS[place % 6], backgroundColor: COLOURS[place % 6], borderDash: DASHES[place % 3], borderWidth: 2 },
    // A point between two gaps has no line, and needs a dot.
    pointRadius: points.map((_, at) => (points.length < 40 || (points[at - 1]?.[1] == null && points[at + 1]?.[1] == null) ? 2.5 : 0)),
  }));
  const x = {
    type: "linear",
    bounds: "data",
    afterBuildTicks(axis) {
      const every = Math.ceil(times.length / Math.max(Math.floor(axis.chart.width / 130), 2));
      axis.ticks = times.filter((_, place) => place % every === 0).map((value) => ({ value }));
    },
    ticks: { callback: (time) => label(time), maxRotation: 0 },
  };
  const callbacks = { title: ([{ parsed }]) => label(parsed.x), label: ({ dataset, parsed }) => `${dataset.label}: ${amount(parsed.y, unit)}` };
  return chart(title, height, { type: "line", data: { datasets }, options: options(unit, x, callbacks, series.length > 1) });
}

const options = (unit, x, callbacks, hasLegend = false) => ({
  locale: LOCALE,
  animation: false,
  maintainAspectRatio: false,
  layout: { padding: { top: 20 } },
  interaction: { mode: "nearest", axis: "x", intersect: false },
  plugins: { legend: { display: hasLegend, position: "bottom", labels: { boxHeight: 0 } }, tooltip: { callbacks, displayColors: hasLegend } },
  scales: {
    x: { grid: { display: false }, ...x },
    y: {
      beginAtZero: true,
      border: { display: false },
      grid: { color: RULE },
      ticks: { maxTicksLimit: 5, callback: (value) => compact(value) },
      title: { display: Boolean(unitName(unit)), text: unitName(unit) },
    },
  },
});

/** The chart is drawn when it comes near the screen. */
function chart(description, height, configuration) {
  const canvas = el("canvas", { role: "img", "aria-label": description });
  const holder = el("div", { class: "chart", style: { height: `${height}px` } }, canvas);
  async function draw() {
    try {
      await library("chart.js");
    } catch (error) {
      return show(holder, failure(error, draw));
    }
    for (const old of drawn) if (!old.canvas.isConnected && drawn.delete(old)) old.destroy();
    Chart.defaults.color = MUTED;
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    show(holder, canvas);
    drawn.add(new Chart(canvas, configuration));
  }
  const watcher = new IntersectionObserver((seen) => {
    if (!seen.some(({ isIntersecting }) => isIntersecting)) return;
    watcher.disconnect();
    draw();
  }, { rootMargin: "200px" });
  watcher.observe(holder);
  return holder;
}
