// A card is a chart, table or map with its source line, and a dialog for linking to, citing, embedding and downloading it.

import { SITE, el, show, unique } from "./dom.js";
import { LANGUAGE, day, list, named, t } from "./format.js";
import { currentView, hashOf, href } from "./page.js";

const FORMULA = /^(\s*[=+\-@]|[\t\r])/;

export const sourceName = (source) => named("sources", source);
export const publisher = (source) => named("publishers", SITE.publishers[source]);

/** Join credits, which are `{sources, fetched}`. The day is that of the oldest fetch. */
export const joined = (credits) => ({
  sources: unique(credits.flatMap(({ sources }) => sources)),
  fetched: credits.map(({ fetched }) => fetched).filter(Boolean).sort()[0],
});

/** The credit of a firm's figure or of a ranking. */
export const creditOf = ({ source, source_date: fetched }) => ({ sources: source.split(", ").filter(Boolean), fetched });

export function sourceLine({ sources, fetched }) {
  return sources.length ? t("card.source", { publishers: list(unique(sources.map(publisher))), day: day(fetched) }) : "";
}

/**
 * `id` names the card in an address, and `subject` is the firm or place that it is about. `rows` returns what to
 * download, with the headings first. `method` is the part of the methods page that explains it. A card with several
 * periods gives their `span` to be cited.
 */
export function card({ id, title, period, kind = "", ...about }, ...body) {
  const element = el("section", { class: `card ${kind}`, "data-card": id },
    el("header", {},
      about.subject && el("p", { class: "subject embedded-only" }, about.subject),
      el("h2", {}, title), period && el("p", { class: "note" }, period)),
    body);
  element.append(cardFoot({ id, title, period, ...about }, element));
  return element;
}

/** Cards, after a row of buttons that lead to them. Links would change the view, which is kept after the #. */
export function withContents(...given) {
  const cards = given.flat().filter(Boolean);
  function jump(to) {
    Object.assign(to, { tabIndex: -1 }).focus({ preventScroll: true });
    to.scrollIntoView();
  }
  const buttons = cards.map((each) => el("button", { click: () => jump(each) }, each.querySelector("h2").textContent));
  return [cards.length > 3 && el("nav", { class: "contents", "aria-label": t("card.contents") }, buttons), cards];
}

export function cardFoot(about, element) {
  const { id, title, credit, method } = about;
  return el("div", { class: "card-foot" },
    el("p", { class: "note source" }, sourceLine(credit), " ",
      method && SITE.files.methods && el("a", { href: `${href("methods")}#${method}` }, t("card.method")),
      el("span", { class: "embedded-only" }, " · "),
      el("a", { class: "embedded-only", href: addressOf(about) }, t("card.more", { site: t(`brand.${SITE.lake}`) }))),
    el("button", { id: `take-${id}`, class: "button take", "aria-label": `${t("card.take")}: ${title}`, click: () => offer(about, element) }, t("card.take")));
}

/** A card's `view` names the year and whatever else was left to a default, so that a citation outlasts newer data. */
const addressOf = ({ page, view }, embed) =>
  `${new URL(page ? href(page) : location.pathname, location.href)}${hashOf({ ...currentView(), ...view, embed })}`;

function citation(about) {
  const { title, subject, period, span, credit } = about;
  const sources = credit.sources.map((source) => `${sourceName(source)} (${publisher(source)})`);
  return [
    SITE.synthetic && `${t("frame.synthetic")}. ${t("frame.invented")}`,
    `${[subject, title, period ?? span].filter(Boolean).join(", ")}.`,
    SITE.limited_to && t("frame.limited", { areas: SITE.limited_to.replaceAll(" and ", ", ") }),
    sources.length > 0 && t("card.source", { publishers: list(sources), day: day(credit.fetched) }),
    t("card.calculated", { site: t(`brand.${SITE.lake}`), day: day(SITE.built) }),
    addressOf(about),
  ].filter(Boolean).join(" ");
}

/** A Danish spreadsheet expects decimal commas, and so semicolons between the cells. */
function spreadsheet(rows) {
  const [mark, separator] = LANGUAGE === "da" ? [",", ";"] : [".", ","];
  const cell = (value) => {
    if (typeof value === "number") return `${value}`.replace(".", mark);
    if (typeof value === "boolean") return t(value ? "value.yes" : "value.no");
    return value == null ? "" : `"${value.replace(FORMULA, "'$1").replaceAll('"', '""')}"`;
  };
  return new Blob([`\ufeff${rows.map((row) => row.map(cell).join(separator)).join("\r\n")}\r\n`], { type: "text/csv" });
}

function save(blob, name) {
  const url = URL.createObjectURL(blob);
  el("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

function copyable(id, label, text, lines) {
  const box = el("textarea", { id, readonly: true, rows: lines, focus: () => box.select() }, text);
  async function copy({ target }) {
    box.focus();
    // The clipboard is open only to pages with https. Elsewhere the text is left selected.
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    show(target, t(copied ? "card.copied" : "card.selected"));
  }
  return el("div", { class: "copyable" },
    el("label", { for: id }, label), el("button", { class: "plain", "aria-live": "polite", click: copy }, t("card.copy")), box);
}

function offer(about, element) {
  const { id, title, subject, rows } = about;
  const name = [subject, title].filter(Boolean).join(" ");
  // On a phone the card is taller than where it was measured, and then scrolls within its frame.
  const height = element ? Math.min(Math.ceil(element.offsetHeight / 20) * 20 + 100, 900) : 640;
  const frame = el("iframe", { src: addressOf(about, id), title: name, width: "100%", height, loading: "lazy", frameborder: 0 });
  function download() {
    const table = rows();
    const notes = [citation(about), t("card.empty_is_unknown"), ...(table[0].includes(t("columns.cvr")) ? [t("card.no_marketing")] : [])];
    save(spreadsheet([...table, [], ...notes.map((line) => [line])]), `${name.toLowerCase().replace(/[^\p{L}\d]+/gu, "-")}.csv`);
  }
  const dialog = el("dialog", { "aria-labelledby": "taking", close: () => dialog.remove(), click: ({ target }) => target === dialog && dialog.close() },
    el("div", {},
      el("h2", { id: "taking" }, title),
      el("button", { class: "close", "aria-label": t("state.close"), click: () => dialog.close() }, "×"),
      el("button", { class: "button primary", click: download }, t("card.download")),
      copyable("citation", t("card.citation"), citation(about), 6),
      copyable("address", t("card.link"), addressOf(about), 2),
      copyable("embedding", t("card.embed"), frame.outerHTML, 3)));
  document.body.append(dialog);
  dialog.showModal();
}
