import { card } from "../../static/card.js";
import { DATA, el, load, record, unique } from "../../static/dom.js";
import { day } from "../../static/format.js";
import { go, notice, page } from "../../static/page.js";
import { chips, choice, controls, lead, note } from "../../static/parts.js";
import { HOUR } from "./rows.js";
import { VIEWS } from "./views.js";

const { first, last, stations, files, pollutants, credit } = DATA;
const DAY = 24 * HOUR;
const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && Date.parse(text) > 0;
const daysBefore = (end, days) => new Date(Date.parse(end) - (days - 1) * DAY).toISOString().slice(0, 10);

function dayChoice(name, label, value) {
  // A browser reports a change for each digit of the year that is typed.
  const change = ({ target }) => target.value >= "2000" && go({ [name]: target.value });
  return el("div", { class: "choice" }, el("label", { for: name }, label), el("input", { type: "date", id: name, value, min: first, max: last, change }));
}

async function rowsOf(view, from, to) {
  const start = view.isMonthly ? `${from.slice(0, 7)}-01` : from;
  const wanted = files[view.name].filter((part) => part >= from.slice(0, part.length) && part <= to.slice(0, part.length));
  const loaded = await Promise.all(wanted.map((part) => load(`air-${part.slice(0, 4)}/${view.name}-${part}`)));
  return loaded.flatMap(({ columns, rows }) => rows.map((row) => record(columns, row))).filter((row) => row.day >= start && row.day <= to);
}

/** The days that the rows cover, which may be fewer than were asked for. */
function truePeriod(view, rows) {
  const days = unique(rows.map((row) => row.day)).sort();
  if (!view.isMonthly) return unique([day(days[0]), day(days.at(-1))]).join(" to ");
  const end = new Date(days.at(-1));
  end.setUTCMonth(end.getUTCMonth() + 1, 0);
  return `${day(Math.max(Date.parse(days[0]), Date.parse(first)))} to ${day(Math.min(end, Date.parse(last)))}`;
}

async function content(view, from, to, station, pollutant) {
  if (from > to) return notice("The period ends before it starts.");
  if (from < daysBefore(to, view.mostDays ?? 36_500)) return notice(`This view shows at most ${view.mostDays} days. Choose a shorter period, or use Trends.`);
  const rows = (await rowsOf(view, from, to)).filter((row) => !station || row.station === station);
  if (!rows.length) return notice("Nothing was measured in this period.");
  const period = truePeriod(view, rows);
  const block = (id, title, sheet, ...body) =>
    card({ id, title, period, view: { from, to }, subject: station ?? "North Macedonia", credit, rows: () => sheet }, body);
  return [el("p", { id: "period" }, el("b", {}, `${station ?? "All stations"}, ${period}. `), view.note), view.draw(rows, { pollutant, pollutants, block })];
}

page(async (asked) => {
  const head = [el("h1", {}, "Air quality in North Macedonia"), lead("The environment ministry's hourly values, unvalidated and in local time.")];
  if (!last) return [head, notice("There are no measurements to show yet.")];
  const view = VIEWS.find(({ name }) => name === asked.view) ?? VIEWS[0];
  const station = stations.find((name) => name === asked.station);
  const pollutant = pollutants.find(({ column }) => column === asked.pollutant) ?? pollutants[0];
  const to = isDay(asked.to) ? asked.to : last;
  const from = isDay(asked.from) ? asked.from : [daysBefore(to, view.days), to < first ? to : first].sort()[1];
  return [
    head,
    chips("view", "Views", VIEWS.map(({ name, tab }) => [name, tab]), view.name),
    controls(
      choice("station", "Station", [["", "All stations"], ...stations.map((name) => [name, name])], station),
      view.byPollutant && choice("pollutant", "Pollutant", pollutants.map(({ column, label }) => [column, label]), pollutant.column),
      dayChoice("from", "From", from),
      dayChoice("to", "To", to)),
    await content(view, from, to, station, pollutant),
    note(`The site has measurements from ${day(first)} to ${day(last)}.`),
  ];
});
