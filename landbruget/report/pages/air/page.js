import { address, byId, el, load, pageData, show } from "../../static/dom.js";
import { day } from "../../static/format.js";
import { VIEWS } from "./views.js";

const { newest, stations, pollutants } = pageData();
const option = (value, label, chosen) => el("option", { value, selected: value === chosen }, label);
const changed = (name, value) => `#${new URLSearchParams({ ...Object.fromEntries(address()), [name]: value })}`;

async function route() {
  const [asked, choices] = [location.hash, address()];
  const view = VIEWS.find(({ name }) => name === choices.get("view")) ?? VIEWS[0];
  const station = stations.find((name) => name === choices.get("station"));
  const pollutant = pollutants.find(({ column }) => column === choices.get("pollutant")) ?? pollutants[0];
  const rows = (await load(`data/air/${view.name}.json`)).filter((row) => !station || row.station === station);
  if (asked !== location.hash) return;
  show(byId("views"), VIEWS.map(({ name, tab }) =>
    el("a", { href: changed("view", name), "aria-current": name === view.name && "true" }, tab)));
  show(byId("station"), option("", "All stations"), stations.map((name) => option(name, name, station)));
  show(byId("pollutant"), pollutants.map(({ column, label }) => option(column, label, pollutant.column)));
  byId("pollutant").parentElement.hidden = !view.byPollutant;
  show(byId("view"),
    el("h2", {}, [view.title, station].filter(Boolean).join(", ")),
    el("p", { class: "note" }, `The ${view.span} to ${day(newest)}. ${view.note}`),
    rows.length ? view.draw(rows, { pollutant, pollutants }) : el("p", { class: "missing" }, "Nothing was measured in this period."));
}

for (const id of ["station", "pollutant"]) byId(id).addEventListener("change", () => (location.hash = changed(id, byId(id).value)));
addEventListener("hashchange", route);
route();
