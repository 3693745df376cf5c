import { creditOf, withContents } from "../../static/card.js";
import { DATA, el, entry, load, record } from "../../static/dom.js";
import { headlines, sections, yearChoice } from "../../static/facts.js";
import { day, firmName, list, named, placeName, t } from "../../static/format.js";
import { href, link, notice, page, remember } from "../../static/page.js";
import { controls, lead, note } from "../../static/parts.js";
import { searchBox } from "../../static/search.js";
import { ownersCard } from "./owners.js";
import { supportCard } from "./support.js";

const HEADLINES = ["area_ha", "pig_animals", "cattle_animals", "pesticide_load_per_ha", "support_dkk", "employees", "profit"];

const finder = (view, problem) => [
  el("h1", {}, t("firm.title")),
  lead(t("firm.lead"), " ", link("groups", {}, t("firm.groups"))),
  problem && notice(problem),
  DATA.starts.length
    ? searchBox({ only: "firms", listsAll: true, query: view.q, onQuery: (q) => remember({ q, cvr: null }) })
    : notice(t("firm.none")),
];

async function loadFirm(cvr) {
  const file = DATA.starts.findLast((start) => start <= cvr);
  if (!file) return null;
  const [{ own, shared, values, sets, firms }, ranks, days] = await Promise.all([file, `${file}-ranks`, "days"].map((name) => load(`companies/${name}`)));
  const firm = entry(firms, cvr);
  const unpack = ([set, ...rest]) => ({ ...record(shared, sets[set].map((code) => values[code])), ...record(own, rest) });
  const completed = (fact) => {
    const [, , fetched] = days.find(([section, figures]) => section === fact.section && figures.includes(fact.figure));
    const rank = fact.is_extract ? null : entry(ranks, cvr)?.find(([ranking, year]) => ranking === fact.figure && year === fact.year);
    const [, , national_rank, national_ties, national_firms] = rank ?? [];
    return { ...fact, national_rank, national_ties, national_firms, ...creditOf({ ...fact, source_date: fetched[fact.year] ?? null }) };
  };
  return firm && { ...firm, facts: firm.facts.map(unpack).map(completed) };
}

/** What a group of figures leaves out as doubtful. */
function doubtsOf(firm, group) {
  const sources = group.filter((fact) => fact.note).flatMap((fact) => fact.sources);
  const doubts = firm.doubts.filter(({ year, source }) => year === group[0].year && sources.includes(DATA.origins[source]));
  const count = doubts.reduce((sum, { rows }) => sum + rows, 0);
  return count ? [t("firm.doubtful", { count, reasons: list(doubts.map(({ doubt_reason: reason }) => named("doubts", reason))) })] : [];
}

function profile(firm, view) {
  const { cvr, facts, municipality_code: code, advertising_protected: isProtected } = firm;
  const name = firmName(firm.name, cvr);
  const described = [firm.legal_form, firm.industry, firm.ended_on && t("firm.ended", { day: day(firm.ended_on) })];
  const located = [firm.name && `CVR ${cvr}`, firm.address, firm.status && t("firm.status", firm)];
  const mapped = facts.find((fact) => fact.figure === "fields" && (fact.value ?? fact.at_least) && (!view.year || `${fact.year}` === view.year));
  return [
    el("p", { class: "kicker" }, link("companies", {}, t("firm.all"))),
    el("h1", {}, name),
    lead(described.filter(Boolean).join(" · ")),
    note(located.filter(Boolean).join(" · "), code && [" · ", link("municipalities", { code }, t("firm.registered", { name: placeName(firm.municipality) ?? code }))]),
    firm.name == null && note(t(firm.in_register ? "firm.withheld" : "firm.not_fetched")),
    isProtected !== false && (isProtected ? notice(t("firm.protected")) : note(t("firm.protection_unknown"))),
    controls(
      yearChoice(facts, view),
      mapped && el("a", { class: "button", href: href("map", { cvr, year: mapped.year }) }, t("firm.on_map")),
      firm.groups.map(({ head, year }) => el("a", { class: "button", href: href("groups", { cvr: head }) }, t("firm.group", { year })))),
    headlines(facts, HEADLINES, view),
    withContents(
      sections(facts, view, name, (group) => doubtsOf(firm, group)),
      firm.support.length > 0 && supportCard(firm.support, name),
      (firm.owners.length > 0 || firm.personal_owners > 0) && ownersCard(firm, name)),
    note(t(facts.length ? "firm.absent_is_unknown" : "firm.no_figures")),
  ];
}

page(async (view) => {
  if (!view.cvr) return finder(view);
  const firm = await loadFirm(view.cvr);
  return firm ? profile(firm, view) : finder(view, t("firm.not_found"));
}, "cvr");
