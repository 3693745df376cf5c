import { card, creditOf } from "../../static/card.js";
import { DATA, el, entry, grouped, load, record } from "../../static/dom.js";
import { methodOf, periodOf } from "../../static/facts.js";
import { alphabetical, amount, distinctly, firmName, list, named, phrase, placeName, t, unitName, withUnit } from "../../static/format.js";
import { link, notice, page } from "../../static/page.js";
import { bar, choice, controls, lead, longTable, note, numeric } from "../../static/parts.js";

const { lists, top, columns } = DATA;
const names = Object.fromEntries(Object.entries(DATA.names).map(([code, name]) => [code, placeName(name)]));
const LEFT_OUT = ["at_most_zero", "too_small", "doubtful", "unknown", "in_range", "other_currency"];
const title = ({ ranking }) => named("figures", ranking);

function coverage(heading, isLocal) {
  const reasons = LEFT_OUT.filter((why) => heading[`firms_${why}`]).map((why) => t(`rankings.left_out.${why}`, { count: heading[`firms_${why}`] }));
  return el("div", { class: "coverage" },
    note(t("rankings.ranked", { count: heading.firms_ranked }), " ", reasons.length ? t("rankings.left_out.list", { reasons: list(reasons) }) : t("rankings.left_out.none")),
    heading.share_without_cvr > 0 && note(t("facts.without_cvr", { share: amount(100 * heading.share_without_cvr, "%") })),
    isLocal && note(t("rankings.registered"), " ",
      heading.firms_without_municipality > 0 && t("rankings.unplaced", { count: heading.firms_without_municipality })));
}

function ranking(heading, code) {
  const scope = code ? "municipal" : "national";
  const rank = (firm) => firm[`${scope}_rank`];
  const firms = heading.firms.map((row) => record(columns, row)).filter((firm) => rank(firm) <= top[scope] && (!code || firm.municipality_code === code));
  const format = distinctly(firms.map(({ value }) => value));
  const sheet = () => [
    ["rank", "cvr", "firm", "municipality", "value", "unit", "part_year", "protected"].map((name) => t(`columns.${name}`)),
    ...firms.map((firm) =>
      [rank(firm), firm.cvr, firm.name, names[firm.municipality_code], firm.value, unitName(heading.unit), firm.is_part_year, firm.advertising_protected]),
  ];
  const row = (firm) => [
    el("td", { class: "rank" }, `${rank(firm)}`),
    el("th", { scope: "row" }, link("companies", { cvr: firm.cvr }, firmName(firm.name, firm.cvr)), !code && el("span", { class: "note" }, names[firm.municipality_code])),
    numeric(el("span", { class: "value" }, withUnit(format(firm.value), heading.unit), firm.is_part_year && "*"), bar([(100 * firm.value) / firms[0].value])),
  ];
  const where = code ? names[code] : t(heading.is_extract ? "rankings.loaded" : "rankings.country");
  const period = [where, periodOf(heading), heading.rule && phrase("rules", heading.rule)].filter(Boolean).join(" · ");
  const empty = heading.firms_ranked ? "rankings.none_here" : heading.firms_at_most_zero + heading.firms_not_comparable ? "rankings.none_above_zero" : "rankings.no_data";
  const all = code ? firms[0]?.municipal_firms : heading.firms_ranked;
  const caveat = named("caveats", heading.section, null);
  const view = { ranking: heading.ranking, year: heading.year };
  return card({ id: "list", view, title: title(heading), period, credit: creditOf(heading), method: methodOf(heading.section), rows: sheet },
    caveat && note(caveat),
    heading.is_extract && notice(t("rankings.extract")),
    firms.length ? longTable([t("columns.rank"), t("columns.firm"), t("columns.value")], firms.map(row), 25) : notice(t(empty, heading)),
    firms.some((firm) => firm.is_part_year) && note(`* ${t("facts.part_year")}`),
    firms.length < all && note(t("rankings.shown", { count: firms.length, all })),
    empty !== "rankings.no_data" && coverage(heading, code));
}

page(async (view) => {
  const head = [el("h1", {}, t("rankings.title")), lead(t("rankings.lead"))];
  if (!lists.length) return [head, notice(t("rankings.none"))];
  const chosen = lists.find((each) => each.ranking === view.ranking) ?? lists.find((each) => each.years.length) ?? lists[0];
  const years = [...chosen.years, ...chosen.empty].sort().reverse();
  const year = years.find((each) => `${each}` === view.year) ?? chosen.years[0] ?? years[0];
  const code = entry(names, view.municipality) && view.municipality;
  const places = Object.entries(names).sort(([, a], [, b]) => alphabetical(a, b));
  return [
    head,
    controls(
      choice("ranking", t("rankings.by"), grouped(lists, ({ section }) => section).map((some) =>
        [named("sections", some[0].section), some.map((each) => [each.ranking, title(each)])]), chosen.ranking, { year: null }),
      choice("municipality", t("rankings.in"), [["", t("rankings.country")], ...places], code),
      choice("year", t("facts.year"), years.filter((each) => each === year || chosen.years.includes(each)).map((each) => [each, each]), year)),
    view.municipality && !code ? notice(t("municipalities.not_found")) : ranking(await load(`rankings/${chosen.ranking}_${year}`), code),
  ];
});
