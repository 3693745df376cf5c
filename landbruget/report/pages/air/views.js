// The five views. Each is given its rows, of one station or of all.

import { barChart, lineChart } from "../../static/charts.js";
import { el } from "../../static/dom.js";
import { day, number } from "../../static/format.js";
import {
  HOUR, bar, extreme, grid, groups, highestFirst, hourlyMean, mean, nextDay, nextMonth, percent, stats, sum, table, timeline, worded,
} from "./parts.js";

const shortDay = worded({ day: "numeric", month: "short" });
const clock = worded({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
const RECENT_CASES = 20;

function overview(rows, { pollutant, pollutants }) {
  const { column, label, unit } = pollutant;
  const stations = highestFirst(groups(rows, "station"), (hours) => mean(hours, column));
  const top = mean(stations[0][1], column);
  return [
    stats(pollutants.map((each) => [`Mean ${each.label}`, mean(rows, each.column), each.unit])),
    lineChart({
      title: `${label} by the hour`, unit, height: 240, label: clock, note: stations.length > 1 && "mean of the stations",
      series: [{ name: label, points: timeline(rows, "time", (time) => time + HOUR, (hours) => mean(hours, column)) }],
    }),
    table(`${label} by station, in ${unit}`, ["Station", "Latest", "Measured at", "Mean", ""], stations.map(([station, hours]) => {
      const [latest, level] = [hours.findLast((hour) => hour[column] != null), mean(hours, column)];
      const when = el("td", { class: "when" }, latest && clock(`${latest.time.replace(" ", "T")}Z`));
      return [station, latest?.[column], when, level, bar([[percent(level, top)]])];
    })),
  ];
}

function index(all) {
  const rows = all.filter((row) => row.level);
  if (!rows.length) return el("p", { class: "missing" }, "Neither PM10 nor PM2.5 was measured in this period.");
  const share = (some, among = rows) => percent(sum(some, "hours"), sum(among, "hours"));
  const poor = (some) => share(some.filter((row) => row.level >= 4), some);
  const mix = (some) => bar(groups(some, "level").map(([level, alike]) =>
    [share(alike, some), `level-${level}`, `${alike[0].category}: ${number(share(alike, some))}%`]));
  return [
    table("Categories", ["Category", "Station-hours", "Share, %", "", "Advice"], groups(rows, "level").map(([level, some]) =>
      [some[0].category, sum(some, "hours"), share(some), bar([[share(some), `level-${level}`]]), some[0].advice])),
    grid(
      lineChart({
        title: "Hours rated Poor or Very Poor", unit: "%", label: shortDay,
        series: [{ name: "Poor or worse", points: timeline(rows, "day", nextDay, poor) }],
      }),
      barChart({
        title: "Dominant pollutant", unit: "%", note: "of hours; PM10 wins a tie",
        points: groups(rows, "dominant_pollutant").map(([name, some]) => [name, share(some)]),
      })),
    table("By station", ["Station", "Hours", "Poor or worse, %", "From Good to Very Poor"],
      highestFirst(groups(rows, "station"), poor).map(([station, some]) => [station, sum(some, "hours"), poor(some), mix(some)])),
  ];
}

function comparison(rows, { pollutant: { column, label, unit } }) {
  const level = (some) => hourlyMean(some, column);
  const [regions, stations] = [groups(rows, "region"), highestFirst(groups(rows, "station"), level)];
  return [
    grid(
      lineChart({
        title: `Daily mean ${label}`, unit, label: shortDay,
        series: regions.map(([name, some]) => ({ name, points: timeline(some, "day", nextDay, level) })),
      }),
      barChart({ title: `Mean ${label} by region`, unit, points: regions.map(([name, some]) => [name.split("/")[0], level(some)]) })),
    table(`${label} by station, in ${unit}`, ["Station", "Region", "Hours measured, %", "Lowest hour", "Highest hour", "Mean", ""],
      stations.map(([station, days]) => [
        station, days[0].region, percent(sum(days, `${column}_hours`), sum(days, "hours_expected")),
        extreme(Math.min, days, `${column}_min`), extreme(Math.max, days, `${column}_max`),
        level(days), bar([[percent(level(days), level(stations[0][1]))]]),
      ])),
  ];
}

function trends(rows, { pollutant: { column, label, unit } }) {
  const level = (some) => hourlyMean(some, column);
  const seasons = groups(rows.map((row) => ({ ...row, season: row.month.slice(5, 7) })), "season");
  const monthly = (title, measure, options) => lineChart({
    title, unit, label: worded({ month: "short", year: "numeric" }), ...options,
    series: [{ name: title, points: timeline(rows, "month", nextMonth, measure) }],
  });
  return [
    monthly(`Monthly mean ${label}`, level, { height: 240 }),
    grid(
      barChart({
        title: `Mean ${label} by month of the year`, unit,
        points: seasons.map(([, some]) => [worded({ month: "short" })(some[0].month), level(some)]),
      }),
      monthly(`Highest hour of ${label}`, (some) => extreme(Math.max, some, `${column}_max`))),
    table(`${label} by year, in ${unit}`, ["Year", "Months", "Stations", "Mean", "Highest hour", "Deviation within a month", "Hours measured, %"],
      groups(rows, "year").reverse().map(([year, some]) => [
        `${year}`, groups(some, "month").length, groups(some.filter((row) => row[`${column}_hours`]), "station").length, level(some),
        extreme(Math.max, some, `${column}_max`), mean(some, `${column}_stddev`), percent(sum(some, `${column}_hours`), sum(some, "hours_expected")),
      ])),
  ];
}

function anomalies(rows) {
  const odd = (some) => some.filter((row) => row.is_anomaly);
  const [cases, count] = [odd(rows), (some) => some.length];
  const stations = highestFirst(groups(cases, "station"), count).slice(0, 10);
  const recent = groups(cases, "day").reverse().flatMap(([, some]) => some.sort((a, b) => b.largest_z - a.largest_z));
  const signed = (row) => row[`${row.primary_pollutant.replace(".", "").toLowerCase()}_z`];
  const severe = (severity) => [`${severity} severity`, cases.filter((row) => row.severity === severity).length];
  return [
    stats([["Anomalous station-days", cases.length], ["Of all station-days", percent(cases.length, rows.length), "%"], severe("High"), severe("Moderate")]),
    barChart({
      title: "Stations with an anomaly, by day",
      points: timeline(rows, "day", nextDay, (some) => odd(some).length).map(([time, value]) => [shortDay(time), value]),
    }),
    cases.length > 0 && [
      grid(
        table("The stations with the most", ["Station", "Days", ""],
          stations.map(([station, some]) => [station, some.length, bar([[percent(some.length, stations[0][1].length)]])])),
        barChart({
          title: "By primary pollutant", unit: "station-days", height: 300,
          points: highestFirst(groups(cases, "primary_pollutant"), count).map(([name, some]) => [name, some.length]),
        })),
      table("Recent cases", ["Day", "Station", "Pollutant", "Severity", "z"], recent.slice(0, RECENT_CASES).map((row) => [
        day(row.day), `${row.station}${row.is_complete ? "" : " (under 20 hours)"}`, row.primary_pollutant,
        el("td", {}, el("span", { class: `badge ${row.severity === "High" ? "bad" : "warn"}` }, row.severity)), signed(row),
      ])),
    ],
  ];
}

export const VIEWS = [
  { name: "overview", tab: "Overview", title: "Overview", span: "7 days", draw: overview, byPollutant: true, note: "" },
  {
    name: "index", tab: "Index", title: "Air quality index", span: "30 days", draw: index,
    note: "Each hour is rated by the worse of PM10 and PM2.5. The bands are not an official index.",
  },
  {
    name: "stations", tab: "Stations", title: "Station comparison", span: "3 months", draw: comparison, byPollutant: true,
    note: "Means are of all measured hours.",
  },
  {
    name: "trends", tab: "Trends", title: "Trends", span: "5 years", draw: trends, byPollutant: true,
    note: "The stations change over time. The newest month may be under way.",
  },
  {
    name: "anomalies", tab: "Anomalies", title: "Anomaly monitoring", span: "30 days", draw: anomalies,
    note: "A day is anomalous when a pollutant's mean lies over two standard deviations (z) above or below that station's month.",
  },
];
