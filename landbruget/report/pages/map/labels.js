// The names of towns and municipalities. They are elements over the map, so it needs no font files.

import { el, show } from "../../static/dom.js";

const MOST_LABELS = 40;

/** `places` are `{name, point}`, the most important first. A name that would touch an earlier one is left out. */
export function showLabels(map, places) {
  const holder = el("div", { class: "labels", "aria-hidden": "true" });
  map.getCanvasContainer().append(holder);
  let shown = [];
  function follow() {
    for (const { point, element } of shown) {
      const { x, y } = map.project(point);
      element.style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
    }
  }
  function choose() {
    const { clientWidth: width, clientHeight: height } = map.getContainer();
    shown = [];
    for (const place of places) {
      const [{ x, y }, half] = [map.project(place.point), 4 * place.name.length + 14];
      const isClear = shown.every((other) => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 44);
      if (x > 0 && x < width && y > 0 && y < height && isClear) shown.push({ ...place, x, y, half, element: el("span", {}, place.name) });
      if (shown.length === MOST_LABELS) break;
    }
    show(holder, shown.map(({ element }) => element));
    follow();
  }
  map.on("move", follow);
  map.on("moveend", choose);
  choose();
}
