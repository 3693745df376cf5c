// What every page does. Its view is kept after the # in its address, so that links, back and forward all restore it.

import { SITE, byId, el, show } from "./dom.js";
import { day, t } from "./format.js";

const TITLE = document.title;

export const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function hashOf(view) {
  const given = Object.entries(view).filter(([, value]) => value != null && value !== "");
  return given.length ? `#${new URLSearchParams(given)}`.replaceAll("%2C", ",").replaceAll("%2F", "/") : "";
}

/** The address of a page of this site, in the same language. */
export const href = (page, view = {}) => SITE.files[page] + hashOf(view);

export const link = (page, view, ...children) => el("a", { href: href(page, view) }, children);

/** Change parts of the view, as a step that the back button undoes. */
export function go(changes) {
  history.pushState(null, "", hashOf({ ...currentView(), ...changes }) || location.pathname);
  dispatchEvent(new Event("hashchange"));
}

/** Record a change that is already on the screen. */
export function remember(changes) {
  history.replaceState(null, "", hashOf({ ...currentView(), ...changes }) || location.pathname);
  followView();
}

export const notice = (...children) => el("p", { class: "notice" }, children);

/** Says that something could not be loaded, so that it is not taken for nothing. */
export function failure(error, retry, text = t("state.failed")) {
  console.warn(error);
  return el("p", { class: "notice failure", role: "alert" }, text, " ", el("button", { class: "plain", click: retry }, t("state.retry")));
}

/**
 * Show what `draw` returns for each view. `subject` names the parts of a view that make it another page to the reader,
 * which then starts at its top.
 */
export function page(draw, ...subject) {
  const holder = byId("view");
  let [turn, shown] = [0, null];
  async function route() {
    const [mine, view] = [++turn, currentView()];
    holder.setAttribute("aria-busy", "true");
    const content = await (async () => draw(view))().catch((error) => [el("h1", {}, t("state.failed_title")), failure(error, route)]);
    if (mine !== turn) return;
    const [focused, about] = [document.activeElement?.id, `${subject.map((name) => view[name])}`];
    show(holder, content).removeAttribute("aria-busy");
    const embedded = view.embed && holder.querySelector(`[data-card="${CSS.escape(view.embed)}"]`);
    document.title = [subject.some((name) => view[name]) && holder.querySelector("h1")?.textContent, TITLE].filter(Boolean).join(" · ");
    if (embedded) show(holder, embedded);
    if (shown != null && shown !== about) {
      document.querySelector("main").focus({ preventScroll: true });
      scrollTo(0, 0);
    } else if (focused) byId(focused)?.focus({ preventScroll: true });
    shown = about;
  }
  addEventListener("hashchange", route);
  route();
}

function followView() {
  if (byId("language")) byId("language").hash = location.hash;
  document.body.classList.toggle("embedded", "embed" in currentView());
}

// A link in an embedded card opens beside the article, and not within its frame.
addEventListener("click", ({ target }) => "embed" in currentView() && target.closest("a")?.setAttribute("target", "_blank"));
addEventListener("hashchange", followView);
followView();
byId("skip").addEventListener("click", () => document.querySelector("main").focus());
show(byId("built"), t("frame.built", { day: day(SITE.built), snapshot: `${SITE.snapshot}` }));
