// The firms that own a firm, or have owned it. Persons are only counted.

import { card } from "../../static/card.js";
import { DATA, el } from "../../static/dom.js";
import { LOCALE, day, firmName, t, withUnit } from "../../static/format.js";
import { link } from "../../static/page.js";
import { note, table } from "../../static/parts.js";

/** A band is written like `66.67-89.99%`. */
const band = (text) => text && withUnit(text.match(/[\d.]+/g).map((end) => Number(end).toLocaleString(LOCALE)).join("–"), "%");

const period = ({ owned_from: from, owned_to: to }) =>
  [from && t("owners.from", { day: day(from) }), to && t("owners.to", { day: day(to) })].filter(Boolean).join(" ");

export function ownersCard({ owners, personal_owners: persons }, subject) {
  const rows = owners.toSorted((a, b) => (b.owned_to ?? "9").localeCompare(a.owned_to ?? "9"));
  const heads = ["owner", "capital", "votes"].map((name) => t(`owners.${name}`));
  const sheet = () => [
    [t("columns.cvr"), ...heads, t("columns.period")],
    ...rows.map((row) => [row.owner_cvr, row.owner_name, band(row.capital_band), band(row.votes_band), period(row)]),
  ];
  return card({ id: "owners", title: t("owners.title"), subject, credit: DATA.register, method: "owners", rows: sheet },
    note(t("owners.note"), " ", persons > 0 && t("owners.persons", { count: persons })),
    rows.length > 0 && table(heads, rows.map((row) => [
      [link("companies", { cvr: row.owner_cvr }, firmName(row.owner_name, row.owner_cvr)), el("span", { class: "note" }, period(row))],
      band(row.capital_band), band(row.votes_band),
    ])));
}
