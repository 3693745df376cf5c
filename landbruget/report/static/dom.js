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

/** What the page's `prepare` gave as `data`. */
export const pageData = () => JSON.parse(byId("data").textContent);

export async function load(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} could not be loaded (${response.status}).`);
  return response.json();
}

/** What a page shows is kept after the # in its address, so that any view can be linked to. */
export const address = () => new URLSearchParams(location.hash.slice(1));

addEventListener("unhandledrejection", ({ reason }) => {
  document.querySelector("main").prepend(el("p", { class: "missing", role: "alert" }, `${reason.message} Reload the page.`));
});
