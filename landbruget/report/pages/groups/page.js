import { card } from "../../static/card.js";
import { DATA, el, load } from "../../static/dom.js";
import { headlines, sections, yearChoice } from "../../static/facts.js";
import { amount, bounded, firmName, named, t } from "../../static/format.js";
import { href, link, notice, page } from "../../static/page.js";
import { controls, lead, longTable, note, numeric } from "../../static/parts.js";

const { year, credit } = DATA;
const HEADLINES = ["area_ha", "pig_animals", "cattle_animals", "support_dkk", "pesticide_load"];
const LISTED = 500;

function overview(listed, view) {
  const heads = [t("groups.group"), t("groups.firms"), named("figures", "area_ha")];
  const sheet = () => [[t("columns.cvr"), ...heads, t("columns.at_least"), t("columns.extract")], ...listed];
  return [
    el("h1", {}, t("pages.groups")),
    lead(t("groups.lead")),
    view.cvr && notice(t("groups.not_found")),
    !listed.length ? notice(t("groups.none")) : card({ id: "list", title: t("groups.largest"), period: `${year}`, credit, method: "owners", rows: sheet },
      note(t("groups.caveat")),
      listed.some((row) => row.at(-1)) && el("p", { class: "note caution" }, t("facts.extract_long")),
      longTable(heads, listed.slice(0, LISTED).map(([cvr, name, firms, value, least]) =>
        [link("groups", { cvr }, firmName(name, cvr)), firms, numeric(bounded({ value, at_least: least, unit: "ha" }))]), 25)),
  ];
}

function group({ name: own, advertising_protected: isProtected, facts, members }, view) {
  const name = t("groups.name", { name: firmName(own, view.cvr) });
  const years = [Number(view.year), year, members[0][0]];
  const shown = years.find((each) => members.some(([its]) => its === each));
  const rows = members.filter(([its]) => its === shown).map(([, ...rest]) => rest);
  const names = Object.fromEntries(rows.map(([cvr, firm]) => [cvr, firmName(firm, cvr)]));
  const sheet = () => [[t("columns.cvr"), t("columns.firm"), t("groups.parent"), t("columns.area")], ...rows];
  return [
    el("p", { class: "kicker" }, link("groups", {}, t("groups.all"))),
    el("h1", {}, name),
    lead(t("groups.caveat")),
    isProtected && notice(t("firm.protected")),
    controls(yearChoice(facts, view), el("a", { class: "button", href: href("companies", { cvr: view.cvr }) }, t("groups.head"))),
    headlines(facts, HEADLINES, view),
    card({ id: "firms", title: t("groups.members"), subject: name, period: t("groups.on", { year: shown }), credit, method: "owners", rows: sheet },
      longTable([t("columns.firm"), named("figures", "area_ha")], rows.map(([cvr, , parent, hectares]) => [
        [link("companies", { cvr }, names[cvr]), el("span", { class: "note" }, parent ? t("groups.owned_by", { name: names[parent] ?? firmName(null, parent) }) : t("groups.is_head"))],
        numeric(hectares == null ? "–" : amount(hectares, "ha")),
      ]), 10)),
    sections(facts, view, name),
  ];
}

page(async (view) => {
  const { heads, listed } = await load("groups/all");
  return heads.includes(view.cvr) ? group(await load(`groups/${view.cvr}`), view) : overview(listed, view);
}, "cvr");
