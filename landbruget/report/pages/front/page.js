import { sourceLine, sourceName } from "../../static/card.js";
import { comparison, comparisonCard } from "../../static/compare.js";
import { DATA, byId, el, show } from "../../static/dom.js";
import { cropName, measureIn } from "../../static/fields.js";
import { amount, day, sprayYear, t } from "../../static/format.js";
import { currentView, failure, href, link, notice } from "../../static/page.js";
import { lead, note, numeric, stats, table } from "../../static/parts.js";
import { locateButton, searchBox } from "../../static/search.js";

const { newest, firms, fresh } = DATA;
const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

function country() {
  const crop = measureIn(newest, "crop");
  const hectares = total([...crop.areas_ha, crop.unknown_ha]);
  const year = `${newest.year}`;
  return el("section", {},
    el("h2", {}, t(newest.complete ? "front.country" : "front.extract")),
    stats([
      { label: t("front.fields"), value: newest.fields, note: year },
      { label: t("front.farmed"), value: Math.round(hectares), unit: "ha", note: year },
      crop.crops.length > 0 &&
        { label: t("front.main_crop"), value: cropName(...crop.crops[0]), note: t("front.of_the_area", { share: amount((100 * crop.areas_ha[0]) / hectares, "%"), year }) },
      { label: t("front.firms"), value: firms, note: t("front.firms_note") },
    ]),
    note(sourceLine(crop.credit)));
}

const doors = () => el("ul", { class: "doors" }, ["map", "municipalities", "companies", "rankings"].map((name) =>
  el("li", {}, link(name, {}, el("b", {}, t(`front.doors.${name}.title`)), el("span", {}, t(`front.doors.${name}.text`))))));

const freshness = () => el("section", { class: "card" },
  el("h2", {}, t("front.fresh")),
  note(t("front.fresh_note")),
  table([t("columns.source"), t("columns.fetched")], fresh.map(({ source, fetched, year, plan_year: planYear }) => [
    [sourceName(source), (planYear ?? year) && el("span", { class: "note" }, `${t("front.newest")}: ${planYear ? sprayYear(planYear + 1) : year}`)],
    numeric(day(fetched)),
  ])),
  note(link("health", {}, t("front.all_sources"))));

const about = () => el("section", { class: "card prose" },
  el("h2", {}, t("front.about")),
  t("front.about_text").split("\n").map((paragraph) => el("p", {}, paragraph)),
  el("p", {}, link("methods", {}, t("front.methods"))));

const picture = el("div", { class: "picture" });

async function drawPicture() {
  try {
    const found = await comparison({});
    show(picture, found && comparisonCard(found));
  } catch (error) {
    show(picture, failure(error, drawPicture));
  }
}

// The map was once the front page, and its links still lead to it.
if (["by", "at", "cvr", "year"].some((name) => name in currentView())) location.replace(href("map", currentView()));

show(byId("view"),
  el("div", { class: "hero" },
    el("div", {},
      el("h1", {}, t("front.title")),
      lead(t("front.lead")),
      searchBox(),
      el("p", { class: "actions" }, locateButton(), el("a", { class: "button", href: href("map") }, t("front.open_map"))),
      newest ? country() : !fresh.length && notice(t("state.nothing"))),
    picture),
  doors(),
  el("div", { class: "pair" }, about(), fresh.length > 0 && freshness()));
drawPicture();
