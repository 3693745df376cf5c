import { card, withContents } from "../../static/card.js";
import { comparison, comparisonCard, sketchMap } from "../../static/compare.js";
import { DATA, el, entry, load } from "../../static/dom.js";
import { headlines, sections, yearChoice } from "../../static/facts.js";
import { alphabetical, amount, bounded, firmName, named, sprayYear, t } from "../../static/format.js";
import { href, link, notice, page } from "../../static/page.js";
import { choice, controls, lead, longTable, note, numeric, table } from "../../static/parts.js";

const { names, mapped, bounds } = DATA;
const HEADLINES = ["farmed_ha", "farmed_percent", "companies", "estimated_load_per_ha", "organic_ha"];
const options = Object.entries(names).sort(([, a], [, b]) => alphabetical(a, b));

async function overview(view) {
  const found = await comparison(view);
  return [
    el("h1", {}, t("municipalities.title")),
    lead(t("municipalities.lead")),
    !options.length && notice(t("municipalities.none")),
    view.code && notice(t("municipalities.not_found")),
    options.length > 0 && controls(
      choice("code", t("municipalities.go_to"), [["", t("municipalities.choose")], ...options], "", { by: null, year: null }),
      found && choice("by", t("municipalities.compare"), Object.keys(mapped).map((name) => [name, named("figures", name)]), found.figure),
      found && choice("year", t("facts.year"), mapped[found.figure].map((year) => [year, year]), found.year)),
    found && comparisonCard(found, longTable([t("kinds.municipality"), named("figures", found.figure)],
      found.rows.map((row) => [link("municipalities", { code: row.code }, row.name), numeric(bounded(row))]), 14)),
  ];
}

function firmsCard({ rows, year, share_without_cvr: unnamed, is_extract: isExtract, ...credit }, subject) {
  const sheet = () => [[t("columns.cvr"), t("columns.firm"), t("columns.area")], ...rows];
  return card({ id: "firms", title: t("municipalities.firms"), subject, period: `${year}`, credit, method: "fields", rows: sheet },
    isExtract && el("p", { class: "note caution" }, t("facts.extract_long")),
    table([t("columns.firm"), t("municipalities.land_here")],
      rows.map(([cvr, name, hectares]) => [link("companies", { cvr }, firmName(name, cvr)), numeric(amount(hectares, "ha"))])),
    unnamed > 0 && note(t("municipalities.without_cvr", { share: amount(100 * unnamed, "%") })));
}

function sitesCard({ rows, year, ...credit }, subject) {
  const heads = ["site", "nearest", "sprayed", "unknown"].map((name) => t(`municipalities.sites.${name}`));
  const label = (kind, where) => (where ? t("search.unnamed", { kind: t(`kinds.${kind}`), where }) : t(`kinds.${kind}`));
  const sheet = () => [[...heads, t("kinds.point")], ...rows.map(([kind, town, point, ...counts]) => [label(kind, town), ...counts, point])];
  return card({ id: "sites", title: t("municipalities.sites.title"), subject, period: sprayYear(year), credit, method: "near", rows: sheet },
    note(t("municipalities.sites.note")),
    longTable(heads, rows.map(([kind, town, point, nearest, sprayed, unknown]) => [
      link("place", { point, name: label(kind, town), year }, label(kind, town)),
      nearest == null ? numeric("–") : Math.round(nearest), sprayed, unknown,
    ]), 8));
}

async function municipality(view) {
  const { code } = view;
  const [{ facts, firms, sites }, sketch] = await Promise.all([load(`municipalities/${code}`), load("land/sketch")]);
  const name = names[code];
  const paint = (other) => [other === code ? "#24553f" : "#dcd8cb", names[other]];
  return [
    el("div", { class: "heading" },
      el("div", {},
        el("p", { class: "kicker" }, link("municipalities", {}, t("municipalities.all"))),
        el("h1", {}, name)),
      sketchMap(sketch, t("municipalities.where", { name }), paint),
      lead(t("municipalities.about"))),
    controls(
      yearChoice(facts, view),
      el("a", { class: "button", href: href("map", { bounds: `${bounds[code].map((edge) => edge.toFixed(3))}` }) }, t("municipalities.on_map")),
      el("a", { class: "button", href: href("rankings", { municipality: code }) }, t("pages.rankings"))),
    facts.length ? headlines(facts, HEADLINES, view) : notice(t("municipalities.no_figures")),
    withContents(sections(facts, view, name), firms && firmsCard(firms, name), sites && sitesCard(sites, name)),
  ];
}

page((view) => (entry(names, view.code) ? municipality(view) : overview(view)), "code");
