import { el, load } from "../../static/dom.js";
import { amount, companyLink, companyName, number } from "../../static/format.js";

const SHOWN = 30;
const SPELLINGS = { æ: "ae", ø: "oe", å: "aa" };

/** "Søndergård", "soendergaard" and "SØNDERGAARD" are the same to a search. */
const folded = (text) =>
  text.normalize("NFC").toLowerCase().replace(/[æøå]/g, (letter) => SPELLINGS[letter]).normalize("NFD").replace(/\p{M}/gu, "");

let loading;

/** Every firm, largest first. It is fetched once, and only when somebody searches. */
export function allFirms() {
  loading ??= load("data/companies/index.json").then((rows) => rows.map(([cvr, name, municipality, area, year, isExtract]) =>
    ({ cvr, name, municipality, area, year, isExtract, text: folded(`${cvr} ${name ?? ""} ${municipality ?? ""}`) })));
  return loading;
}

export function matching(firms, query) {
  const digits = query.match(/^\s*(?:cvr|dk)?[\s:-]*(\d[\d\s]*)$/i)?.[1].replace(/\s/g, "");
  const words = digits ? [digits] : folded(query).split(/\s+/).filter(Boolean);
  return firms.filter(({ text }) => words.every((word) => text.includes(word)));
}

export function tally(found, firms) {
  if (!found.length) return "No company matches. Try its CVR number, since the name may be withheld.";
  const among = found.length < firms.length ? ` of ${number(firms.length)}` : "";
  return `${number(found.length)}${among} companies${found.length > SHOWN ? `; these are the ${SHOWN} with the most land` : ""}.`;
}

export function results(found) {
  const row = ({ cvr, name, municipality, area, year, isExtract }) => el("tr", {},
    el("th", {}, companyLink(cvr, companyName(name, cvr))),
    el("td", {}, amount(municipality)),
    el("td", { class: "number" }, isExtract && "at least ", amount(area, "ha"), year && el("span", { class: "note wide-only" }, ` in ${year}`)));
  return found.length > 0 && el("div", { class: "card scroll" }, el("table", {},
    el("thead", {}, el("tr", {}, el("th", {}, "Company"), el("th", {}, "Registered in"), el("th", { class: "number" }, "Farmed area"))),
    el("tbody", {}, found.slice(0, SHOWN).map(row))));
}
