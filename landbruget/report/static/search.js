// One search box for municipalities, towns, schools and firms, which are found in the site's own files, and for addresses.

import { addressPoint, findAddresses } from "./addresses.js";
import { SITE, el, load, once, show } from "./dom.js";
import { firmName, placeName, t } from "./format.js";
import { failure, href } from "./page.js";

const [FIRST_HITS, MORE_HITS] = [8, 100];
const ADDRESS_DELAY_MS = 300;

/** Søndergård, Soendergaard and Sondergaard all become the same. */
const fold = (text) => text.toLowerCase().replaceAll("æ", "ae").replaceAll("ø", "o").normalize("NFD")
  .replace(/[\u0300-\u036f]/g, "").replaceAll("oe", "o").replaceAll("aa", "a");

/** Folding one long text is far quicker than folding each. */
const foldAll = (texts) => fold(texts.join("\0")).split("\0");

const places = () => once("search places", async () => {
  const rows = await load("places/all");
  const kinds = Object.fromEntries([...new Set(rows.map(([kind]) => kind))].map((kind) => [kind, t(`kinds.${kind}`)]));
  return {
    texts: foldAll(rows.map(([kind, name, where]) => `${name ?? ""} ${kinds[kind]} ${where ?? ""}`)),
    hit(place) {
      const [kind, name, where, key] = rows[place];
      const label = name ?? (where ? t("search.unnamed", { kind: kinds[kind], where }) : kinds[kind]);
      const detail = [kinds[kind], name && where].filter(Boolean).join(" · ");
      return { label, detail, ...(kind === "municipality" ? { code: key } : { point: key, kind }) };
    },
  };
});

const firms = () => once("search firms", async () => {
  const { numbers, names, registered, municipalities } = await load("firms/all");
  return {
    texts: foldAll(names),
    numbers,
    hit: (place) => ({
      label: firmName(names[place], numbers[place]),
      detail: [t("kinds.firm"), names[place] && `CVR ${numbers[place]}`, placeName(municipalities[registered[place]])].filter(Boolean).join(" · "),
      cvr: numbers[place],
    }),
  };
});

function hasAll(text, words) {
  for (const word of words) if (!text.includes(word)) return false;
  return true;
}

/** The places in an index that hold every word. Those that start with the query come first. */
function matches({ texts, numbers }, query) {
  const digits = query.replace(/^\s*(cvr|se)?[\s.:-]*(nr|nummer|no|number)?[\s.:-]*(dk)?/i, "").replace(/[\s.-]/g, "");
  const isNumber = numbers && /^\d{4,8}$/.test(digits);
  const words = fold(query).split(/[\s,]+/).filter(Boolean);
  const [whole, [first = "", ...others], leading, rest] = [words.join(" "), words, [], []];
  for (let place = 0; place < texts.length; place++) {
    const text = texts[place];
    if (isNumber && numbers[place].startsWith(digits)) leading.push(place);
    else if (text.includes(first) && hasAll(text, others)) (text.startsWith(whole) ? leading : rest).push(place);
  }
  return leading.concat(rest);
}

/** Degrees in either order, since no Danish latitude is also a Danish longitude. */
function coordinates(query) {
  const [lon, lat] = (query.match(/^\s*(\d+\.\d+)[\s,;]+(\d+\.\d+)\s*$/)?.slice(1) ?? []).map(Number).sort((a, b) => a - b);
  return lon > 7 && lon < 16 && lat > 54 && lat < 58 ? [{ label: query.trim(), detail: t("kinds.point"), point: `${lon},${lat}` }] : [];
}

function pageOf({ code, cvr, point, label, kind }) {
  if (point) return href("place", { point, name: label, within: kind === "town" ? 2000 : null });
  return code ? href("municipalities", { code }) : href("companies", { cvr });
}

/**
 * `only` limits it to `places` or `firms`. `addressOf` returns where a hit leads, and `onQuery` is told what is typed.
 * With `listsAll` an empty box lists everything.
 */
export function searchBox({ only, query = "", listsAll = false, addressOf = pageOf, onQuery = () => {} } = {}) {
  const indexes = { places: [places], firms: [firms] }[only] ?? [places, firms];
  const asksAddresses = SITE.addresses && only !== "firms";
  const words = t(`search.${only ?? "all"}${asksAddresses ? "_and_addresses" : ""}`);
  const [status, results] = [el("p", { class: "note", role: "status" }), el("ul", { class: "hits" })];
  const input = el("input", {
    ...{ type: "search", id: "search", value: query, placeholder: words, "aria-label": words, autocomplete: "off", spellcheck: "false" },
    input: () => (onQuery(input.value), search()),
    // The indexes start loading while the reader types.
    focus: () => indexes.forEach((index) => index().catch(() => {})),
  });
  let turn = 0;

  async function follow(event, hit) {
    event.preventDefault();
    if (hit.address) {
      try {
        hit.point = await addressPoint(hit.address);
      } catch (error) {
        return show(status, failure(error, search, t("search.addresses_failed")));
      }
    }
    input.value = hit.point || hit.code || hit.cvr ? "" : `${hit.label} `;
    if (!input.value) location.href = addressOf(hit);
    else input.focus();
    search();
  }

  function row(hit) {
    const parts = [el("b", {}, hit.label), el("span", { class: "note" }, hit.detail)];
    const isLink = hit.point || hit.code || hit.cvr;
    const click = (event) => (isLink && (listsAll || event.ctrlKey || event.metaKey) ? null : follow(event, hit));
    return el("li", {}, isLink ? el("a", { href: addressOf(hit), click }, parts) : el("button", { click }, parts));
  }

  function search() {
    const [mine, asked] = [++turn, input.value.trim()];
    if (!asked && !listsAll) return [status, results].forEach((part) => show(part));
    const parts = indexes.map((index) => index().then((loaded) => ({ hit: loaded.hit, found: matches(loaded, asked) })));
    const plain = (hits) => ({ found: hits, hit: (hit) => hit });
    const answers = [plain(only === "firms" ? [] : coordinates(asked))];
    if (asksAddresses && asked.length >= 3) {
      const later = new Promise((go) => setTimeout(go, ADDRESS_DELAY_MS));
      parts.push(later.then(async () => plain(mine === turn ? await findAddresses(asked) : [])));
    }
    let [waiting, failed, limit] = [parts.length, null, listsAll ? 25 : FIRST_HITS];
    function draw() {
      if (mine !== turn) return;
      const count = answers.reduce((sum, answer) => sum + answer.found.length, 0);
      // Each kind gets its share of the first hits, so that many schools cannot hide every firm.
      const share = Math.ceil(limit / answers.filter((answer) => answer.found.length).length);
      const hits = answers.flatMap(({ found, hit }) => found.slice(0, count <= limit ? limit : share).map(hit));
      const more = () => ((limit += MORE_HITS), draw(), results.children[hits.length]?.firstChild.focus());
      show(results, hits.map(row), hits.length < count && el("li", {}, el("button", { class: "more", click: more }, t("search.more"))));
      const summary = count ? t("search.hits", { count }) : waiting ? t("search.searching") : t(only === "places" ? "search.no_places" : "search.nothing");
      show(status, (count > 0 || !failed) && summary, failed);
    }
    show(status, t("search.searching"));
    parts.forEach((part, place) => part
      .then((answer) => (answers[place + 1] = answer))
      .catch((error) => (failed = failure(error, search, place === indexes.length ? t("search.addresses_failed") : undefined)))
      .then(() => (waiting--, draw())));
  }

  function keydown(event) {
    const stops = [input, ...results.querySelectorAll("a, button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    // Among several hits the reader must choose, since the first may only sound like what was typed.
    else if (event.key === "Enter" && event.target === input) stops[1]?.[stops.length === 2 ? "click" : "focus"]();
    else return;
    event.preventDefault();
  }

  if (query || listsAll) search();
  return el("div", { class: "search", role: "search", keydown }, input, el("div", { class: "found" }, status, results));
}

/** A button that opens the page of the place where the reader is. */
export function locateButton() {
  const status = el("span", { class: "note", role: "status" });
  function click() {
    show(status, t("search.locating"));
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => (location.href = href("place", { point: `${coords.longitude.toFixed(5)},${coords.latitude.toFixed(5)}` })),
      () => show(status, t("search.not_located")),
      { enableHighAccuracy: true, timeout: 15_000 });
  }
  return isSecureContext && [el("button", { class: "button", click }, t("search.locate")), status];
}
