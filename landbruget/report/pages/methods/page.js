import { publisher, sourceName } from "../../static/card.js";
import { DATA, byId, el, show } from "../../static/dom.js";
import { alphabetical, day, named, t } from "../../static/format.js";
import { table } from "../../static/parts.js";

const sources = DATA.sources.toSorted((a, b) => alphabetical(sourceName(a.name), sourceName(b.name)));

show(byId("view"), table([t("columns.source"), t("columns.licence"), t("columns.fetched")], sources.map(({ name, licence, fetched }) =>
  [[sourceName(name), el("span", { class: "note" }, publisher(name))], named("licences", licence), day(fetched)])));
