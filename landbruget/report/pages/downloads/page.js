import { DATA, el } from "../../static/dom.js";
import { LOCALE, t } from "../../static/format.js";
import { href, notice, page } from "../../static/page.js";
import { lead, note } from "../../static/parts.js";

function size(bytes) {
  const [unit, value] = bytes < 1e6 ? ["kilobyte", bytes / 1e3] : ["megabyte", bytes / 1e6];
  return new Intl.NumberFormat(LOCALE, { style: "unit", unit, maximumSignificantDigits: 2 }).format(value);
}

const offer = ({ name, file, rows, bytes }) => el("section", { class: "card" },
  el("h2", {}, t(`downloads.tables.${name}.title`)),
  el("p", {}, t(`downloads.tables.${name}.text`)),
  el("a", { class: "button", href: `data/${file}`, download: "" }, `${file.split("/")[1]}`),
  note(`${t("downloads.rows", { count: rows })} · ${size(bytes)}`));

page(() => [
  el("h1", {}, t("downloads.title")),
  lead(t("downloads.lead")),
  DATA.files.length ? el("div", { class: "pair even" }, DATA.files.map(offer)) : notice(t("state.nothing")),
  el("p", {}, t("downloads.terms"), " ", el("a", { href: `${href("methods")}#sources` }, t("downloads.licences"))),
]);
