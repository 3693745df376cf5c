// Elements are made here and nowhere else. A string always becomes text, so data can never be markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return show(element, children);
}

/** An HTML element. An attribute that is a function listens to the event of that name. */
export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace what an element holds. Lists are flattened, and null and false are left out. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const byId = (id) => document.getElementById(id);

/** What the page's `prepare` returned, and what every page knows about the site. */
export const [DATA, SITE] = ["data", "site"].map((id) => JSON.parse(byId(id).textContent));

const asked = new Map();

/** Return the answer to the first `ask` with this key. A failure is forgotten, so that it can be tried again. */
export function once(key, ask) {
  if (!asked.has(key)) asked.set(key, ask().catch((error) => (asked.delete(key), Promise.reject(error))));
  return asked.get(key);
}

export async function request(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}

/** Load a JSON file from the site's `data` folder. */
export const load = (path) => once(path, async () => (await request(`data/${path}.json`)).json());

/** Load a script or stylesheet from `libraries`. They are large, so a page shows its text without waiting for them. */
export const library = (file) => once(file, () => new Promise((loaded, failed) => {
  const [path, events] = [`libraries/${file}`, { load: loaded, error: () => failed(new Error(file)) }];
  document.head.prepend(file.endsWith(".css") ? el("link", { rel: "stylesheet", href: path, ...events }) : el("script", { src: path, ...events }));
}));

/** The items in lists, one for each key, in the order in which the keys first appear. */
export function grouped(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return [...groups.values()];
}

export const unique = (items) => [...new Set(items)];

/** A table's own entry. Keys come from the address, so `constructor` must not find anything. */
export const entry = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/** A row of values as an object. */
export const record = (names, values) => Object.fromEntries(names.map((name, place) => [name, values[place]]));
