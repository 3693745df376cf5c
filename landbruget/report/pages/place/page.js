import { card, joined } from "../../static/card.js";
import { hatching } from "../../static/compare.js";
import { DATA, byId, el, entry, grouped, svg } from "../../static/dom.js";
import { fieldFacts, fieldSheet, fieldsNear, mapOptions, measureIn, parsePoint, useBadge, withFirms } from "../../static/fields.js";
import { amount, sprayYear, t } from "../../static/format.js";
import { href, link, notice, page, remember } from "../../static/page.js";
import { choice, controls, lead, longTable, note, stats, swatch } from "../../static/parts.js";
import { locateButton, searchBox } from "../../static/search.js";

const { maps, names } = DATA;
const DISTANCES = [100, 250, 500, 1000, 2000];
const COLOURS = { sprayed: "#e8873a", unsprayed: "#7fc4d8", unknown: null };
const FIELDS_SHOWN = 15;
const metres = (distance) => amount(Math.round(distance), "m");

const start = () => [
  el("h1", {}, t("place.title")),
  lead(t("place.lead")),
  searchBox({ only: "places" }),
  el("p", { class: "actions" }, locateButton(), el("a", { class: "button", href: href("map") }, t("place.pick"))),
  note(t("place.private")),
];

/** The fields round the place, with north up. Those beyond the distance are faint. */
function sketch(fields, within) {
  const reach = within * 1.15;
  const shape = (field) => svg("path", {
    d: field.rings.map((ring) => `M${ring.map(([x, y]) => `${x.toFixed(1)},${(-y).toFixed(1)}`).join(" ")}z`).join(""),
    ...(field.distance > within ? { class: "beyond" } : { fill: COLOURS[field.use] ?? "url(#hatching)", id: `shape-${field.id}`, click: () => open(field) }),
  }, svg("title", {}, `${field.crop_name}, ${metres(field.distance)}`));
  return svg("svg", { class: "around", viewBox: `${-reach} ${-reach} ${2 * reach} ${2 * reach}`, role: "img", "aria-label": t("place.sketch") },
    hatching(within / 28),
    fields.toReversed().map(shape),
    svg("circle", { class: "reach", r: within }),
    svg("circle", { class: "here", r: within / 36 }));
}

function open({ id }) {
  const item = byId(`field-${id}`);
  if (!item) return;
  Object.assign(item, { hidden: false, open: true }).scrollIntoView({ block: "center" });
}

function fieldList(fields, map, chosen) {
  const items = fields.map((field, place) => {
    function toggle({ target }) {
      if (target.open && !target.children[1]) {
        const onMap = link("map", { year: map.name, by: "load", field: field.id, point: `${field.corner}` }, t("place.field_on_map"));
        target.append(fieldFacts(field, map, entry(names, field.municipality)), el("p", {}, onMap));
      }
      byId(`shape-${field.id}`)?.classList.toggle("chosen", target.open);
      remember({ field: target.parentElement?.querySelector("[open]")?.dataset.field });
    }
    const isChosen = field.id === chosen;
    return el("details", { id: `field-${field.id}`, "data-field": field.id, name: "field", open: isChosen, hidden: place >= FIELDS_SHOWN && !isChosen, toggle },
      el("summary", {},
        el("span", { class: "distance" }, metres(field.distance)),
        el("span", {}, el("b", {}, field.crop_name), el("span", { class: "note" }, [amount(field.area_ha, "ha"), field.firm].filter(Boolean).join(" · "))),
        useBadge(field)));
  });
  function reveal({ target }) {
    for (const item of items) item.hidden = false;
    items[FIELDS_SHOWN].firstChild.focus();
    target.remove();
  }
  return [
    el("div", { class: "fields" }, items),
    items.length > FIELDS_SHOWN && el("button", { class: "button more", click: reveal }, t("state.show_all", { count: items.length })),
  ];
}

function products(fields, about) {
  const uses = fields.flatMap((field) => field.uses.map((use) => ({ ...use, field })));
  const rows = grouped(uses, ({ product }) => product)
    .map((alike) => [alike[0].name, new Set(alike.map(({ field }) => field)).size, Math.round(alike[0].field.distance)])
    .sort((a, b) => b[1] - a[1] || a[2] - b[2]);
  const heads = [t("place.product"), t("place.on_fields"), t("place.nearest_m")];
  return rows.length > 0 && card({ ...about, id: "products", title: t("place.products"), rows: () => [heads, ...rows] },
    note(t("place.products_note")), longTable(heads, rows, 8));
}

async function draw(view) {
  const point = parsePoint(view.point);
  if (!maps.length) return [el("h1", {}, t("place.title")), notice(t("state.no_fields"))];
  if (!point) return start();
  const map = maps.find(({ name }) => name === view.year) ?? maps.find((each) => measureIn(each, "load").known) ?? maps[0];
  const within = DISTANCES.find((each) => `${each}` === view.within) ?? 500;
  const around = await fieldsNear(map, point, within * 1.63);
  const fields = await withFirms(around.filter(({ distance }) => distance <= within));
  const having = (use) => fields.filter((field) => field.use === use);
  const name = view.name ?? t("place.chosen");
  const subject = t("place.subject", { name, distance: metres(within) });
  const credit = joined(["crop", "load"].map((each) => measureIn(map, each).credit));
  const period = t("place.period", { year: map.year, period: sprayYear(map.year) });
  const about = { subject, credit, period, method: "near", view: { year: map.name, within }, rows: () => fieldSheet(fields, map) };
  const [nearest] = having("sprayed");
  const count = (use) => ({ label: t(`place.count.${use}`), value: having(use).length });
  const at = `${(14 - Math.log2(within / 500)).toFixed(1)}/${point[1]}/${point[0]}`;
  return [
    el("p", { class: "kicker" }, link("place", {}, t("place.another"))),
    el("h1", {}, name),
    controls(
      choice("within", t("place.within"), DISTANCES.map((each) => [each, metres(each)]), within),
      choice("year", t("facts.year"), mapOptions(maps), map.name, { field: null }),
      el("a", { class: "button", href: href("map", { year: map.name, by: "load", point: view.point, name: view.name, at }) }, t("place.on_map"))),
    el("p", { class: "answer" }, t(`place.${map.by_others ? "found_by_others" : fields.length ? "found" : "none"}`, { count: fields.length, distance: metres(within), year: map.year })),
    !fields.length && within < DISTANCES.at(-1) && el("p", {}, t("place.farther")),
    !map.complete && notice(t("place.incomplete")),
    map.by_others && notice(t("field.by_others")),
    fields.length > 0 && !measureIn(map, "load").known && notice(t("field.status.no_journals")),
    fields.length > 0 && [
      measureIn(map, "load").known && stats([
        count("sprayed"),
        ...(map.by_others ? [] : [count("unsprayed"), count("unknown")]),
        nearest && { label: t("place.nearest"), value: Math.round(nearest.distance), unit: "m" },
      ]),
      el("div", { class: "pair" },
        el("div", {},
          card({ ...about, id: "sketch", title: t("place.sketch") },
            sketch(around, within),
            el("ul", { class: "key" }, Object.entries(COLOURS).map(([use, colour]) => el("li", {}, swatch(colour), t(`field.use.${use}`)))),
            note(t("place.circle", { distance: metres(within) }), " ", t("place.caveat"), " ", map.placed_share != null && t("field.placed", { share: amount(100 * map.placed_share, "%") }))),
          products(fields, about)),
        card({ ...about, id: "fields", title: t("place.fields") }, fieldList(fields, map, view.field))),
    ],
  ];
}

page(draw, "point");
