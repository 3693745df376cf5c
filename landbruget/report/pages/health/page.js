import { lineChart } from "../../static/charts.js";
import { DATA, el, entry } from "../../static/dom.js";
import { amount, day, list, named, t } from "../../static/format.js";
import { notice, page } from "../../static/page.js";
import { choice, lead, longTable, note, numeric, stats } from "../../static/parts.js";

const { tables, failures, rejects, changes, total, sizes } = DATA;
const TONES = { fresh: "good", built: "good", static: "good", due: "warn", held: "warn", failed: "bad" };
const sum = (numbers) => numbers.reduce((all, each) => all + (each ?? 0), 0);
const english = (words, attributes) => el("span", { lang: "en", ...attributes }, words);
const section = (id, title, ...body) => el("section", { class: "card", id }, el("h2", {}, title), body);

const urgency = ({ state }) => ["good", undefined, "warn", "bad"].indexOf(TONES[state]);
const worstFirst = (rows) => rows.toSorted((a, b) => urgency(b) - urgency(a));

const standings = (rows, dated) => longTable([t("health.table"), t("health.state"), t("health.rows")], worstFirst(rows).map((row) => [
  [
    english(row.table.split(".")[1].replaceAll("_", " ")),
    row.fetched && el("span", { class: "note" }, `${dated} ${day(row.fetched)} · ${named("health.coverage", row.coverage)}`),
    row.note && english(row.note, { class: "note" }),
  ],
  el("span", { class: `badge ${TONES[row.state] ?? ""}` }, named("health.states", row.state)),
  row.rows ?? numeric("–"),
]), 12);

const sizeChart = (name, points) =>
  lineChart({ title: `${name}: ${points.slice(-10).map(([, rows]) => amount(rows)).join(", ")}`, series: [{ name, points }] });

page((view) => {
  const head = [el("h1", {}, t("pages.health")), lead(t("health.lead"))];
  const failed = Object.entries(failures).map(([name, count]) => (name === "file" ? t("health.files", { count }) : name));
  if (!Object.keys(sizes).length && !failed.length) return [head, notice(t("state.nothing"))];
  const [silver, gold] = ["silver.", "gold."].map((schema) => tables.filter((row) => row.table.startsWith(schema)));
  const isAbsent = (row) => row.state === "absent";
  const name = entry(sizes, view.table) ? view.table : t("health.all_tables");
  return [
    head,
    stats([
      {
        label: t("health.current"),
        value: t("health.of", { count: silver.filter(({ state }) => TONES[state] === "good").length, all: silver.length }),
        note: t("health.absent", { count: silver.filter(isAbsent).length }),
      },
      { label: t("health.source_rows"), value: sum(silver.map(({ rows }) => rows)) },
      { label: t("health.rejected"), value: sum(rejects.map(([, , rows]) => rows)) },
      { label: t("health.failures"), value: sum(Object.values(failures)) },
    ]),
    failed.length > 0 && notice(t("health.failed", { names: list(failed) })),
    el("div", { class: "pair" },
      section("sources", t("health.sources"), standings(silver, t("health.fetched"))),
      section("analyses", t("health.analyses"), standings(gold, t("health.oldest_input"))),
      section("changes", t("health.changes"),
        changes.length
          ? longTable(["table", "added", "removed", "changed"].map((each) => t(`health.${each}`)), changes.map((change) => [change.table, ...(change.counts ?? [null, null, null])]), 8)
          : note(t("health.unchanged")),
        DATA.new > 0 && note(t("health.new", { count: DATA.new }))),
      section("rejects", t("health.rejected"),
        rejects.length
          ? longTable([t("health.table"), t("health.rows")], rejects.map(([of, reason, rows]) => [[of, english(reason, { class: "note" })], rows]), 8)
          : note(t("health.no_rejects")))),
    section("sizes", t("health.over_time"),
      choice("table", t("health.table"), [["", t("health.all_tables")], ...Object.keys(sizes).map((each) => [each, each])], view.table),
      sizeChart(name, entry(sizes, view.table) ?? total)),
  ];
});
