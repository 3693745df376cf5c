// The five views. Each is given its rows, of one station or of all, and `block`, which makes a card.

import { barChart, lineChart } from "../../static/charts.js";
import { el } from "../../static/dom.js";
import { dated, day } from "../../static/format.js";
import { notice } from "../../static/page.js";
import { bar, longTable, note, stats } from "../../static/parts.js";
import { HOUR, extreme, groups, highestFirst, hourlyMean, known, mean, nextDay, nextMonth, percent, sum, timeline } from "./rows.js";

const shortDay = dated({ day: "numeric", month: "short" });
const clock = dated({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
const month = dated({ month: "short", year: "numeric" });
const LEVELS = [null, "#d6ebf2", "#8fc4dc", "#f0cf5c", "#dd7a3b", "#7a1630"];
const pair = (...cards) => el("div", { class: "pair" }, cards);

/** A table as a card. A column with no heading holds a bar, which is not downloaded. */
const tableCard = (block, id, title, heads, rows) =>
  block(id, title, [heads, ...rows].map((row) => row.filter((_, place) => heads[place])), longTable(heads, rows, 25));

const lineCard = (block, id, { remark, ...chart }) => block(id, chart.title,
  [["Series", "Local time", chart.unit], ...chart.series.flatMap(({ name, points }) => points.map(([time, value]) => [name, time.slice(0, 16).replace("T", " "), value]))],
  remark && note(remark), lineChart(chart));

const barCard = (block, id, title, unit, points) =>
  block(id, title, [["", unit], ...points], barChart({ title, unit, points: points.map(([label, value]) => ({ label, value })) }));

/** Says which stations a mean is of, so that one station is not taken for its region. */
function stationsOf(rows, key) {
  const measuring = groups(rows.filter((row) => row[key] != null), "station");
  return measuring.length === 1 ? measuring[0][0] : `${measuring.length} stations`;
}

function overview(rows, { pollutant: { column, label, unit }, pollutants, block }) {
  const stations = highestFirst(groups(rows, "station"), (hours) => mean(hours, column));
  const top = mean(stations[0][1], column);
  const name = stationsOf(rows, column);
  return [
    stats(pollutants.map((each) =>
      ({ label: `Mean ${each.label}`, value: mean(rows, each.column), unit: each.unit, note: stationsOf(rows, each.column) }))),
    lineCard(block, "hours", {
      title: `${label} by the hour`, unit, label: clock, remark: `The mean of ${name}.`,
      series: [{ name, points: timeline(rows, "time", (time) => time + HOUR, (hours) => mean(hours, column)) }],
    }),
    tableCard(block, "stations", `${label} by station, in ${unit}`, ["Station", "Latest", "Measured at", "Mean", ""], stations.map(([station, hours]) => {
      const [latest, level] = [hours.findLast((hour) => hour[column] != null), mean(hours, column)];
      return [station, latest?.[column], latest ? clock(`${latest.time.replace(" ", "T")}Z`) : "", level, bar([percent(level, top)])];
    })),
  ];
}

function index(all, { block }) {
  const rows = all.filter((row) => row.level);
  if (!rows.length) return notice("Neither PM10 nor PM2.5 was measured in this period.");
  const share = (some, among = rows) => percent(sum(some, "hours"), sum(among, "hours"));
  const poor = (some) => share(some.filter((row) => row.level >= 4), some);
  const mix = (some) => bar(...groups(some, "level").map(([level, alike]) => [share(alike, some), LEVELS[level]]));
  return [
    tableCard(block, "categories", "Categories", ["Category", "Station-hours", "Share, %", "", "Advice"], groups(rows, "level").map(([level, some]) =>
      [some[0].category, sum(some, "hours"), share(some), bar([share(some), LEVELS[level]]), some[0].advice])),
    pair(
      lineCard(block, "poor", {
        title: "Hours rated Poor or Very Poor", unit: "%", label: shortDay,
        series: [{ name: "Poor or worse", points: timeline(rows, "day", nextDay, poor) }],
      }),
      barCard(block, "dominant", "Dominant pollutant, where PM10 wins a tie", "%",
        groups(rows, "dominant_pollutant").map(([name, some]) => [name, share(some)]))),
    tableCard(block, "stations", "By station", ["Station", "Hours", "Poor or worse, %", ""],
      highestFirst(groups(rows, "station"), poor).map(([station, some]) => [station, sum(some, "hours"), poor(some), mix(some)])),
  ];
}

function comparison(rows, { pollutant: { column, label, unit }, block }) {
  const level = (some) => hourlyMean(some, column);
  const stations = highestFirst(groups(rows, "station"), level);
  const regions = groups(rows, "region").filter(([, some]) => known(some, `${column}_mean`).length).map(([region, some]) => {
    const measuring = stationsOf(some, `${column}_mean`);
    return [stations.some(([station]) => station === measuring) ? measuring : `${region} (${measuring})`, some];
  });
  return [
    regions.length > 0 && pair(
      lineCard(block, "days", {
        title: `Daily mean ${label}`, unit, label: shortDay, remark: regions.length === 1 && `The mean of ${regions[0][0]}.`,
        series: regions.map(([name, some]) => ({ name, points: timeline(some, "day", nextDay, level) })),
      }),
      barCard(block, "regions", `Mean ${label}`, unit, regions.map(([name, some]) => [name, level(some)]))),
    tableCard(block, "stations", `${label} by station, in ${unit}`, ["Station", "Region", "Hours measured, %", "Lowest hour", "Highest hour", "Mean", ""],
      stations.map(([station, days]) => [
        station, days[0].region, percent(sum(days, `${column}_hours`), sum(days, "hours_expected")),
        extreme(Math.min, days, `${column}_min`), extreme(Math.max, days, `${column}_max`),
        level(days), bar([percent(level(days), level(stations[0][1]))]),
      ])),
  ];
}

function trends(rows, { pollutant: { column, label, unit }, block }) {
  const level = (some) => hourlyMean(some, column);
  const seasons = groups(rows.map((row) => ({ ...row, season: row.month.slice(5, 7) })), "season");
  const name = stationsOf(rows, `${column}_mean`);
  const monthly = (id, title, measure) => lineCard(block, id, {
    title, unit, label: month, remark: `From ${name}.`, series: [{ name, points: timeline(rows, "month", nextMonth, measure) }],
  });
  return [
    monthly("months", `Monthly mean ${label}`, level),
    pair(
      barCard(block, "seasons", `Mean ${label} by month of the year`, unit, seasons.map(([, some]) => [dated({ month: "short" })(some[0].month), level(some)])),
      monthly("highest", `Highest hour of ${label}`, (some) => extreme(Math.max, some, `${column}_max`))),
    tableCard(block, "years", `${label} by year, in ${unit}`, ["Year", "Months", "Stations", "Mean", "Highest hour", "Deviation within a month", "Hours measured, %"],
      groups(rows, "year").reverse().map(([year, some]) => [
        `${year}`, groups(some, "month").length, groups(some.filter((row) => row[`${column}_hours`]), "station").length, level(some),
        extreme(Math.max, some, `${column}_max`), mean(some, `${column}_stddev`), percent(sum(some, `${column}_hours`), sum(some, "hours_expected")),
      ])),
  ];
}

function anomalies(rows, { block }) {
  const odd = (some) => some.filter((row) => row.is_anomaly);
  const [cases, count] = [odd(rows), (some) => some.length];
  const stations = highestFirst(groups(cases, "station"), count);
  const recent = groups(cases, "day").reverse().flatMap(([, some]) => some.sort((a, b) => b.largest_z - a.largest_z));
  const signed = (row) => row[`${row.primary_pollutant.replace(".", "").toLowerCase()}_z`];
  const severe = (severity) => ({ label: `${severity} severity`, value: cases.filter((row) => row.severity === severity).length });
  return [
    stats([
      { label: "Anomalous station-days", value: cases.length },
      { label: "Of all station-days", value: percent(cases.length, rows.length), unit: "%" },
      severe("High"), severe("Moderate"),
    ]),
    barCard(block, "days", "Stations with an anomaly, by day", "stations",
      timeline(rows, "day", nextDay, (some) => odd(some).length).map(([time, value]) => [day(time), value])),
    cases.length > 0 && [
      pair(
        tableCard(block, "stations", "The stations with the most", ["Station", "Days", ""],
          stations.map(([station, some]) => [station, some.length, bar([percent(some.length, stations[0][1].length)])])),
        barCard(block, "pollutants", "By primary pollutant", "station-days",
          highestFirst(groups(cases, "primary_pollutant"), count).map(([name, some]) => [name, some.length]))),
      tableCard(block, "cases", "Cases", ["Day", "Station", "Pollutant", "Severity", "z"], recent.map((row) =>
        [day(row.day), `${row.station}${row.is_complete ? "" : " (under 20 hours)"}`, row.primary_pollutant, row.severity, signed(row)])),
    ],
  ];
}

/** `days` is the length of the period that a view opens with. */
export const VIEWS = [
  { name: "overview", tab: "Overview", days: 7, mostDays: 93, draw: overview, byPollutant: true, note: "" },
  {
    name: "index", tab: "Index", days: 30, mostDays: 366, draw: index,
    note: "Each hour is rated by the worse of PM10 and PM2.5. The bands are not an official index.",
  },
  { name: "stations", tab: "Stations", days: 91, mostDays: 366, draw: comparison, byPollutant: true, note: "Means are of all measured hours." },
  {
    name: "trends", tab: "Trends", days: 1826, draw: trends, byPollutant: true, isMonthly: true,
    note: "Whole months are shown. The stations change over time, and the newest month may be under way.",
  },
  {
    name: "anomalies", tab: "Anomalies", days: 30, mostDays: 366, draw: anomalies,
    note: "A day is anomalous when a pollutant's mean lies over two standard deviations (z) above or below that station's month.",
  },
];
