import { address, byId, el, load, pageData, show } from "../../static/dom.js";
import { amount, companyLink, companyName, number } from "../../static/format.js";

const { lists, top } = pageData();
const CHOICES = ["ranking", "year", "municipality"];
const distinct = (values) => [...new Set(values)];
const option = (value, label, chosen) => el("option", { value, selected: value === chosen }, label);

/** The list that the address asks for; failing that, the nearest that has firms. */
function chosenList(view) {
  const same = lists.filter(({ ranking }) => ranking === view.get("ranking"));
  const among = same.length ? same : lists;
  return same.find(({ year }) => `${year}` === view.get("year")) ?? among.find((list) => list.firms_ranked) ?? among[0];
}

function showChoices(list, municipalities, municipality) {
  const titles = [...new Map(lists.map((each) => [each.ranking, each])).values()];
  show(byId("ranking"), distinct(titles.map(({ section }) => section)).map((label) => el("optgroup", { label },
    titles.filter(({ section }) => section === label).map(({ ranking, title }) => option(ranking, title, list.ranking)))));
  const years = lists.filter((each) => each.ranking === list.ranking && (each.firms_ranked || each === list));
  show(byId("year"), years.map(({ year }) => option(year, `${year}`, list.year)));
  show(byId("municipality"), option("", "All of Denmark"), municipalities.map((name) => option(name, name, municipality)));
}

function coverage(list, shown, ranked) {
  return [
    shown < ranked ? `The highest ${number(shown)} of ${number(ranked)} firms ranked.` : `Firms ranked: ${number(ranked)}.`,
    list.period && `Period: ${list.period}.`,
    list.firms_at_most_zero && `Left out nationally for a figure of zero or less: ${number(list.firms_at_most_zero)}.`,
    list.firms_not_comparable && `Left out as not comparable: ${number(list.firms_not_comparable)}.`,
  ].filter(Boolean).join(" ");
}

function table(list, firms, scope) {
  const row = (firm) => el("tr", {},
    el("td", { class: "rank" }, `${firm[`${scope}_ties`] ? "=" : ""}${firm[`${scope}_rank`]}`),
    el("th", {}, companyLink(firm.cvr, companyName(firm.name, firm.cvr)), firm.advertising_protected && " §"),
    el("td", { class: "wide-only" }, amount(firm.municipality)),
    el("td", { class: "number" }, number(firm.value), firm.is_part_year && "*"),
    el("td", { class: "bar wide-only" }, el("div", { style: { width: `${(100 * firm.value) / firms[0].value}%` } })));
  return [
    el("div", { class: "card scroll" }, el("table", {},
      el("thead", {}, el("tr", {},
        el("th", {}, "Rank"), el("th", {}, "Company"), el("th", { class: "wide-only" }, "Registered in"),
        el("th", { class: "number" }, list.unit), el("td", { class: "wide-only" }))),
      el("tbody", {}, firms.map(row)))),
    firms.some((firm) => firm.is_part_year) && el("p", { class: "note" }, "* The source covers only part of the year."),
    firms.some((firm) => firm.advertising_protected) &&
      el("p", { class: "note" }, "§ Protected against advertising: not to be used for marketing."),
  ];
}

async function route() {
  const [asked, view] = [location.hash, address()];
  const list = chosenList(view);
  const all = list.firms_ranked ? await load(`data/rankings/${list.ranking}_${list.year}.json`) : [];
  if (asked !== location.hash) return;
  const municipalities = distinct(all.map((firm) => firm.municipality).filter(Boolean)).sort(new Intl.Collator("da", { numeric: true }).compare);
  const municipality = municipalities.find((name) => name === view.get("municipality"));
  const scope = municipality ? "municipal" : "national";
  const firms = all.filter((firm) => (!municipality || firm.municipality === municipality) && firm[`${scope}_rank`] <= top[scope]);
  showChoices(list, municipalities, municipality);
  show(byId("list"),
    el("h2", {}, [list.title, municipality, list.year].filter(Boolean).join(", ")),
    firms.length
      ? el("p", { class: "note" }, coverage(list, firms.length, municipality ? firms[0].municipal_firms : list.firms_ranked))
      : el("p", { class: "missing" }, list.absence),
    list.incomplete_sources && el("p", { class: "missing" }, `Firms may be missing. Absent or only an extract: ${list.incomplete_sources}.`),
    firms.length > 0 && table(list, firms, scope));
}

for (const id of CHOICES) {
  // Another ranking opens at its own newest year.
  const kept = CHOICES.filter((name) => !(id === "ranking" && name === "year"));
  byId(id).addEventListener("change", () => (location.hash = new URLSearchParams(kept.map((name) => [name, byId(name).value]))));
}
addEventListener("hashchange", route);
route();
