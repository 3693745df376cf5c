// A firm's public support, by year and scheme.

import { card, sourceName } from "../../static/card.js";
import { DATA, el } from "../../static/dom.js";
import { amount, bounded, named, t } from "../../static/format.js";
import { longTable, note, numeric } from "../../static/parts.js";

export function supportCard(support, subject) {
  const rows = support.toSorted((a, b) => (b.year ?? 0) - (a.year ?? 0) || b.paid_dkk_at_least - a.paid_dkk_at_least);
  const [year, origin] = [(row) => `${row.year ?? t("support.undated")}`, (row) => sourceName(DATA.origins[row.source])];
  const scheme = (row) => named("support.schemes", row.scheme);
  const sheet = () => [
    [t("columns.year"), t("support.scheme"), t("columns.source"), t("support.granted"), t("support.paid"), t("columns.at_least"), t("support.has_eu_list")],
    ...rows.map((row) => [year(row), scheme(row), origin(row), row.granted_dkk, row.paid_dkk, row.paid_dkk_at_least, row.has_eu_list]),
  ];
  const lacking = rows.some((row) => row.year && !row.has_eu_list);
  return card({ id: "support", title: t("support.title"), subject, credit: DATA.support, method: "support", rows: sheet },
    note(t("support.note")),
    longTable([t("support.scheme"), t("support.paid")], rows.map((row) => [
      [scheme(row), el("span", { class: "note" }, `${year(row)}${row.year && !row.has_eu_list ? "*" : ""} · ${origin(row)}`)],
      numeric(
        bounded({ value: row.paid_dkk, at_least: row.paid_dkk_at_least, unit: "DKK" }),
        row.granted_dkk != null && el("span", { class: "note" }, t("support.of_granted", { words: amount(row.granted_dkk, "DKK") }))),
    ]), 8),
    lacking && el("p", { class: "note caution" }, `* ${t("support.lacks_eu_list")}`));
}
