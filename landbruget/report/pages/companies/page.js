import { address, byId, el, load, pageData, show } from "../../static/dom.js";
import { profile } from "./profile.js";
import { allFirms, matching, results, tally } from "./search.js";

const { starts, own, shared } = pageData();
const named = (names, values) => Object.fromEntries(names.map((name, place) => [name, values[place]]));

async function search() {
  const firms = await allFirms();
  const found = matching(firms, byId("query").value);
  show(byId("count"), tally(found, firms));
  show(byId("results"), results(found));
}

async function profileOf(cvr) {
  const file = starts.findLastIndex((start) => start <= cvr);
  const { sets, firms } = file < 0 ? { firms: {} } : await load(`data/companies/${file}.json`);
  if (!Object.hasOwn(firms, cvr)) return el("p", { class: "missing" }, "No source names a company with that number.");
  const facts = firms[cvr].facts.map(([set, ...values]) => ({ ...named(shared, sets[set]), ...named(own, values) }));
  return profile(firms[cvr], facts);
}

async function route() {
  const cvr = address().get("cvr");
  const view = cvr && (await profileOf(cvr));
  if (cvr !== address().get("cvr")) return;
  byId("finder").hidden = Boolean(cvr);
  byId("profile").hidden = !cvr;
  if (!cvr) return search();
  show(byId("profile"), el("a", { href: "#" }, "← All companies"), view);
  scrollTo(0, 0);
}

byId("query").addEventListener("input", search);
addEventListener("hashchange", route);
route();
